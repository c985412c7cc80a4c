"""The report as text: one short block an agent. The JSON has all that is cut here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from herd_hooks.cli.report_tasks import render_open_questions, render_tasks
from herd_hooks.cli.timeline import Timeline
from herd_hooks.text.naming import address, age_label, folder_label, pane_label, window_label
from herd_hooks.text.printable import printable
from herd_hooks.text.usage import LIST_PRICES, in_full, total_in_words

_LABEL_WIDTH = 15
_MOST_LINES = 3
_MOST_NEEDED = 5
_ENDS = {"exited": "exited", "closed": "closed", "tmux-ended": "tmux ended", "gone": "found gone"}
_ENDINGS = {"asking": "with a question", "interrupted": "interrupted or refused", "background": "in background work"}
_ENDINGS |= {"drifted": "without saying it was done", "unbegun": "without a reply"}

Item = dict[str, Any]


def render_report(report: Item, width: int) -> Iterator[Text]:
    tasks = list(render_tasks(report["tasks"], width)) if report.get("tasks") else []  # an earlier release has none
    for section in filter(None, (tasks, list(render_open_questions(report["panes"], width)))):
        yield from (*section, Text())
    if not report["panes"]:
        yield Text("The log tells of no agent and no action in that time.")
        return
    page = _Page(report, width)
    yield from page.head()
    for pane in report["panes"]:
        yield Text()
        yield from page.block(pane)
    yield Text()
    yield from page.foot()


def render_costs(report: Item, width: int) -> Iterator[Text]:
    """The total, and each project's if there are several. Nothing if no agent was counted."""
    if not any(pane.get("usage") for pane in report["panes"]):
        return
    yield Text()
    yield Text(f"Used in all: {total_in_words(report['usage'], 'agent')}", "bold")
    if len(report["projects"]) > 1:
        for each in report["projects"]:
            name = _one_line("/".join(filter(None, (each["host"], folder_label(each["project"] or "", None)))))
            yield Text(_cut(f"  {name}: {total_in_words(each['usage'], 'agent')}", width))
    if report["usage"]["cost"] is not None:
        yield Text(LIST_PRICES, "dim")


class _Page:
    def __init__(self, report: Item, width: int) -> None:
        self._report, self._width, self._room = report, width, width - _LABEL_WIDTH
        self._timeline = Timeline(report["since"], report["until"], width - 2)
        self._since, self._until = (datetime.fromisoformat(report[key]) for key in ("since", "until"))

    def head(self) -> Iterator[Text]:
        length = (self._until - self._since).total_seconds()
        yield Text(f"{self._since:%a %d %b %H:%M} to {self._until:%a %d %b %H:%M} ({age_label(length)})", "bold")
        gaps = sorted(self._report["unwatched"], key=lambda gap: -gap["seconds"])
        lines = [
            f"{self._when(gap['start'])} for {age_label(gap['seconds'])}: {gap['reason']}"
            for gap in gaps
            if gap["seconds"] >= 1
        ]
        yield from self._rows("not watched", lines, "yellow")
        if cleared := self._report.get("cleared"):  # a host with an earlier release does not say
            yield Text(f"  The log was cleared at {self._when(cleared)}, so what came before is missing.", "yellow")
        if not self._report["is_watched"]:
            yield Text("  No daemon ran at the end, so the panes may have moved on.", "yellow")

    def block(self, pane: Item) -> Iterator[Text]:
        yield self._title(pane)
        if pane["timeline"]:
            yield Text("  ") + self._timeline.draw(pane)
            yield Text(f"  {self._timeline.axis()}", "dim")
        states = sorted(pane["seconds"].items(), key=lambda each: -each[1])
        yield from self._list("time", [f"{name} {age_label(seconds)}" for name, seconds in states if seconds >= 1])
        yield from self._rows("used", [in_full(pane["usage"])] if pane.get("usage") else [])
        if left := pane["left_to_you"]:
            yield from self._rows("waited", [f"{age_label(pane['waited'])} for you, {_times(len(left))}"], "yellow")
        yield from self._list("approved", _counted(pane["approved"], "subject"))
        for number, each in enumerate(pane.get("refused", ())):  # all of them, as each is work left undone
            yield from self._rows("" if number else "refused", [each["subject"] + _repeats(each)], "yellow")
        yield from self._list("resumed by", _counted(pane["resumed"], "rule"))
        yield from self._list("typed by", _counted(pane["typed"], "rule"))
        by_weight = sorted(left, key=lambda each: (each["outcome"] != "open", -each["waited"]))
        shown = sorted(by_weight[:_MOST_LINES], key=lambda each: each["time"]) + by_weight[_MOST_LINES:]
        yield from self._rows("left to you", [self._question(each) for each in shown])
        if not self._report.get("tasks"):
            yield from self._rows("queue", self._queue(pane["queue"]))
        endings = Counter(turn["ending"] for turn in pane["turns"])
        yield from self._list("turns ended", [f"{n} {_ENDINGS.get(name, name)}" for name, n in endings.items()])
        troubles = [f"{self._when(each['time'])} {each['text']}{_repeats(each)}" for each in pane["troubles"]]
        yield from self._rows("trouble", troubles[::-1], "red")
        if pane["last_words"]:
            yield from self._flow("last words", f'"{_one_line(pane["last_words"])}"'.split(" "), " ")

    def foot(self) -> Iterator[Text]:
        if legend := self._timeline.legend():
            yield legend
        if needed := self._report["needed_you"][:_MOST_NEEDED]:
            yield Text()
            yield Text("Commands that most often needed you", "bold")
            for row in needed:
                line = f"{row['count']:>4}× {age_label(row['waited']):>6}  {_one_line(row['subject'])}"
                yield Text(_cut(line, self._width))
            yield Text("`herd-hooks suggest` offers to allow those that you keep approving.", "dim")

    def _title(self, pane: Item) -> Text:
        folder = folder_label(pane["folder"], pane["branch"]) if pane["folder"] else ""
        place = ":".join(filter(None, (pane["session"], pane["window"])))
        window = window_label(pane["session"], pane["index"]) if pane["session"] and pane["index"] else place
        name = pane_label(pane["agent"] or (pane["index"] and pane["window"]) or "", folder, window, address(pane))
        ended = pane["ended"]
        end = _one_line(f"{_ENDS[ended['how']]} {self._when(ended['time'])}" if ended else pane["state"] or "")
        return Text.assemble((_cut(_one_line(name), self._width - len(end) - 2), "bold"), f"  {end}".rstrip())

    def _question(self, question: Item) -> str:
        outcome, waited = question["outcome"], age_label(question["waited"])
        end = f"  (still open, {waited})" if outcome == "open" else f"  ({outcome} after {waited})"
        return _cut(f"{self._when(question['time'])} {_one_line(question['subject'])}", self._room - len(end)) + end

    def _queue(self, tasks: list[Item]) -> list[str]:
        counts = Counter(each["outcome"] for each in tasks)
        unsent = [f"{each['outcome']}: {each['text']}" for each in tasks if each["outcome"] in ("dropped", "waiting")]
        return [", ".join(f"{count} {outcome}" for outcome, count in counts.items()), *unsent] if tasks else []

    def _when(self, moment: str) -> str:
        at = datetime.fromisoformat(moment)
        return f"{at:%H:%M}" if (self._until - at).days < 1 else f"{at:%b %d %H:%M}"

    def _rows(self, label: str, lines: Sequence[str], style: str = "") -> Iterator[Text]:
        more = [f"and {len(lines) - _MOST_LINES} more"] if len(lines) > _MOST_LINES + 1 else lines[_MOST_LINES:]
        for number, line in enumerate([*lines[:_MOST_LINES], *more]):
            margin = f"  {'' if number else label}".ljust(_LABEL_WIDTH)
            yield Text.assemble((margin, "dim"), (_cut(printable(line.replace("\n", " ")), self._room), style))

    def _list(self, label: str, items: Sequence[str]) -> Iterator[Text]:
        return self._flow(label, items, ", ")

    def _flow(self, label: str, items: Sequence[str], separator: str) -> Iterator[Text]:
        """As many whole items as fit a few lines."""
        lines: list[str] = []
        for number, item in enumerate(items):
            if lines and cell_len(lines[-1] + separator + item) < self._room:
                lines[-1] += separator + item
            elif len(lines) == _MOST_LINES:
                lines.append("…" if separator == " " else f"and {len(items) - number} more")
                break
            else:
                lines = [*lines[:-1], lines[-1] + separator.rstrip(), item] if lines else [item]
        return self._rows(label, lines)


def _counted(rows: list[Item], key: str) -> list[str]:
    return [_cut(_one_line(row[key]), 44) + _repeats(row) for row in rows]


def _repeats(row: Item) -> str:
    return f" ×{row['count']}" if row["count"] > 1 else ""


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _cut(text: str, cells: int) -> str:
    cut = Text(text)
    cut.truncate(max(1, cells), overflow="ellipsis")
    return cut.plain

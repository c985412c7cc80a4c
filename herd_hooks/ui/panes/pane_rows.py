"""The pane list's rows, and the lines above the live screen."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from herd_hooks.rules.values import format_duration
from herd_hooks.text.naming import address, age_label, folder_label, window_label, without_middle
from herd_hooks.text.printable import printable
from herd_hooks.text.questions import who
from herd_hooks.text.usage import dollars, gaps_in_words, in_full
from herd_hooks.ui.grouped_list import Row
from herd_hooks.ui.link import Message
from herd_hooks.ui.text import STATE_STYLES, plain

VIEWS: dict[str, Callable[[Message], object]] = {
    "all": lambda pane: True,
    "agents": lambda pane: pane["agent"],
    "waiting": lambda pane: pane["needs_person"],
}

_ALL_COLUMNS_FROM = 60
_NOTE_FROM = 12
_SHORT_STATES = {"needs-input": "waiting", "rate-limited": "limited", "ready-for-review": "review"}


def in_order(panes: Iterable[Message], questions: Iterable[str] = ()) -> list[Message]:
    """Those with a question, in the order given; then others that need the person, then agents, then the rest."""
    turns = {where: turn for turn, where in enumerate(questions)}

    def rank(pane: Message) -> tuple[object, ...]:
        urgency = turns.get(address(pane), len(turns)), not pane["needs_person"], not pane["agent"]
        return *urgency, pane.get("host") or "", pane["session"], [int(n or 0) for n in pane["index"].split(".")]

    return sorted(panes, key=rank)


class _Widths(NamedTuple):
    whole: int
    window: int
    name: int
    cost: int


Drawn = dict[str, tuple[object, Text]]  # each pane's row, with all that it was made of


def pane_rows(
    panes: Iterable[Message], questions: Mapping[str, Message], width: int, now: datetime, drawn: Drawn | None = None
) -> list[Row]:
    """One line for each pane, keyed by its address. `drawn` keeps the rows, since few change from call to call."""
    listed, drawn = in_order(panes, questions), {} if drawn is None else drawn
    sessions = Counter(host for host, _ in {(pane.get("host"), pane["session"]) for pane in listed if pane["session"]})
    windows = [_window(pane, sessions[pane.get("host")] == 1, width >= _ALL_COLUMNS_FROM) for pane in listed]
    name_width = max((cell_len(_name(pane, 30)) for pane in listed), default=0)
    cost_width = max(map(len, map(_cost, listed)), default=0)
    widths, before = _Widths(width, max(map(cell_len, windows), default=0), name_width, cost_width), drawn.copy()
    drawn.clear()
    for pane, window in zip(listed, windows, strict=True):
        question = questions.get(key := address(pane))
        made_of = (pane, window, widths, question, now if pane["pending"] else None)
        is_same = key in before and before[key][0] == made_of
        drawn[key] = before[key] if is_same else (made_of, _row(pane, question, window, widths, now))
    return [(key, text) for key, (_, text) in drawn.items()]


def _row(pane: Message, question: Message | None, window: str, widths: _Widths, now: datetime) -> Text:
    """A wide list adds the program, the mode and the pane's words."""
    weight, doing = "bold" if pane["needs_person"] else "", _doing(pane, question, now)
    cells = [plain("●" if pane["needs_person"] else " ", "bold yellow"), _fit(plain(window, "dim"), widths.window)]
    room = widths.whole - widths.window - 3
    if widths.whole < _ALL_COLUMNS_FROM:
        room -= doing.cell_len + 1
        cells += [_fit(plain(_name(pane, room), weight), room), doing]
    else:
        program = plain(pane["agent"]) if pane["agent"] else plain(pane["command"], "dim")
        rest = [_fit(program, 8), _fit(plain(pane["mode"], "dim"), 7), _fit(doing, 8)]
        if widths.cost:
            rest.append(plain(_cost(pane).rjust(widths.cost), "dim"))
        room -= sum(cell.cell_len + 1 for cell in rest)
        cells += [_fit(plain(_name(pane, min(room, 30)), weight), min(room, widths.name)), *rest]
        if room - widths.name > _NOTE_FROM:
            cells.append(_fit(_words(pane, question), room - widths.name - 1))
    return Text(" ").join(cells)


def place(pane: Message) -> str:
    return f"{address(pane)} {pane['session']}:{pane['window']}"


def title(pane: Message) -> str:
    """Another host comes first, since a narrow frame cuts the end."""
    if not pane["folder"]:
        return place(pane)
    return f"{pane['host']}: {who(pane | {'host': None})}" if pane.get("host") else who(pane)


def _countdown(job: Message, now: datetime) -> str:
    if job["held"]:
        return "held"
    seconds = (datetime.fromisoformat(job["due"]) - now).total_seconds() if job["due"] else 0
    return format_duration(round(seconds)) if seconds >= 1 else "now"


def headline(pane: Message) -> Text:
    """What the pane asks, or else why it is in its state."""
    if (state := pane["state"]) is None:
        return plain("No state: the daemon is down", "dim")
    if pane["mode"] == "off" and not pane.get("stale"):
        return plain("Not watched: its mode is off", "dim")
    return plain(f"{state} ", STATE_STYLES.get(state, "bold")) + plain(pane["question"] or pane["reason"])


def doing_lines(pane: Message, queue: list[Message], now: datetime) -> list[Text]:
    """Whichever of its plan, task, queue and usage the pane has."""
    return list(filter(None, (plan(pane, now), _task_line(pane), _queue_line(queue), _usage_line(pane))))


def plan(pane: Message, now: datetime) -> Text:
    """What will be done in the pane, or else what last was."""
    for job in pane["pending"]:
        left = _countdown(job, now)
        when = plain(f"{left}: " if left in ("held", "now") else f"in {left}: ", "bold cyan")
        return when + plain(job["action"]) + plain(f" · {job['held'] or job['rule']}", "dim")
    if last := pane["last_action"]:
        moment = datetime.fromisoformat(last["time"]).astimezone()
        return plain(f"at {moment:%H:%M}: {last['action']} · {last['rule']}", "dim")
    return Text()


def _usage_line(pane: Message) -> Text:
    """What its conversation has used, what that leaves out, and how full its plan is."""
    usage, quota = pane.get("usage"), pane.get("quota")
    used = usage and in_full(usage) + (" at list prices" if usage["cost"] is not None else "")
    parts = (used, gaps_in_words(pane.get("usage_gaps")), quota and f"plan {quota['used']:.0f}% used")
    return plain(" · ".join(filter(None, parts)), "dim")


def _task_line(pane: Message) -> Text:
    """The task that the agent has."""
    if not (task := pane.get("task")):
        return Text()
    if task["state"] == "failed":
        return plain("failed: ", "bold red") + plain(task["title"])
    tries = f", {task['tries']} of {task['max_tries']} tries used" if task["tries"] else ""
    return plain(f"{task['state']}{tries}: ", "bold blue") + plain(task["title"])


def _queue_line(tasks: list[Message]) -> Text:
    """How many wait, and the next one."""
    if not tasks:
        return Text()
    return plain(f"{len(tasks)} queued: ", "bold cyan") + plain(" ".join(tasks[0]["text"].split()))


def _window(pane: Message, is_one_session: bool, is_wide: bool) -> str:
    """A host's only session goes unnamed, as does a remote one in a narrow list, where the folder needs the room."""
    host, label = pane.get("host"), window_label(without_middle(pane["session"], 8), pane["index"])
    label = label.rpartition(":")[2] if is_one_session or not pane["session"] or (host and not is_wide) else label
    return printable(address({"host": host and without_middle(host, 16 if is_wide else 8), "pane": label}))


def _name(pane: Message, room: int) -> str:
    """An agent goes by its folder and branch, and any other pane by its window's name."""
    if not (pane["agent"] and pane["folder"]):
        return printable(pane["window"])
    folder, branch = printable(folder_label(pane["folder"], None)), printable(pane["branch"] or "")
    folder = without_middle(folder, max(room // 2, room - len(branch) - bool(branch), 3))
    return f"{folder} {without_middle(branch, max(room - len(folder) - 1, 3))}".strip()


def _cost(pane: Message) -> str:
    usage = pane.get("usage")
    return dollars(usage["cost"]) if usage and usage["cost"] is not None else ""


def _doing(pane: Message, question: Message | None, now: datetime) -> Text:
    if question:
        return plain(age_label(question["waited"]), "bold red" if question["needs_force"] else "bold yellow")
    if pane.get("stale"):
        return plain("stale", STATE_STYLES["stale"])
    if pane["paused"]:
        return plain("paused", "yellow")
    if pane["pending"]:
        left = _countdown(pane["pending"][0], now)
        return plain(left if left in ("held", "now") else f"in {left}", "bold cyan")
    state = "off" if pane["mode"] == "off" else pane["state"]
    return plain(_SHORT_STATES.get(state, state), STATE_STYLES.get(state, "dim"))


def _words(pane: Message, question: Message | None) -> Text:
    if question:
        return plain(" ".join((question["subject"] or question["text"]).split()))
    return plain(pane["question"] or pane["last_message"], "dim")


def _fit(text: Text, width: int) -> Text:
    text.truncate(max(1, width), overflow="ellipsis", pad=True)
    return text

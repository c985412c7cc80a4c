"""Try a pattern, and the rules of a mode, on pasted text or a live pane. Nothing is sent."""

import asyncio
from contextlib import aclosing
from itertools import cycle
from typing import ClassVar

from rich.console import Group
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Label, Select, Static

from herd_hooks.api.trial import PatternMatch, match_pattern, try_pane, try_text
from herd_hooks.client import following
from herd_hooks.errors import HerdError
from herd_hooks.rules.model import PATTERN_MODES
from herd_hooks.system.config.loading import load_config
from herd_hooks.ui.explanation import evidence, verdicts
from herd_hooks.ui.fields import Choice, Editor, Entry, refusal_in
from herd_hooks.ui.link import Link
from herd_hooks.ui.page import BACK, COMMON_KEYS, Page
from herd_hooks.ui.panes.pane_rows import in_order, place
from herd_hooks.ui.rules.editor import RuleEditor
from herd_hooks.ui.text import editable, lines_of, plain, refusal

MATCH_STYLE = "#000000 on #ffd54f"
GROUP_STYLES = ("#000000 on #80deea", "#000000 on #f8a5d0", "#000000 on #a5e08a")
_PASTED = "pasted text"
_MOST_LISTED = 50
_PAUSE_IN_TYPING = 0.05
_BETWEEN_TRIALS = 0.5


class Sample(Editor):
    """The text, with the matches marked in it."""

    _marked: tuple[Text, ...] = ()

    def mark(self, text: str, matches: list[PatternMatch]) -> None:
        marked = Text(text)
        for match in matches:
            marked.stylize(MATCH_STYLE, *match.span)
            for key, style in _group_styles(match).items():
                marked.stylize(style, *match.group_spans[key])
        self._marked = tuple(marked.split("\n", allow_blank=True))
        self.notify_style_update()
        self.refresh()

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if line_index < len(self._marked) and self._marked[line_index].plain == line.plain:
            line.spans = list(self._marked[line_index].spans)
        return line


class TesterPage(Page):
    NAME = "tester"
    ABOUT = (
        "The pattern is matched line by line, as an output rule would. The rules of the mode are tried on the same "
        "text, whose last line counts as the prompt. Nothing is sent."
    )
    AUTO_FOCUS = "#pattern"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "make_rule", "Make a rule", priority=True, tooltip="Start a rule from the pattern"),
        BACK,
        *COMMON_KEYS,
    ]

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._pattern = Entry(placeholder=r"job (?<job>\d+) failed", id="pattern")
        self._kind = Choice({name: name for name in PATTERN_MODES}, "regex", id="kind")
        self._case = Choice({"": "any case", "exact": "match case"}, "", id="case")
        self._source = Choice({"": _PASTED}, "", id="source")
        self._agent = Choice({"": "agent: as found"}, "", id="agent")
        self._mode = Choice({"": "mode: as set"}, "", id="mode")
        self._sample = Sample(placeholder="Paste or type text here, or choose a pane above.", classes="box")
        self._matches, self._verdicts = Static(id="matches"), Static(id="verdicts")
        self._match_box = VerticalScroll(self._matches, classes="box", id="match-box")
        self._rule_box = VerticalScroll(self._verdicts, classes="box", id="rule-box")
        self._pasted = ""
        self._offered: dict[Choice, dict[str, str]] = {}
        self._found: list[PatternMatch] = []
        self._needs_trial = asyncio.Event()

    def body(self) -> ComposeResult:
        self._sample.border_title, self._rule_box.border_title = "Text", "Rules"
        yield Horizontal(Label("Pattern"), self._pattern, self._kind, self._case, classes="bar")
        yield Horizontal(Label("Text"), self._source, self._agent, self._mode, classes="bar")
        yield self._sample
        yield Horizontal(self._match_box, self._rule_box, id="results")

    def on_mount(self) -> None:
        self.link.listeners.append(self._offer_panes)
        self._offer_panes()
        self._try_rules()
        self._match()

    def on_unmount(self) -> None:
        self.link.listeners.remove(self._offer_panes)

    @work
    async def on_screen_resume(self) -> None:
        self._follow_source()
        if loaded := await self.attempt(load_config):
            agents, modes = sorted(loaded.config.profiles), sorted(loaded.config.modes)
            self._offer(self._agent, {"": "agent: as found"} | {name: f"agent: {name}" for name in agents})
            self._offer(self._mode, {"": "mode: as set"} | {name: f"mode: {name}" for name in modes})

    def on_screen_suspend(self) -> None:
        self.workers.cancel_group(self, "source")

    def on_select_changed(self, event: Select.Changed) -> None:
        if event.select is self._source:
            self._follow_source()
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        self._match()
        self._needs_trial.set()

    def _offer_panes(self) -> None:
        own = in_order(pane for pane in self.link.panes if not pane.get("host"))  # other hosts have their own rules
        self._offer(self._source, {"": _PASTED} | {pane["pane"]: place(pane) for pane in own})

    def _offer(self, choice: Choice, labels: dict[str, str]) -> None:
        """An open menu is left alone, or its rows would move under the cursor."""
        if labels == self._offered.get(choice) or choice.expanded:
            return
        self._offered[choice], chosen = labels, choice.chosen
        with choice.prevent(Select.Changed):
            choice.set_options((plain(label), key) for key, label in labels.items())
            choice.value = chosen if chosen in labels else ""
        if chosen not in labels:
            choice.post_message(Select.Changed(choice, ""))

    @work(exclusive=True, group="source")
    async def _follow_source(self) -> None:
        sample, pane = self._sample, self._source.chosen
        if not sample.read_only:
            self._pasted = sample.text
        elif not pane:
            sample.text = self._pasted
        sample.soft_wrap = not pane
        sample.read_only, sample.border_title = bool(pane), f"Text: live from {pane}" if pane else "Text"
        self._needs_trial.set()
        if pane:
            try:
                async with aclosing(following.screens(self.link.socket, pane)) as screens:
                    async for screen in screens:
                        self._show_screen("\n".join(row.rstrip() for row in editable(screen).split("\n")).rstrip())
            except HerdError as error:
                sample.border_title = plain(f"Text: {error}")

    def _show_screen(self, text: str) -> None:
        sample = self._sample
        top, is_at_end = sample.scroll_y, sample.scroll_y >= sample.max_scroll_y
        sample.text = text
        sample.call_after_refresh(lambda: sample.scroll_to(y=sample.max_scroll_y if is_at_end else top, animate=False))

    @on(Entry.Changed)
    @work(exclusive=True, group="match")
    async def _match(self) -> None:
        await asyncio.sleep(_PAUSE_IN_TYPING)
        pattern, text, self._found = self._pattern.value, self._sample.text, []
        title, said = "Matches", plain("Type a pattern.", "dim")
        if pattern:
            mode, is_cased = self._kind.chosen, bool(self._case.chosen)
            try:
                self._found = await asyncio.to_thread(match_pattern, pattern, text, mode=mode, case_sensitive=is_cased)
                title, said = f"Matches ({len(self._found)})", _listing(self._found, text)
            except HerdError as error:
                said = refusal(error)
        self._match_box.border_title = title
        self._matches.update(said)
        self._sample.mark(text, self._found)

    @work(group="trial")
    async def _try_rules(self) -> None:
        """One trial at a time, however fast a pane prints."""
        while await self._needs_trial.wait():
            self._needs_trial.clear()
            pane, text = self._source.chosen, self._sample.text
            agent, mode = self._agent.chosen or None, self._mode.chosen or None
            with refusal_in(self._verdicts):
                if pane:
                    report = await asyncio.to_thread(try_pane, self.link.socket, pane, agent=agent, mode=mode)
                elif text:
                    report = await asyncio.to_thread(try_text, text, agent=agent, mode=mode)
                else:
                    self._verdicts.update(plain("Each rule's verdict on the text appears here.", "dim"))
                    continue
                self._rule_box.border_title = plain(f"Rules of {report['mode']} · state {report['state']}")
                self._verdicts.update(Group(verdicts(report), plain(""), evidence(report)))
            await asyncio.sleep(_BETWEEN_TRIALS)

    @work
    async def action_make_rule(self) -> None:
        match = {self._kind.chosen: self._pattern.value} | ({"case_sensitive": True} if self._case.chosen else {})
        lines = self._sample.text.split("\n")
        number = self._sample.text.count("\n", 0, self._found[0].span[0]) if self._found else None
        trigger = "output" if number is not None and any(map(str.strip, lines[number + 1 :])) else "prompt"
        editor = RuleEditor(start={"on": trigger, "match": match}, sample="" if number is None else lines[number])
        if change := await self.app.push_screen_wait(editor):
            self.report(f"Saved {change.rule_id}", change)


def _group_styles(match: PatternMatch) -> dict[str, str]:
    """A named group also has a number, and both get one colour."""
    spans = dict(zip(dict.fromkeys(match.group_spans.values()), cycle(GROUP_STYLES)))
    return {key: spans[span] for key, span in match.group_spans.items()}


def _listing(matches: list[PatternMatch], text: str) -> Text:
    lines = []
    for match in matches[:_MOST_LISTED]:
        number, styles = text.count("\n", 0, match.span[0]) + 1, _group_styles(match)
        lines.append(plain(f"line {number} ", "dim") + plain(match.text, MATCH_STYLE))
        for key, value in match.groups.items():
            shown = plain("no value", "dim italic") if value is None else plain(value, styles.get(key, ""))
            lines.append(plain(f"  {{{key}}} ") + shown)
    if matches[_MOST_LISTED:]:
        lines.append(plain(f"and {len(matches) - _MOST_LISTED} more", "dim"))
    return lines_of(lines or [plain("No match.", "yellow")])

"""The panes, the selected one's question and screen, and the log."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from typing import ClassVar

from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from herd_hooks.errors import HerdError
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.tmux.navigation import show_pane
from herd_hooks.text.naming import address
from herd_hooks.tools.lifecycle import start
from herd_hooks.ui.fields import Entry
from herd_hooks.ui.grouped_list import GroupedList
from herd_hooks.ui.link import Link, Message
from herd_hooks.ui.page import COMMON_KEYS
from herd_hooks.ui.panes.inbox import ANSWER_KEYS
from herd_hooks.ui.panes.live_screen import LiveScreen
from herd_hooks.ui.panes.log_view import LogView, read_history, read_remote_history
from herd_hooks.ui.panes.pane_rows import VIEWS, Drawn, doing_lines, headline, in_order, pane_rows, title
from herd_hooks.ui.panes.steering import SteeringPage
from herd_hooks.ui.text import lines_of, plain


class PanesPage(SteeringPage):
    NAME = "panes"
    ABOUT = "● marks a pane that needs you, beside how long it has waited. If that is red, the guard objects."
    AUTO_FOCUS = "GroupedList"
    BINDINGS: ClassVar[list[BindingType]] = [
        *ANSWER_KEYS,
        Binding(
            "enter",
            "jump",
            "Jump",
            priority=True,
            tooltip="Jump to the pane; one on another host opens in a new window",
        ),
        Binding("space", "next", show=False, tooltip="Select the next pane that needs you"),
        Binding("f", "view", "Show", tooltip="Show all panes, only agents, or only those that need you"),
        Binding("w", "why", "Why", tooltip="Why the pane is in its state, and why each rule has not acted"),
        Binding("m", "mode", "Mode", tooltip="Set the mode of the pane, its window, its session or the server"),
        Binding("u", "queue", "Queue", tooltip="See, add and remove the tasks that wait for the agent"),
        Binding("T", "tasks", "Tasks", tooltip="See, retry and add tasks; L restores agents that were lost"),
        Binding("L", "lost", show=False),
        Binding("p", "pause(True)", "Pause all", tooltip="Pause or resume every pane on every host; P only this one"),
        Binding("p", "pause(False)", "Resume all"),
        Binding("P", "pause_pane", show=False),
        Binding("c", "cancel", show=False, tooltip="Cancel the pane's pending actions"),
        Binding("slash", "filter", show=False, tooltip="Filter the log by words; Esc clears the filter"),
        Binding("O", "only", show=False, key_display="O v", tooltip="In the log: only this pane; also routine skips"),
        Binding("v", "verbose", show=False),
        Binding("z", "zoom", show=False, tooltip="Fill the window with the screen, then the log, then neither"),
        Binding("h", "hosts", show=False, key_display="h s", tooltip="The other hosts; start the daemon if it is down"),
        Binding("s", "start", "Start"),
        Binding("escape", "clear", "Clear filter"),
        Binding("escape", "back", show=False, tooltip="Leave the zoom or the filter; close the popup"),
        *COMMON_KEYS,
    ]

    def __init__(self, link: Link, *, popup: bool, view: str) -> None:
        super().__init__(link)
        self._is_popup, self._view = popup, view
        self._list, self._screen, self._log_view = GroupedList(id="panes"), LiveScreen(link), LogView()
        self._filter = Entry(placeholder="words to find in the log", id="filter")
        self._banner, self._headline, self._plan = Static(classes="banner"), Static(id="headline"), Static(id="plan")
        self._frame = Vertical(self.card, self._headline, self._plan, self._screen, id="pane", classes="box")
        self._placed: str | None = None  # the row that was selected after the last drawing
        self._is_browsing = False  # the person has chosen a pane without a question, so the selection stays there
        self._drawn: Drawn = {}
        self._logged_hosts: set[str] = set()  # whose earlier entries are in the log
        self._footer_state: tuple[object, ...] = ()

    def body(self) -> ComposeResult:
        yield self._banner
        with Horizontal():
            yield self._list.add_class("box")
            with Vertical(id="right"):
                yield self._frame
                yield self._log_view.add_class("box")
                yield self._filter

    def on_mount(self) -> None:
        self.link.listeners.append(self._show)
        self.set_interval(1, self._count_down)
        self.run_worker(self.link.watch(self._load_log, self._log_view.add))

    def on_unmount(self) -> None:
        self.link.listeners.remove(self._show)

    @on(events.Resize)
    @on(events.ScreenResume)
    def _show_once_laid_out(self) -> None:
        self.call_after_refresh(self._show)

    def on_screen_suspend(self) -> None:
        if self.app.current_mode != self.NAME:
            self._screen.follow(None)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._log_view.search = event.value.strip()
        self._log_view.refilter()

    def on_input_submitted(self) -> None:
        self._log_view.focus()

    def on_input_blurred(self) -> None:
        self._filter.display = False

    @property
    def selected(self) -> Message | None:
        return next((pane for pane in self.link.panes if address(pane) == self._list.key), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """False hides a key, and lets it through to the focused widget."""
        match action:
            case "jump" | "filter":
                return self.focused is not self._filter
            case "clear":
                return self.focused is self._filter
            case "start":
                return self.link.is_up is False
            case "why" | "cancel" | "queue" | "hosts":
                return self.link.is_up is not False
            case "pause":
                return parameters != (self.link.is_all_paused,)
        return super().check_action(action, parameters)

    async def _load_log(self) -> None:
        self._log_view.load(*await self.attempt(lambda: read_history(state_dir(self.link.socket))) or ([], []))
        self._logged_hosts = set()
        self._show()

    @work
    async def _load_remote_log(self, host: str) -> None:
        """Only once one of its panes is selected, and again after it was away."""
        with suppress(HerdError):
            self._log_view.merge(await asyncio.to_thread(read_remote_history, self.link.socket, host))

    def _count_down(self) -> None:
        if self.link.questions or any(pane["pending"] for pane in self.link.panes):
            self._show()

    def _show(self) -> None:
        link = self.link
        if self.app.current_mode != self.NAME:
            return
        self.take_move()
        down = link.tmux_trouble or "The daemon is down: no rule acts. Reconnecting; press s to start it."
        trouble = down if link.is_up is False else next(iter(link.problems), "")
        self._banner.display = bool(trouble)
        self._banner.update(plain(trouble))
        listed, questions = list(filter(VIEWS[self._view], link.panes)), link.questions
        count = len(listed) if self._view == "all" else f"{len(listed)} of {len(link.panes)}: {self._view}"
        self._list.border_title = f"Panes ({count})"
        self._list.border_subtitle = plain(link.summary if len(link.summary) <= self._list.size.width - 4 else "")
        listed += link.stop_rows
        rows = pane_rows(listed, questions, self._list.content_size.width - 1, datetime.now(UTC), self._drawn)
        is_free = not self._is_browsing and self._list.key not in questions
        self._list.show(rows, rows[0][0] if rows and is_free and rows[0][0] in questions else None)
        self._placed = self._list.key
        self._show_selected()
        if self._footer_state != (state := (link.is_up, link.is_all_paused)):
            self._footer_state = state
            self.refresh_bindings()

    @on(GroupedList.OptionHighlighted)
    def take_move(self) -> None:
        if self._list.key != self._placed:
            self._placed, self._is_browsing = self._list.key, self._list.key not in self.link.questions
            self._show_selected(is_chosen=True)

    def _show_selected(self, *, is_chosen: bool = False) -> None:
        pane = self.selected
        self.show_question(self.link.questions.get(self._list.key or ""), is_chosen=is_chosen)
        self._frame.border_title = plain(title(pane) if pane else "Screen")
        nothing = "Nothing waits for you" if self._view == "waiting" else "No pane to show"
        self._headline.update(headline(pane) if pane else plain("" if self._list.key else nothing, "dim"))
        doing = doing_lines(pane, self.link.queue_of(address(pane)), datetime.now(UTC)) if pane else []
        self._plan.update(lines_of(doing))
        self._plan.display = bool(doing)
        self._screen.follow(address(pane) if pane else None)
        self._logged_hosts -= {each["name"] for each in self.link.unreachable}
        if pane and (host := pane.get("host")) and not pane.get("stale") and host not in self._logged_hosts:
            self._logged_hosts.add(host)
            self._load_remote_log(host)
        if pane and self._log_view.pane not in (None, address(pane)):
            self._log_view.pane = address(pane)
            self._log_view.refilter()

    @work
    async def action_jump(self) -> None:
        def jump() -> bool:
            if pane:
                show_pane(self.link.tmux, address(pane), self.link.client)
            return pane is not None

        pane = self.selected
        has_jumped = await self.attempt(jump)
        if has_jumped and self._is_popup:
            await self.app.run_action("quit")

    def action_view(self) -> None:
        names = list(VIEWS)
        self._view, self._is_browsing = names[(names.index(self._view) + 1) % len(names)], False
        self._show()

    def action_next(self) -> None:
        self._show()  # the list may be a status behind
        listed = [*filter(VIEWS[self._view], self.link.panes), *self.link.stop_rows]
        needy = [address(pane) for pane in in_order(listed, self.link.questions) if pane["needs_person"]]
        if not needy:
            self.say("No pane needs you")
            return
        at = needy.index(self._list.key) + 1 if self._list.key in needy else 0
        self._list.highlighted = self._list.get_option_index(needy[at % len(needy)])

    @work
    async def action_start(self) -> None:
        self.say("Starting the daemon")
        async with self.in_turn:
            await self.attempt(lambda: start(self.link.socket))

    def action_filter(self) -> None:
        self.remove_class("zoom-screen")
        self._filter.display = True
        self._filter.focus()

    def action_only(self) -> None:
        self._log_view.pane = None if self._log_view.pane else self._list.key
        self._log_view.refilter()

    def action_verbose(self) -> None:
        self._log_view.shows_routine = not self._log_view.shows_routine
        self._log_view.refilter()

    def action_zoom(self) -> None:
        if self.has_class("zoom-log"):
            self._zoom(None)
        else:
            self._zoom("log" if self.has_class("zoom-screen") or self._log_view.has_focus else "screen")

    def _zoom(self, part: str | None) -> None:
        self.set_class(part == "screen", "zoom-screen").set_class(part == "log", "zoom-log")
        {"screen": self._screen, "log": self._log_view, None: self._list}[part].focus()
        self.call_after_refresh(self._show)

    def action_clear(self) -> None:
        self._filter.value = ""
        (self._log_view if self.has_class("zoom-log") else self._list).focus()

    async def action_back(self) -> None:
        if self._filter.value:
            self.action_clear()
        elif not self._list.has_focus:
            self._zoom(None)
        elif self._is_popup:
            await self.app.run_action("quit")

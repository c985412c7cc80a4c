"""What the five pages share: the top bar, the footer, the help, and a way to run calls that block."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Footer, Static

from herd_hooks.api import Change
from herd_hooks.errors import HerdError
from herd_hooks.text.naming import counted
from herd_hooks.text.printable import printable
from herd_hooks.ui.dialogs import Reading
from herd_hooks.ui.link import Link
from herd_hooks.ui.text import grid, plain

Result = TypeVar("Result")

PAGES = ("panes", "rules", "presets", "tester", "settings")
# Each page lists these after its own, which is their place in the footer and the help.
BACK = Binding("escape", "back", "Panes", tooltip="Back to the panes, also from a text field")
COMMON_KEYS = (
    Binding("tab", "app.focus_next", show=False, tooltip="The next part; arrows, PgUp, PgDn, Home and End move in one"),
    Binding("1", "app.switch_mode('panes')", show=False, key_display="1-5", tooltip=", ".join(map(str.title, PAGES))),
    *(Binding(str(number), f"app.switch_mode({name!r})", show=False) for number, name in enumerate(PAGES[1:], 2)),
    Binding("t", "app.swap_theme", show=False, tooltip="Light or dark"),
    Binding("question_mark", "help", "Help", tooltip="This help; F1 in a text field"),
    Binding("f1", "help", "Help"),
    Binding("q", "app.quit", "Quit", tooltip="Quit; ^q in a text field"),
)


class Tab(Static):
    def on_click(self) -> None:
        self.app.switch_mode(self.name or "")


class TopBar(Horizontal):
    def __init__(self, link: Link, page: str) -> None:
        super().__init__()
        self._link, self._page = link, page
        self._health = Static(id="health")

    def compose(self) -> ComposeResult:
        for number, name in enumerate(PAGES, start=1):
            label = Text.assemble((f"{number} ", "dim"), name.title())
            yield Tab(label, name=name, classes="current" if name == self._page else "")
        yield self._health

    def on_mount(self) -> None:
        self._link.listeners.append(self._show_health)
        self._show_health()

    def on_unmount(self) -> None:
        self._link.listeners.remove(self._show_health)

    def _show_health(self) -> None:
        link = self._link
        needy = sum(bool(pane["needs_person"]) for pane in link.panes)
        marks = [(" PAUSED ", "bold #000000 on #ffc107")] if link.is_all_paused else []
        if away := link.unreachable:
            marks.append((f" {counted(len(away), 'host').upper()} AWAY ", "bold #ffffff on #c62828"))
        if link.is_up is False:
            marks.append((" DAEMON DOWN ", "bold #ffffff on #c62828"))
        elif needy:
            marks.append(("1 needs you " if needy == 1 else f"{needy} need you ", "bold yellow"))
        elif link.is_up and not away:
            marks.append(("nobody needs you ", "green"))
        self._health.update(Text(" ").join(plain(*mark) for mark in marks))


class Page(Screen[None]):
    """A binding's tooltip is its line in the help."""

    NAME: ClassVar[str]
    ABOUT: ClassVar[str]

    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link
        self.in_turn = asyncio.Lock()

    @abstractmethod
    def body(self) -> ComposeResult:
        """The widgets between the top bar and the footer."""

    def compose(self) -> ComposeResult:
        yield TopBar(self.link, self.NAME)
        yield from self.body()
        yield Footer(compact=True)

    async def action_back(self) -> None:
        self.app.switch_mode(PAGES[0])

    def action_help(self) -> None:
        described = (binding for binding in self.BINDINGS if isinstance(binding, Binding) and binding.tooltip)
        keys = grid((plain(self.app.get_key_display(each), "bold cyan"), plain(each.tooltip)) for each in described)
        self.app.push_screen(Reading(f"Help: {self.NAME.title()}", [keys, plain(self.ABOUT)]))

    async def attempt(self, call: Callable[[], Result]) -> Result | None:
        """Run a call that blocks, away from the event loop. A refusal is shown, and gives None."""
        try:
            return await asyncio.to_thread(call)
        except HerdError as error:
            self.say_error(str(error))
            return None

    def say_error(self, message: str) -> None:
        self.notify(printable(message), severity="error", timeout=10, markup=False)

    def say(self, message: str, notes: Iterable[str] = ()) -> None:
        lines = [message, *notes]
        self.app.clear_notifications()
        self.notify("\n".join(map(printable, lines)), timeout=3 + 6 * len(lines[1:]), markup=False)

    def report(self, done: str, change: Change) -> None:
        self.say(done if change.files else "Nothing to change", change.notes)

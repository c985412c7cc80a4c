"""Choose a mode, how widely it applies and for how long, or only to watch what it would do."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple, get_args

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList, Static

from herd_hooks.engine.config import OFF, PREVIEW
from herd_hooks.system.tmux.scope import Scope
from herd_hooks.ui.dialogs import Dialog
from herd_hooks.ui.grouped_list import GroupedList
from herd_hooks.ui.link import Message
from herd_hooks.ui.panes.pane_rows import place
from herd_hooks.ui.text import plain

_SCOPES: tuple[Scope, ...] = get_args(Scope)
_LENGTHS = {"for good": None, "30m": 1800, "2h": 7200, "8h": 28_800}
_INHERIT = "/"  # no file, and so no mode, has this name
_NEVER_ACT = (OFF, PREVIEW.removesuffix(":"), _INHERIT)


class ModeChoice(NamedTuple):
    scope: Scope
    mode: str | None
    seconds: float | None


class ModePicker(Dialog[ModeChoice]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Set", priority=True),
        Binding("right,tab", "widen(1)", "Wider", priority=True),
        Binding("left,shift+tab", "widen(-1)", "Narrower", priority=True),
        Binding("w", "preview", "Only watch it"),
        Binding("f", "lengthen", "For a while"),
    ]

    def __init__(self, pane: Message, descriptions: Mapping[str, str]) -> None:
        super().__init__(f"Mode of {place(pane)}")
        self._current, self._is_preview = pane["mode"].removeprefix(PREVIEW), pane["mode"].startswith(PREVIEW)
        self._descriptions = {name: text for name, text in sorted(descriptions.items()) if not name.startswith(PREVIEW)}
        self._scope = self._length = 0

    def body(self) -> ComposeResult:
        yield Static(id="scope")
        yield GroupedList(classes="spaced")

    def on_mount(self) -> None:
        self._show(self._current)

    def _named(self, mode: str) -> str:
        return PREVIEW + mode if self._is_preview and mode not in _NEVER_ACT else mode

    def _show(self, select: str | None = None) -> None:
        scopes = (plain(f" {name} ", "bold reverse" if at == self._scope else "") for at, name in enumerate(_SCOPES))
        length = plain(f" {list(_LENGTHS)[self._length]} ", "bold reverse")
        line = plain("For the ") + Text(" ").join(scopes) + plain("  ← →    ", "dim") + length + plain(" f", "dim")
        self.query_one("#scope", Static).update(line)
        rows, width = [], 9 + (len(PREVIEW) if self._is_preview else 0)
        for mode, text in {**self._descriptions, _INHERIT: "Unset it here, so that the wider one applies."}.items():
            name = "(inherit)" if mode == _INHERIT else self._named(mode)
            about = f"Only logs what {mode} would do." if name.startswith(PREVIEW) else text
            rows.append((mode, plain(f"{name:<{width}} ", "bold") + plain(about)))
        self.query_one(GroupedList).show(rows, select)

    def action_widen(self, steps: int) -> None:
        self._scope = (self._scope + steps) % len(_SCOPES)
        self._show()

    def action_preview(self) -> None:
        self._is_preview = not self._is_preview
        self._show()

    def action_lengthen(self) -> None:
        self._length = (self._length + 1) % len(_LENGTHS)
        self._show()

    @on(OptionList.OptionSelected)
    def action_choose(self) -> None:
        mode, seconds = self.query_one(GroupedList).key or _INHERIT, list(_LENGTHS.values())[self._length]
        self.dismiss(ModeChoice(_SCOPES[self._scope], None if mode == _INHERIT else self._named(mode), seconds))

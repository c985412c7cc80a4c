"""Choose a mode, and how widely it applies."""

from collections.abc import Mapping
from typing import ClassVar, get_args

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList, Static

from herd_hooks.system.tmux.options import Scope
from herd_hooks.ui.dialogs import Dialog
from herd_hooks.ui.grouped_list import GroupedList
from herd_hooks.ui.link import Message
from herd_hooks.ui.panes.pane_rows import place
from herd_hooks.ui.text import plain

_SCOPES: tuple[Scope, ...] = get_args(Scope)
_INHERIT = "/"  # no file, and so no mode, has this name


class ModePicker(Dialog[tuple[Scope, str | None]]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Set", priority=True),
        Binding("right,tab", "widen(1)", "Wider", priority=True),
        Binding("left,shift+tab", "widen(-1)", "Narrower", priority=True),
    ]

    def __init__(self, pane: Message, descriptions: Mapping[str, str]) -> None:
        super().__init__(f"Mode of {place(pane)}")
        self._current, self._descriptions = pane["mode"], descriptions
        self._scope = 0

    def body(self) -> ComposeResult:
        yield Static(id="scope")
        yield GroupedList(classes="spaced")

    def on_mount(self) -> None:
        described = {**self._descriptions, _INHERIT: "Unset it here, so that the wider one applies."}
        rows = [
            (name, plain(f"{'(inherit)' if name == _INHERIT else name:<9} ", "bold") + plain(description))
            for name, description in described.items()
        ]
        self.query_one(GroupedList).show(rows, self._current)
        self.action_widen(0)

    def action_widen(self, steps: int) -> None:
        self._scope = (self._scope + steps) % len(_SCOPES)
        names = (plain(f" {name} ", "bold reverse" if at == self._scope else "") for at, name in enumerate(_SCOPES))
        self.query_one("#scope", Static).update(plain("For the ") + Text(" ").join(names) + plain("  ← →", "dim"))

    @on(OptionList.OptionSelected)
    def action_choose(self) -> None:
        mode = self.query_one(GroupedList).key
        self.dismiss((_SCOPES[self._scope], None if mode == _INHERIT else mode))

"""Labelled fields over the keys of a JSON object, for the rule editor and the settings."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.widgets import Input, Label, Select, Static, TextArea
from textual.widgets.text_area import Edit, EditResult

from herd_hooks.errors import HerdError
from herd_hooks.ui.codecs import SWITCH, TEXT, Codec
from herd_hooks.ui.text import editable, plain, refusal


class Entry(Input):
    """One line. Whatever is pasted into it loses its escape codes."""

    def __init__(self, value: str = "", *, placeholder: str = "", id: str | None = None) -> None:
        super().__init__(editable(value), placeholder, id=id, compact=True, select_on_focus=False)

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(editable(text), start, end)


class Editor(TextArea):
    """Several lines, likewise."""

    def edit(self, edit: Edit) -> EditResult:
        edit.text = editable(edit.text)
        return super().edit(edit)


class Choice(Select[str], inherit_bindings=False):
    """Leaves the up and down keys to the form."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,space", "show_overlay", "Choose", show=False)]

    def __init__(self, labels: Mapping[str, str], value: str, *, id: str | None = None) -> None:
        options = [(plain(label), key) for key, label in {**labels, value: labels.get(value, value)}.items()]
        super().__init__(options, value=value, allow_blank=False, compact=True, id=id)

    @property
    def chosen(self) -> str:
        return self.selection or ""


@dataclass(frozen=True)
class Field:
    """`key` may be dotted. `default` is shown while the key is absent."""

    key: str
    label: str
    hint: str
    codec: Codec = TEXT
    default: str = ""
    choices: tuple[str, ...] = ()


def value_at(data: Any, key: str) -> Any:
    for step in key.split("."):
        data = data.get(step) if isinstance(data, dict) else None
    return data


def entry_for(codec: Codec, value: Any, placeholder: str = "") -> Entry:
    """A value that one line cannot hold is shown, and locked."""
    if value is None or codec.can_hold(value):
        return Entry("" if value is None else codec.show(value), placeholder=placeholder)
    entry = Entry(placeholder=f"(edit as JSON) {json.dumps(value)}")
    entry.disabled = True
    return entry


class Row(Horizontal):
    """A label, controls, and a hint that is beside them where there is room."""

    def __init__(self, label: str, hint: str, *controls: Entry | Choice) -> None:
        super().__init__()
        self.label, self.hint, self._controls = label, hint, controls

    def compose(self) -> ComposeResult:
        yield Label(plain(self.label))
        yield from self._controls
        yield Static(plain(self.hint), classes="hint")


class FieldRow(Row):
    def __init__(self, field: Field, data: Mapping[str, Any]) -> None:
        self.field, value = field, value_at(data, field.key)
        self.control: Entry | Choice
        if choices := ("yes", "no") if field.codec is SWITCH else field.choices:
            self.saved = field.default if value is None else "yes" if value is True else str(value or "no")
            self.control = Choice({choice: choice for choice in choices}, self.saved)
        else:
            self.control = entry_for(field.codec, value, field.default)
            self.saved = self.control.value
        super().__init__(field.label, field.hint, self.control)

    @property
    def text(self) -> str:
        return (self.control.chosen or self.saved) if isinstance(self.control, Choice) else self.control.value

    def read(self) -> Any:
        """None stands for the default."""
        try:
            return self.field.codec.read(self.text) if self.text else None
        except HerdError as error:
            raise HerdError(f"{self.label}: {error}") from None


class Form(VerticalScroll, can_focus=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
    ]

    @property
    def edited(self) -> list[FieldRow]:
        return [row for row in self.query(FieldRow) if row.text != row.saved]

    def changes(self) -> dict[str, Any]:
        """Only the fields that were edited, so that the others keep their form in the file."""
        return {row.field.key: row.read() for row in self.edited}


def hint_in_focus(screen: Screen[Any]) -> str:
    around: Iterable[object] = screen.focused.ancestors if screen.focused else ()
    return next((node.hint for node in around if isinstance(node, Row)), "")


@contextmanager
def refusal_in(line: Static) -> Iterator[None]:
    """A HerdError ends the block, and is shown in that line."""
    try:
        yield
    except HerdError as error:
        line.update(refusal(error))

"""Edit settings.json. Only the fields that were changed are written."""

import asyncio
from collections.abc import Iterator
from typing import Any, ClassVar

import orjson
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Select, Static

from herd_hooks import api
from herd_hooks.api.editing import editing, with_changes
from herd_hooks.api.settings import change_settings
from herd_hooks.engine.config import PREVIEW
from herd_hooks.errors import HerdError
from herd_hooks.rules.files.reader import read_settings
from herd_hooks.system.config.files import SETTINGS
from herd_hooks.system.config.loading import load_config
from herd_hooks.ui.dialogs import Confirm
from herd_hooks.ui.fields import Entry, FieldRow, Form, hint_in_focus, refusal_in, value_at
from herd_hooks.ui.link import Link
from herd_hooks.ui.page import BACK, COMMON_KEYS, Page
from herd_hooks.ui.settings_fields import NO_PROVIDER, sections
from herd_hooks.ui.text import plain

# Objects that go as a whole when one of their fields gets this value.
_GROUPS = {"llm": ("provider", NO_PROVIDER), "notify.ntfy": ("topic", None), "notify.telegram": ("chat", None)}


class SettingsPage(Page):
    NAME = "settings"
    ABOUT = (
        "An empty field has the default that it shows in grey. A running daemon takes up what you save. "
        "Projects and prices are edited in the file, and hosts with `herd-hooks hosts`."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save", priority=True, tooltip="Save the fields that you changed"),
        Binding("ctrl+r", "revert", "Revert", priority=True, tooltip="Read the file again, dropping your changes"),
        BACK,
        *COMMON_KEYS,
    ]

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._data: dict[str, Any] | None = None
        self._form, self._hint, self._verdict = Form(classes="box"), Static(id="hint"), Static(id="verdict")

    def body(self) -> ComposeResult:
        self._form.border_title = SETTINGS
        yield self._form
        yield self._hint
        yield self._verdict

    @property
    def is_unsaved(self) -> bool:
        return bool(self._form.edited)

    def on_screen_resume(self) -> None:
        if not self.is_unsaved:
            self._load()

    def on_descendant_focus(self) -> None:
        self._hint.update(plain(hint_in_focus(self)))

    @work
    async def _load(self, *, afresh: bool = False) -> None:
        async with self.in_turn:
            with refusal_in(self._verdict):
                data, modes = await asyncio.to_thread(_read)
                if afresh or data != self._data:
                    self._data = data
                    async with self._form.batch():
                        await self._form.remove_children()
                        await self._form.mount_all(_rows(data, modes))
                    self._form.query(FieldRow).first().control.focus()
                self._check()

    def _changes(self) -> dict[str, Any]:
        changes = self._form.changes()
        for group, (switch, off) in _GROUPS.items():
            if changes.get(f"{group}.{switch}", "") == off:
                changes = {key: each for key, each in changes.items() if not key.startswith(f"{group}.")}
                changes[group] = None
        return changes

    @on(Entry.Changed)
    @on(Select.Changed)
    def _check(self) -> None:
        with refusal_in(self._verdict):
            changes = self._changes()
            _, problems = read_settings(SETTINGS, orjson.dumps(with_changes(self._data or {}, changes)))
            if problems:
                raise HerdError(problems[0].message)
            if changes:
                self._verdict.update(plain(f"Not saved yet: {', '.join(changes)}", "yellow"))
            else:
                self._verdict.update(plain("✓ Nothing to save", "green"))

    @work
    async def action_save(self) -> None:
        async with self.in_turn:
            with refusal_in(self._verdict):
                texts = {row: row.text for row in self._form.edited}
                change = await asyncio.to_thread(api.update_settings, self._changes())
                self._data, _ = await asyncio.to_thread(_read)
                for row, text in texts.items():
                    row.saved = text
                gone = tuple(f"{group}." for group in _GROUPS if value_at(self._data, group) is None)
                for row in self._form.query(FieldRow):
                    if row.field.key.startswith(gone):  # what is left in these fields is no longer in the file
                        row.control.value = row.saved = "" if isinstance(row.control, Entry) else row.field.default
                self._check()
                self.report("Saved the settings", change)

    @work
    async def action_revert(self) -> None:
        if not self.is_unsaved or await Confirm("Revert", "Discard your changes?").ask(self):
            self._load(afresh=True)


def _rows(data: dict[str, Any], modes: list[str]) -> Iterator[Widget]:
    for title, fields in sections(modes).items():
        yield Static(title, classes="section")
        yield from (FieldRow(field, data) for field in fields)


def _read() -> tuple[dict[str, Any], list[str]]:
    """The settings as written, valid or not, and the modes' names."""
    with editing(preview=True) as editor:
        data = change_settings(editor, {}).document.data
    config = load_config().config
    modes = sorted(config.modes)
    return data, [*modes, *filter(config.has_mode, (PREVIEW + name for name in modes))]

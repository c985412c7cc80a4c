"""The rules by category."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Static

from herd_hooks import api
from herd_hooks.api.catalog import Catalog
from herd_hooks.rules.files.problem import errors_in
from herd_hooks.ui.dialogs import Confirm
from herd_hooks.ui.grouped_list import GroupedList, Row
from herd_hooks.ui.link import Link
from herd_hooks.ui.page import COMMON_KEYS, Page
from herd_hooks.ui.rules.editor import RuleEditor
from herd_hooks.ui.rules.summary import describe_rule
from herd_hooks.ui.rules.transfer import ExportDialog, ImportDialog
from herd_hooks.ui.text import facts, plain


def _key(entry: api.RuleEntry) -> str:
    return f"{entry.file}\n{entry.rule.id}"


def _label(entry: api.RuleEntry) -> Text:
    if not entry.rule.enabled:
        return plain(" ✗ ", "red") + plain(entry.rule.id, "dim") + plain(" off", "red")
    if not entry.modes:
        return plain(f" · {entry.rule.id}", "dim") + plain(" unused", "dim italic")
    return plain(" ✓ ", "green") + plain(entry.rule.id)


class RulesPage(Page):
    NAME = "rules"
    ABOUT = (
        "An unused rule is in no mode. Rules run by priority, lowest first, then in file order. "
        "A rule moves among those of its file and category, and takes the priority of the one that it passes."
    )
    AUTO_FOCUS = "GroupedList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "edit", "Edit", priority=True, tooltip="Edit the rule"),
        Binding("space", "toggle_rule", "On/off", tooltip="Turn the rule on or off"),
        Binding("n", "new", "New", tooltip="Write a new rule"),
        Binding("c", "clone", "Clone", tooltip="Add a disabled copy"),
        Binding("d", "delete", "Delete", tooltip="Delete the rule, after asking; a backup is kept"),
        Binding("K", "move(-1)", show=False, tooltip="Move the rule up"),
        Binding("J", "move(1)", show=False, tooltip="Move the rule down"),
        Binding("i", "import", show=False, tooltip="Import a native, JAT or herd file, after a preview"),
        Binding("x", "export", show=False, tooltip="Export your rules to a file"),
        Binding("b", "builtin", show=False, tooltip="Hide or show the built-in rules"),
        Binding("escape", "back", show=False, tooltip="Back to the panes"),
        *COMMON_KEYS,
    ]

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._entries: dict[str, api.RuleEntry] = {}
        self._shows_builtin = True
        self._list, self._banner = GroupedList(classes="box side"), Static(classes="banner")
        self._about, self._facts = Static(), Static(classes="spaced")
        self._details = VerticalScroll(self._about, self._facts, classes="box details")

    def body(self) -> ComposeResult:
        self._list.border_title, self._list.border_subtitle = "Rules", "J K move · i import · x export"
        yield self._banner
        yield Horizontal(self._list, self._details)

    @work
    async def on_screen_resume(self) -> None:
        async with self.in_turn:
            await self._load()

    @property
    def selected(self) -> api.RuleEntry | None:
        return self._entries.get(self._list.key or "")

    async def _load(self, change: api.Change | None = None) -> None:
        if not (catalog := await self.attempt(Catalog)):
            return
        errors = errors_in(catalog.loaded.problems)
        self._banner.display = bool(errors)
        self._banner.update(plain(errors[0] if errors else ""))
        shown = [entry for entry in catalog.entries if self._shows_builtin or not entry.is_builtin]
        shown.sort(key=lambda entry: (entry.is_builtin, entry.rule.category, entry.rule.priority))
        self._entries = {_key(entry): entry for entry in shown}
        rows: list[Row] = []
        for (is_builtin, category), entries in groupby(shown, lambda entry: (entry.is_builtin, entry.rule.category)):
            rows.append((None, plain(category, "bold") + plain(" · built in" if is_builtin else "", "dim")))
            rows += [(_key(entry), _label(entry)) for entry in entries]
        changed = (each for each in shown if change and each.rule.id == change.rule_id and each.path in change.files)
        self._list.show(rows, next(map(_key, changed), None))
        self._show_selected()

    @on(GroupedList.OptionHighlighted)
    def _show_selected(self) -> None:
        if (entry := self.selected) is None:
            self._details.border_title = "No rules"
            self._about.update(plain("Press n to write a rule, or i to import some."))
            self._facts.update("")
            return
        rule = entry.rule
        idle = "none; install its preset" if rule.enabled and entry.file.startswith("presets/") else "none"
        where = [("priority", str(rule.priority)), ("modes", ", ".join(entry.modes) or idle), ("file", entry.file)]
        self._details.border_title = plain(rule.id)
        self._about.update(plain(rule.description or rule.name or "No description."))
        self._facts.update(facts([*describe_rule(rule), *where]))

    @work
    async def _change(self, done: str, change_of: Callable[[api.RuleEntry], api.Change]) -> None:
        """The selection is read in turn, so that each of several quick presses sees the last one's result."""
        async with self.in_turn:
            if (entry := self.selected) and (change := await self.attempt(partial(change_of, entry))):
                await self._load(change)
                if done or change.notes:
                    self.report(f"{done or 'Changed'} {change.rule_id}", change)

    def action_toggle_rule(self) -> None:
        def toggle(entry: api.RuleEntry) -> api.Change:
            return (api.disable_rule if entry.rule.enabled else api.enable_rule)(entry.rule.id, file=entry.file)

        self._change("", toggle)

    def action_clone(self) -> None:
        self._change("Added, disabled:", lambda entry: api.clone_rule(entry.rule.id, file=entry.file))

    def action_move(self, step: int) -> None:
        def move(entry: api.RuleEntry) -> api.Change:
            home = (entry.file, entry.rule.category)
            ids = [each.rule.id for each in self._entries.values() if (each.file, each.rule.category) == home]
            if entry.is_builtin:
                raise api.HerdError(f"`{entry.rule.id}` is built in and cannot be moved; clone it instead")
            if not 0 <= (at := ids.index(entry.rule.id) + step) < len(ids):
                raise api.HerdError(f"it is the {'last' if at > 0 else 'first'} of its file here; edit its priority")
            before, after = (ids[at], None) if step < 0 else (None, ids[at])
            return api.move_rule(entry.rule.id, before=before, after=after, file=entry.file)

        self._change("", move)

    @work
    async def action_delete(self) -> None:
        if (entry := self.selected) is None:
            return
        question = Confirm("Delete", f"Delete `{entry.rule.id}` from {entry.file}? A backup of the file is kept.")
        # A built-in rule goes straight to the refusal.
        if entry.is_builtin or await question.ask(self):
            self._change("Deleted", lambda _: api.remove_rule(entry.rule.id, file=entry.file))

    def action_edit(self) -> None:
        if self.selected:
            self._edit(self.selected)

    def action_new(self) -> None:
        self._edit(None)

    @work
    async def _edit(self, entry: api.RuleEntry | None) -> None:
        if change := await self.app.push_screen_wait(RuleEditor(entry)):
            async with self.in_turn:
                await self._load(change)
            self.report(f"Saved {change.rule_id}", change)

    @work
    async def action_import(self) -> None:
        if outcome := await self.app.push_screen_wait(ImportDialog()):
            self.say(*outcome)

    @work
    async def action_export(self) -> None:
        files = sorted({entry.file for entry in self._entries.values() if not entry.is_builtin})
        if outcome := await self.app.push_screen_wait(ExportDialog(files)):
            self.say(*outcome)

    def action_builtin(self) -> None:
        self._shows_builtin = not self._shows_builtin
        self.on_screen_resume()

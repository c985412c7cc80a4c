"""The import and export dialogs. An error leaves them open, with what was typed."""

import asyncio
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from herd_hooks import api
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.files import write_atomically
from herd_hooks.text.naming import counted
from herd_hooks.ui.dialogs import Confirm, Dialog
from herd_hooks.ui.fields import Choice, Entry, Form, Row, refusal_in
from herd_hooks.ui.text import lines_of, plain, refusal

Outcome = tuple[str, tuple[str, ...]]  # what was done, and notes

_MOST_NAMED = 6


def _path(entry: Entry) -> Path:
    if not entry.value.strip():
        raise HerdError("name a file")
    try:
        return Path(entry.value.strip()).expanduser()
    except RuntimeError:
        raise HerdError("that user has no home folder; write the whole path") from None


class ImportDialog(Dialog[Outcome]):
    """Enter shows what would change; Enter again, with nothing edited, does it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "go", "Preview, then import")]

    def __init__(self) -> None:
        super().__init__("Import rules")
        self._source = Entry(placeholder="a native, JAT or herd file, or herd's folder")
        self._to = Entry(placeholder="where its format belongs, or rules/NAME")
        self._how = Choice({"merge": "merge: overwrite the same ids", "replace": "replace your rules"}, "merge")
        self._settings = Choice({"": "only herd's", "yes": "take them", "no": "leave them"}, "")
        self._said = Static(plain("Enter shows what would change.", "dim"), classes="spaced")
        self._previewed: tuple[object, ...] = ()

    def body(self) -> ComposeResult:
        yield Form(
            Row("From", "", self._source),
            Row("Into", "", self._to),
            Row("How", "", self._how),
            Row("Its settings", "", self._settings),
        )
        yield self._said

    @on(Entry.Submitted)
    @work(exclusive=True)
    async def action_go(self) -> None:
        asked = (self._source.value, self._to.value, self._how.chosen, self._settings.chosen)
        is_preview, self._previewed = asked != self._previewed, ()
        with refusal_in(self._said):
            result = await asyncio.to_thread(
                api.import_rules,
                _path(self._source),
                to=self._to.value.strip() or None,
                replace=self._how.chosen == "replace",
                settings={"yes": True, "no": False}.get(self._settings.chosen),
                preview=is_preview,
            )
            if is_preview:
                self._previewed = asked
                self._said.update(_preview(result))
            else:
                self.dismiss((f"Imported: {result.counts}", result.change.notes))


def _preview(result: api.Import) -> Text:
    lines = [plain("Nothing is written yet. Press Enter or ^s again to import.", "bold")]
    for what, pairs in result.by_outcome.items():
        if pairs:
            ids = ", ".join(rule_id for _, rule_id in pairs[:_MOST_NAMED]) + (", …" if pairs[_MOST_NAMED:] else "")
            files = ", ".join(dict.fromkeys(file for file, _ in pairs))
            lines.append(plain(f"{len(pairs)} {what} in {files}: {ids}", "red" if what == "removed" else ""))
    if result.settings:
        lines.append(plain(f"settings {'taken' if result.settings_taken else 'left'}: {', '.join(result.settings)}"))
    return lines_of([*lines, *(plain(note, "yellow") for note in result.change.notes)])


class ExportDialog(Dialog[Outcome]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "go", "Export")]

    def __init__(self, files: list[str]) -> None:
        super().__init__("Export rules")
        self._target = Entry("~/herd-hooks-rules.json")
        self._file = Choice({"": "all of rules/"} | {file: file for file in files}, "")
        self._said = Static(plain("Enter writes one native JSON file.", "dim"), classes="spaced")

    def body(self) -> ComposeResult:
        yield Form(Row("To", "", self._target), Row("From", "", self._file))
        yield self._said

    @on(Entry.Submitted)
    @work(exclusive=True)
    async def action_go(self) -> None:
        try:
            path = _path(self._target)
            export = await asyncio.to_thread(api.export_rules, self._file.chosen or None)
            if path.exists() and not path.is_file():
                raise HerdError(f"{path} is not an ordinary file; name one")
            if path.exists() and not await Confirm("Export", f"Overwrite {path}?").ask(self):
                return
            await asyncio.to_thread(write_atomically, path, export.text.encode())
        except HerdError as error:
            self._said.update(refusal(error))
        except OSError as error:
            self._said.update(refusal(f"cannot write {self._target.value}: {error.strerror}; check its folder"))
        else:
            self.dismiss((f"Wrote {counted(len(export.rule_ids), 'rule')} to {path}", export.notes))

"""Edit one rule, in a form or as its JSON. The form's changes are spliced into the text, so comments stay."""

import asyncio
from typing import Any, ClassVar

from rich.text import Text
from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Footer, Select, Static

from herd_hooks import api
from herd_hooks.api.catalog import DEFAULT_FILE
from herd_hooks.api.editing import parse_text
from herd_hooks.engine.config import Config
from herd_hooks.errors import HerdError
from herd_hooks.rules.files import splice
from herd_hooks.rules.files.layout import comments
from herd_hooks.rules.files.writer import dump_rule, to_json
from herd_hooks.system.config.loading import load_config
from herd_hooks.ui.dialogs import Confirm
from herd_hooks.ui.fields import Editor, Entry, Row, hint_in_focus
from herd_hooks.ui.rules.checking import read_rule, try_rule
from herd_hooks.ui.rules.form import RuleForm
from herd_hooks.ui.text import editable, lines_of, plain, refusal

_PAUSE_IN_TYPING = 0.08


class RuleEditor(ModalScreen[api.Change | None]):
    AUTO_FOCUS = "Entry, Editor"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save", priority=True),
        Binding("ctrl+t", "swap", "Form / JSON", priority=True),
        Binding("tab", "app.focus_next", "Next field"),
        Binding("escape", "close", "Close"),
    ]

    def __init__(self, entry: api.RuleEntry | None = None, *, start: dict[str, Any] | None = None, sample: str = ""):
        super().__init__()
        self._entry = entry
        text = entry.text if entry else to_json({"id": "", "on": "prompt", **(start or {}), "do": []})
        self._text = self._original = editable(text)
        self._json = Editor(self._text, show_line_numbers=True, compact=True)
        self._form = RuleForm(self._data()) if not entry or entry.format == "native" else None
        self._frame, self._verdict, self._hint = Vertical(classes="box"), Static(id="verdict"), Static(id="hint")
        self._file, self._sample = Entry(placeholder=DEFAULT_FILE), Entry(sample, placeholder="a line to try it on")
        self._config: Config | None = None
        self._is_saving = False

    def compose(self) -> ComposeResult:
        entry = self._entry
        self._frame.border_title = plain(f"{entry.rule.id} in {entry.file}" if entry else "New rule")
        if entry and entry.is_builtin:
            self._frame.border_subtitle = "built in: saving copies its file into your folder"
        self._json.display = self._form is None
        with self._frame:
            if self._form:
                yield self._form
            yield self._json
            if not entry:
                yield Row("Save in", "rules/NAME is in force in every mode; modes/NAME in that one.", self._file)
            yield Row("Try on", "Nothing is sent, and the sample is not saved.", self._sample)
        yield self._hint
        yield self._verdict
        yield Footer(compact=True)

    def on_descendant_focus(self) -> None:
        self._hint.update(plain(hint_in_focus(self)))

    @property
    def is_unsaved(self) -> bool:
        try:
            return self._current_text() != self._original
        except HerdError:
            return True

    def _data(self) -> dict[str, Any]:
        data: dict[str, Any] = parse_text("the rule", self._text).data
        return data

    def _current_text(self) -> str:
        if self._form is None:
            return self._json.text
        document, data = parse_text("the rule", self._text), self._form.read()
        if data == document.data:
            return self._text
        return splice.rewrite(document, {(): data}).text if self._entry or comments(self._text) else to_json(data)

    def _refuse(self, message: object) -> None:
        self.workers.cancel_group(self, "check")
        self._verdict.update(plain(f"✗ {message}", "bold red"))

    @on(events.Mount)
    @on(Entry.Changed)
    @on(Select.Changed)
    @on(Editor.Changed)
    @work(exclusive=True, group="check")
    async def _check(self) -> None:
        await asyncio.sleep(_PAUSE_IN_TYPING)
        try:
            text = self._current_text()
        except HerdError as error:
            self._refuse(error)
            return
        if self._form and self._form.gap:
            self._verdict.update(plain(self._form.gap, "yellow"))
            return
        self._verdict.update(await asyncio.to_thread(self._judge, text, self._sample.value, self._form is None))

    def _judge(self, text: str, sample: str, with_lines: bool) -> Text:
        checked = read_rule(text)
        problems = [f"line {line}: {said}" if line and with_lines else said for line, said in checked.problems]
        if checked.rule is None:
            return lines_of(map(refusal, problems[:3]))
        self._config = self._config or load_config().config
        failures, verdict = try_rule(self._config, checked.rule, sample)
        lines = [plain(f"! {warning}", "yellow") for warning in (*problems, *failures)][:2]
        if verdict and verdict.verdict == "fires":
            lines.append(plain(f"✓ On the sample it would do: {', '.join(verdict.actions)}", "green"))
        elif verdict:
            lines.append(plain(f"! Valid, but on the sample: {verdict.reason}", "yellow"))
        return lines_of(lines or [plain("✓ The rule is valid", "green")])

    async def action_swap(self) -> None:
        try:
            await (self._show_json(self._form) if self._form else self._show_form())
        except HerdError as error:
            self._refuse(error)

    async def _show_json(self, form: RuleForm) -> None:
        self._json.text = self._text = self._current_text()
        self._form, self._json.display = None, True
        self._json.focus()
        await form.remove()

    async def _show_form(self) -> None:
        text = self._json.text
        checked = read_rule(text)
        if checked.rule is None and text != self._text:
            raise HerdError(f"mend this before going to the form: {checked.problems[0][1]}")
        if checked.rule and not checked.is_native:
            text = editable(to_json(dump_rule(checked.rule)))
            self.notify("The form saves the rule in the native format.")
        self._text = text
        self._form, self._json.display = RuleForm(self._data()), False
        await self._frame.mount(self._form, before=0)
        self._form.query(Entry).first().focus()
        self._check()

    @work
    async def action_save(self) -> None:
        if self._is_saving:
            return
        self._is_saving = True
        try:
            text, entry = self._current_text(), self._entry
            if self._form and self._form.gap:
                raise HerdError(self._form.gap)
            if entry is None:
                change = await asyncio.to_thread(api.add_rule, text, to=self._file.value.strip() or DEFAULT_FILE)
            elif (present := await asyncio.to_thread(_present_text, entry)) is None:
                change = await asyncio.to_thread(api.add_rule, text, to=entry.file)
            elif present == entry.text or await Confirm(
                "Overwrite", f"`{entry.rule.id}` has changed in its file meanwhile. Save yours over it?"
            ).ask(self):
                change = await asyncio.to_thread(api.replace_rule_text, entry.rule.id, text, file=entry.file)
            else:
                return
        except HerdError as error:
            self._refuse(f"Not saved: {error}")
        else:
            self.dismiss(change)
        finally:
            self._is_saving = False

    @work
    async def action_close(self) -> None:
        if not self.is_unsaved or await Confirm("Close", "Discard your changes?").ask(self):
            self.dismiss(None)


def _present_text(entry: api.RuleEntry) -> str | None:
    """None if the rule has gone from its file since the editor opened."""
    same = (each for each in api.list_rules(builtin=True) if (each.file, each.rule.id) == (entry.file, entry.rule.id))
    return next((each.text for each in same), None)

"""The form for the common parts of a rule. What it has no field for is left as it is."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

from textual.app import ComposeResult
from textual.widgets import Select

from herd_hooks.api.editing import with_changes
from herd_hooks.rules.model import PATTERN_MODES, Trigger
from herd_hooks.ui.codecs import BARS, COMMAS, NUMBER, SWITCH, TEXT, WORDS, Codec
from herd_hooks.ui.fields import Choice, Field, FieldRow, Form, Row, entry_for

_ABOVE = (
    Field("id", "Id", "A short name, used in the log and by commands."),
    Field("description", "Description", "What the rule is for."),
    Field(
        "on",
        "Trigger",
        "output: new text. prompt: a question. state: a new state. stall: no progress.",
        default="output",
        choices=get_args(Trigger),
    ),
)
_BELOW = (
    Field("cooldown", "Cooldown", "The least time between firings in a pane, such as 30s or 5m.", NUMBER, "none"),
    Field("max_per_hour", "Most per hour", "Firings in one pane within an hour.", NUMBER, "no limit"),
    Field("max_per_task", "Most per task", "Firings until the next task, or until you type.", NUMBER, "no limit"),
    Field("max_per_pane", "Most per pane", "Firings in a pane's whole life.", NUMBER, "no limit"),
    Field("states", "In states", "Such as: error, rate-limited. A state rule needs one.", COMMAS, "any"),
    Field("panes.agent", "For agents", "Globs, such as: claude, codex. * is any agent.", COMMAS, "any pane"),
    Field("panes.window", "In windows", "Globs on the window's name, such as: worker-*", COMMAS, "any"),
    Field("panes.session", "In sessions", "Globs on the session's name.", COMMAS, "any"),
    Field("category", "Category", "Its heading in the list.", default="custom"),
    Field("priority", "Priority", "Lower goes first.", NUMBER, "50"),
    Field("enabled", "Enabled", "A disabled rule does nothing.", SWITCH, "yes"),
)
_CASE = Field("match.case_sensitive", "Match case", "Whether capitals matter in the pattern.", SWITCH, "no")
_MATCHERS: dict[str, tuple[Codec, str]] = {
    **dict.fromkeys(PATTERN_MODES, (TEXT, "the text to look for")),
    "regex": (TEXT, r"job (?<job>\d+) failed"),
    "llm": (TEXT, "a question about the screen"),
}
_ACTIONS: dict[str, tuple[Codec, str]] = {
    "text": (TEXT, "what to type; Enter follows"),
    "keys": (WORDS, "key names, such as: Down Enter"),
    "choose": (BARS, "a menu's label, such as: Yes | Allow once"),
    "wait": (NUMBER, "5s, backoff or reset"),
    "notify": (TEXT, "a message for you"),
    "log": (TEXT, "a line for the log"),
    "run": (WORDS, "a program and its arguments; no shell"),
    "tmux": (TEXT, "a tmux command"),
    "signal": (TEXT, "a state, such as: finished"),
}


class KindRow(Row):
    """An object of one key, such as a matcher or an action: the kind beside its value."""

    def __init__(self, label: str, hint: str, kinds: Mapping[str, tuple[Codec, str]], data: Any, blank: str) -> None:
        self._kinds, self._data = kinds, data
        kind, value = next(iter(data.items())) if isinstance(data, dict) and len(data) == 1 else (blank, None)
        is_plain = not data or (kind in kinds and value is not None)
        codec, example = kinds.get(kind, (TEXT, ""))
        self.entry = entry_for(codec, value, example) if is_plain else entry_for(TEXT, data)
        self.choice = Choice({"": "(none)"} | {name: name for name in kinds}, kind if is_plain else "several")
        self.choice.disabled = self.entry.disabled
        self._first = (kind, self.entry.value)
        super().__init__(label, hint, self.choice, self.entry)

    @property
    def kind(self) -> str:
        return self.choice.chosen if self.choice.is_mounted else self._first[0]

    @property
    def is_blank(self) -> bool:
        """An empty `text` presses Enter, which is kept if the rule had it, but never comes from an unfilled field."""
        return not self.entry.value and not self.entry.disabled and self._data != {self.kind: ""}

    def read(self) -> Any:
        if self.entry.disabled or (self.kind, self.entry.value) == self._first:
            return self._data
        return {self.kind: self._kinds[self.kind][0].read(self.entry.value)} if self.kind else None

    def on_select_changed(self) -> None:
        if not self.entry.disabled:
            self.entry.placeholder = self._kinds.get(self.kind, (TEXT, ""))[1]
            self.entry.visible = bool(self.kind)


class RuleForm(Form):
    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__()
        self._data = data
        match = data.get("match")
        self._matcher = with_changes(match, {"case_sensitive": None}) if isinstance(match, dict) else match
        hint = "A regex's groups fill {name} or {$1} in actions."
        self._match = KindRow("Pattern", hint, _MATCHERS, self._matcher, "" if data.get("id") else "contains")
        actions = data.get("do") or []
        listed = actions if isinstance(actions, list) else [actions]
        self._actions = [self._action_row(action, is_first=not at) for at, action in enumerate([*listed, None])]

    def compose(self) -> ComposeResult:
        yield from self._rows(*_ABOVE)
        yield self._match
        yield from self._rows(_CASE)
        yield from self._actions
        yield from self._rows(*_BELOW)

    def read(self) -> dict[str, Any]:
        changes = self.changes()
        data = with_changes(self._data, changes)
        if (matcher := self._match.read()) != self._matcher:
            is_cased = self._match.kind in PATTERN_MODES and (data.get("match") or {}).get("case_sensitive")
            data = with_changes(data, {"match": matcher and matcher | ({"case_sensitive": True} if is_cased else {})})
        data["do"] = [action for row in self._actions if (action := row.read())]
        return {key: value for key, value in data.items() if value != {} or self._data.get(key) == {}}

    @property
    def gap(self) -> str:
        """What to fill in next, in the form's words rather than the file's."""
        if not self.query_one(FieldRow).text:
            return "Give the rule an id"
        rows = (self._match, *self._actions)
        empty = next((row for row in rows if row.kind and row.is_blank), None)
        return f"Fill in {empty.label} ({empty.kind}), or choose (none)" if empty else ""

    def on_select_changed(self, _: Select.Changed) -> None:
        if self._actions[-1].kind:
            self._actions.append(self._action_row(None, is_first=False))
            self.mount(self._actions[-1], after=self._actions[-2])

    def _rows(self, *fields: Field) -> Iterator[FieldRow]:
        return (FieldRow(field, self._data) for field in fields)

    @staticmethod
    def _action_row(action: Any, *, is_first: bool) -> KindRow:
        hint = "Actions run in order. Choose (none) to remove one."
        return KindRow("Action" if is_first else "Then", hint, _ACTIONS, action, "text" if is_first else "")

"""JAT's rules. Its documentation and its exports differ in their keys and in their meaning, and both are in use."""

import re
from typing import Any

import orjson
from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from herd_hooks.rules.files.foreign import Foreign, Json, UnusableError, read_foreign
from herd_hooks.rules.files.layout import Location
from herd_hooks.rules.files.validation import Fault, suggest
from herd_hooks.rules.keys import is_key
from herd_hooks.rules.templates import placeholders
from herd_hooks.rules.values import STATES
from herd_hooks.rules.variables import CONTEXT_VARIABLES

FILE_KEYS = ("config", "exportedAt")

_MODES = {
    "regex": "regex",
    "contains": "contains",
    "string": "contains",
    "exact": "exact",
    "startsWith": "starts_with",
    "endsWith": "ends_with",
}
_DIRECT_ACTIONS = {"send_text": "text", "tmux_command": "tmux"}
_ACTIONS = (
    *_DIRECT_ACTIONS,
    "send_keys",
    "notify_only",
    "run_command",
    "signal",
    "show_question_ui",
    "execute_workflow",
)
_STATE_NAMES = {"review": "ready-for-review", "complete": "completed"}
_KEY_NAMES = {"esc": "Escape", "return": "Enter", "backspace": "BSpace"}
_VARIABLES = {"session", "agent", "timestamp", "match", "$0"}
_BARE_PLACEHOLDER = re.compile(r'"(?:[^"\\]|\\.)*+"?|(\{\$?\w+\})')


class _Jat(Foreign):
    model_config = ConfigDict(alias_generator=to_camel)


class _Pattern(_Jat):
    id: Any = None
    mode: str = "contains"
    value: str | None = None
    pattern: str | None = None
    case_sensitive: bool = False
    negate: bool = False


class _Option(_Jat):
    label: str
    value: str | None = None
    description: str = ""


class _Question(_Jat):
    question: str
    question_type: str = "choice"
    options: list[_Option] = Field(default_factory=list)
    timeout: Any = None


class _Action(_Jat):
    id: Any = None
    type: str
    value: str | None = None
    payload: str | None = None
    delay_ms: float = 0
    delay: float = 0
    question: _Question | None = Field(default=None, alias="questionUIConfig")


class _Rule(_Jat):
    id: str = ""
    name: str = ""
    description: str = ""
    category: str = "custom"
    enabled: bool = True
    patterns: list[_Pattern] = Field(min_length=1)
    actions: list[_Action] = Field(min_length=1)
    priority: int | None = None
    cooldown_seconds: float = 0
    max_triggers_per_hour: int = 0
    max_triggers_per_session: int = 0
    session_states: list[str] = Field(default_factory=list)
    session_filter: list[str] = Field(default_factory=list)
    created_at: Any = None
    updated_at: Any = None
    is_preset: Any = None
    preset_id: Any = None


class JatConfig(_Jat):
    enabled: bool = True
    max_actions_per_minute: int | None = Field(default=None, ge=0)
    global_cooldown_seconds: float | None = Field(default=None, ge=0)
    # These concern only JAT's own display and editor.
    default_cooldown_seconds: Any = None
    max_activity_events: Any = None
    show_notifications: Any = None
    debug_logging: Any = None

    @property
    def limits(self) -> Json:
        """The keys are those of a file's `limits` and of the settings alike."""
        given = {"max_actions_per_minute": self.max_actions_per_minute, "global_cooldown": self.global_cooldown_seconds}
        return {key: value for key, value in given.items() if value is not None}


def is_jat_rule(data: Json) -> bool:
    return ("patterns" in data or "actions" in data) and not {"do", "match"} & data.keys()


def convert_jat_rule(data: Json, notes: list[Fault]) -> Json:
    """Raises UnusableError. What is only partly honoured is added to `notes`."""
    rule = read_foreign(_Rule, data, notes)
    exported = any(pattern.pattern is not None for pattern in rule.patterns)
    matchers = [_matcher(pattern, exported, ("patterns", at)) for at, pattern in enumerate(rule.patterns)]
    actions = [step for at, action in enumerate(rule.actions) for step in _actions(action, ("actions", at), notes)]
    if all("wait" in action for action in actions):
        raise UnusableError(("actions",), "none of its actions works here; replace them")
    in_filter = {entry: _state(entry) for entry in rule.session_filter}
    states = [_known_state(name, ("sessionStates",)) for name in rule.session_states]
    native: Json = {
        "id": rule.id or re.sub(r"\W+", "-", rule.name.lower()).strip("-"),
        "name": rule.name,
        "description": rule.description,
        "category": rule.category,
        "enabled": rule.enabled,
        "match": matchers[0] if len(matchers) == 1 else {"any" if exported else "all": matchers},
        "panes": {"session": [entry for entry, state in in_filter.items() if not state]},
        "states": list(dict.fromkeys([*states, *filter(None, in_filter.values())])),
        "do": actions,
        "stop": exported,
        "pass_when_limited": exported,
        "cooldown": rule.cooldown_seconds,
        "max_per_hour": rule.max_triggers_per_hour or None,
        "max_per_pane": rule.max_triggers_per_session or None,
        "lenient_templates": True,
    }
    if exported:
        # Exports run the highest first. Mirroring keeps 50 in the middle.
        native["priority"] = 100 - (rule.priority or 0)
    elif rule.priority is not None:
        native["priority"] = rule.priority
    return native


def _matcher(pattern: _Pattern, exported: bool, location: Location) -> Json:
    if exported:
        mode = "regex" if pattern.mode == "regex" else "contains"
    elif not (mode := _MODES.get(pattern.mode, "")):
        raise UnusableError((*location, "mode"), f"unknown mode `{pattern.mode}`; {suggest(pattern.mode, _MODES)}")
    matcher = {mode: pattern.pattern or pattern.value or "", "case_sensitive": pattern.case_sensitive}
    return {"not": matcher} if pattern.negate else matcher


def _actions(action: _Action, location: Location, notes: list[Fault]) -> list[Json]:
    delay = action.delay_ms or action.delay
    steps: list[Json] = [{"wait": delay / 1000}] if delay else []
    value = action.payload or action.value or ""
    if action.type == "send_text" and action.payload is None and action.value is None:
        raise UnusableError(location, "`send_text` has no `value`; add the text to type")
    for name in sorted(placeholders(value).intersection(CONTEXT_VARIABLES) - _VARIABLES):
        notes.append(Fault(location, f"{{{name}}} was plain text in JAT and is filled in here; reword it if unwanted"))
    if action.type in _DIRECT_ACTIONS:
        steps.append({_DIRECT_ACTIONS[action.type]: value})
    elif action.type == "notify_only":
        steps.append({"notify": value or "{session}: {match}"})
    elif action.type == "run_command":
        if not value.strip():
            raise UnusableError(location, "`run_command` has no command; add one such as /compact")
        steps.append({"text": f"/{value.removeprefix('/')}"})
    elif action.type == "send_keys":
        steps.append(_keys(value))
    elif action.type == "signal":
        steps.append(_signal(value, location, notes))
    elif action.type == "show_question_ui":
        question = action.question or _question_in(value, location, notes)
        if question.timeout:
            notes.append(Fault(location, "a question's `timeout` has no effect, as the menu waits; remove it"))
        steps.append({"ask": _question(question)})
    elif action.type == "execute_workflow":
        notes.append(Fault(location, "`execute_workflow` needs JAT's server and is skipped; use a `run` action"))
    else:
        raise UnusableError((*location, "type"), f"unknown action `{action.type}`; {suggest(action.type, _ACTIONS)}")
    return steps


def _keys(value: str) -> Json:
    names = [re.sub(r"(?i)^ctrl[-+]", "C-", _KEY_NAMES.get(word.lower(), word)) for word in value.split()]
    if all(map(is_key, names)):
        return {"keys": names}
    # As with tmux itself, a word that names no key is typed, without Enter.
    return {"tmux": ["send-keys", "--", *(names if any(len(name) > 1 and is_key(name) for name in names) else [value])]}


def _signal(value: str, location: Location, notes: list[Fault]) -> Json:
    name, _, payload = value.strip().partition(" ")
    if not (state := _state(name)):
        notes.append(Fault(location, f"the signal `{name}` is no state, so it is only logged; {suggest(name, STATES)}"))
        return {"log": f"signal {value}"}
    if not payload.strip():
        return {"signal": state}
    quoted = _BARE_PLACEHOLDER.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], payload)
    try:
        data = orjson.loads(quoted)
    except orjson.JSONDecodeError:
        data = None
    if not isinstance(data, dict):
        notes.append(Fault(location, "the signal's data is not a JSON object, so it is sent as `message`; make it one"))
        data = {"message": payload}
    elif quoted != payload:
        notes.append(Fault(location, "a placeholder in the signal's data is always sent as text; put it in quotes"))
    return {"signal": state, "data": data}


def _question_in(payload: str, location: Location, notes: list[Fault]) -> _Question:
    try:
        return read_foreign(_Question, orjson.loads(payload), notes)
    except (orjson.JSONDecodeError, UnusableError):
        raise UnusableError(location, "`show_question_ui` has no question; add `questionUIConfig`") from None


def _question(question: _Question) -> Json:
    options = [] if question.question_type == "input" else question.options
    choices = [{"label": each.label, "value": each.label if each.value is None else each.value} for each in options]
    if question.question_type == "confirm":  # JAT's editor leaves the options of a `choice` in the rule
        choices = [{"label": "Yes", "value": "yes"}, {"label": "No", "value": "no"}]
    return {"question": question.question, "options": choices}


def _state(name: str) -> str | None:
    state = _STATE_NAMES.get(name, name.replace("_", "-"))
    return state if state in STATES else None


def _known_state(name: str, location: Location) -> str:
    if state := _state(name):
        return state
    raise UnusableError(location, f"`{name}` is not a state; {suggest(name, STATES)}")

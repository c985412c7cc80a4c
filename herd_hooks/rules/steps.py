"""Turn a rule's actions into steps: the same actions with their templates filled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import orjson
from pydantic import JsonValue

from herd_hooks.rules.keys import is_key
from herd_hooks.rules.model import Action, Rule
from herd_hooks.rules.templates import Variables, fill, placeholders
from herd_hooks.rules.tmux_actions import split_command, typed_keys, value_quoter
from herd_hooks.rules.values import MAX_TEXT_LENGTH, STATES, State, format_duration

LITERAL = "="  # marks an argument of a `keys` step as text, when more follows it


@dataclass(frozen=True)
class Step:
    @property
    def kind(self) -> str:
        return type(self).__name__.removesuffix("Step").lower()

    @property
    def args(self) -> tuple[str, ...]:
        """Its values in a row. With `kind` they are its saved form, which `build_step` reads."""
        return _flatten(tuple(vars(self).values()))

    @property
    def types(self) -> bool:
        return isinstance(self, TextStep | KeysStep | ChooseStep | FillStep | AskStep)

    @property
    def is_instant(self) -> bool:
        """It takes no time and changes nothing in the pane, so it also runs in `watch`."""
        return isinstance(self, NotifyStep | LogStep | SignalStep)

    def __str__(self) -> str:
        match self:
            case WaitStep(how):
                return f"wait {how if how.isalpha() else format_duration(float(how))}"
            case KeysStep() | TmuxStep() | RunStep() | SignalStep():
                return f"{self.kind} {' '.join(self.args)}"
        return f'{self.kind} "{self.args[0]}"'


@dataclass(frozen=True)
class TextStep(Step):
    text: str


@dataclass(frozen=True)
class KeysStep(Step):
    keys: tuple[str, ...]


@dataclass(frozen=True)
class ChooseStep(Step):
    labels: tuple[str, ...]


@dataclass(frozen=True)
class FillStep(Step):
    """A person's words for the field of a dialog. No rule has this step."""

    text: str


@dataclass(frozen=True)
class AskStep(Step):
    question: str
    options: tuple[tuple[str, str], ...]  # label and value


@dataclass(frozen=True)
class WaitStep(Step):
    how: str  # seconds, `backoff` or `reset`


@dataclass(frozen=True)
class TmuxStep(Step):
    argv: tuple[str, ...]


@dataclass(frozen=True)
class RunStep(Step):
    argv: tuple[str, ...]


@dataclass(frozen=True)
class SignalStep(Step):
    state: State
    data: str  # JSON


@dataclass(frozen=True)
class NotifyStep(Step):
    text: str


@dataclass(frozen=True)
class LogStep(Step):
    text: str


def build_step(kind: str, args: Sequence[str]) -> Step:
    """Raises ValueError if the two do not make a step."""
    match kind, args:
        case "text" | "wait" | "notify" | "log", [only]:
            return {"text": TextStep, "wait": WaitStep, "notify": NotifyStep, "log": LogStep}[kind](only)
        case "fill", [text]:
            return FillStep(text)
        case "keys" | "choose" | "tmux" | "run", [_, *_]:
            return {"keys": KeysStep, "choose": ChooseStep, "tmux": TmuxStep, "run": RunStep}[kind](tuple(args))
        case "ask", [question, *texts]:
            return AskStep(question, tuple(zip(texts[::2], texts[1::2], strict=True)))
        case "signal", [state, data]:
            return SignalStep(STATES[STATES.index(state)], data)
    raise ValueError(f"not a step: {kind}")


def _flatten(value: str | tuple[Any, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(text for inner in value for text in _flatten(inner))


def plan_steps(rule: Rule, variables: Variables) -> tuple[Step, ...]:
    """Raises ValueError before any step has run, so that a rule acts whole or not at all."""
    steps = tuple(_plan(action, variables, rule.lenient_templates) for action in rule.do)
    if any(step.types and len(argument) > MAX_TEXT_LENGTH for step in steps for argument in step.args):
        raise ValueError(f"the text is longer than {MAX_TEXT_LENGTH} characters; capture less")
    return steps


def _plan(action: Action, variables: Variables, lenient: bool) -> Step:
    filled = partial(fill, variables=variables, lenient=lenient)
    if action.keys is not None:
        return _keys(action.keys, False, filled)
    if action.tmux is not None:
        if typed := typed_keys(action.tmux):
            return _keys(*typed, filled)
        words = split_command(action.tmux)
        quoted = partial(filled, quote=value_quoter(words), keep_formats=True)
        return TmuxStep(_arguments(words, quoted))
    if action.run is not None:
        return RunStep(_arguments(action.run, filled))
    if action.choose is not None:
        return ChooseStep(tuple(map(filled, action.choose)))
    if action.signal is not None:
        return SignalStep(action.signal, orjson.dumps(_fill_json(action.data or {}, filled)).decode())
    if action.ask is not None:
        options = tuple((filled(option.label), filled(option.value)) for option in action.ask.options)
        return AskStep(filled(action.ask.question), options)
    return build_step(action.kind, (filled(str(getattr(action, action.kind))),))


def _keys(keys: tuple[str, ...], literal: bool, filled: Callable[[str], str]) -> Step:
    """Captured text that happens to read `Enter` or `C-c` is typed as those letters."""
    marked = [LITERAL + filled(key) if literal or placeholders(key) or not is_key(key) else key for key in keys]
    kept = tuple(new for new, old in zip(marked, keys, strict=True) if new != LITERAL or old == LITERAL)
    if not kept:
        raise ValueError("the keys came out empty; capture something, or add a fixed key")
    return KeysStep(kept)


def _arguments(words: tuple[str, ...], filled: Callable[[str], str]) -> tuple[str, ...]:
    arguments = tuple(map(filled, words))
    for position, (word, argument) in enumerate(zip(words, arguments, strict=True)):
        if argument.startswith("-") and not word.startswith("-") and "--" not in words[:position]:
            raise ValueError(f'{argument!r} would be read as a flag; put "--" before it')
    return arguments


def _fill_json(value: JsonValue, filled: Callable[[str], str]) -> JsonValue:
    if isinstance(value, dict):
        return {key: _fill_json(inner, filled) for key, inner in value.items()}
    if isinstance(value, list):
        return [_fill_json(inner, filled) for inner in value]
    return filled(value) if isinstance(value, str) else value

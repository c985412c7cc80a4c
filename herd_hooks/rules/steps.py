"""Turn a rule's actions into steps: the same actions with their templates filled."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import orjson
from pydantic import JsonValue

from herd_hooks.rules.keys import is_key
from herd_hooks.rules.model import TYPING_KINDS, Action, ActionKind, Rule
from herd_hooks.rules.templates import TemplateError, Variables, fill, placeholders
from herd_hooks.rules.tmux_actions import split_command, typed_keys, value_quoter
from herd_hooks.rules.values import MAX_TEXT_LENGTH, format_duration

LITERAL = "="  # marks an argument of a `keys` step as text, when more follows it


@dataclass(frozen=True, slots=True)
class Step:
    """`args` are: the text; keys; labels; seconds or a wait's name; argv; state and JSON; or question, label, value…"""

    kind: ActionKind
    args: tuple[str, ...]

    @property
    def types(self) -> bool:
        return self.kind in TYPING_KINDS

    def __str__(self) -> str:
        if self.kind == "wait":
            return f"wait {self.args[0] if self.args[0].isalpha() else format_duration(float(self.args[0]))}"
        if self.kind in ("keys", "tmux", "run", "signal"):
            return f"{self.kind} {' '.join(self.args)}"
        return f'{self.kind} "{self.args[0]}"'


def plan_steps(rule: Rule, variables: Variables) -> tuple[Step, ...]:
    """Raises TemplateError before any step has run, so that a rule acts whole or not at all."""
    try:
        steps = tuple(_plan(action, variables, rule.lenient_templates) for action in rule.do)
    except ValueError as error:
        raise TemplateError(str(error)) from None
    if any(step.types and len(argument) > MAX_TEXT_LENGTH for step in steps for argument in step.args):
        raise TemplateError(f"the text is longer than {MAX_TEXT_LENGTH} characters; capture less")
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
        return Step("tmux", _arguments(words, quoted))
    if action.run is not None:
        return Step("run", _arguments(action.run, filled))
    if action.choose is not None:
        return Step("choose", tuple(map(filled, action.choose)))
    if action.signal is not None:
        return Step("signal", (action.signal, orjson.dumps(_fill_json(action.data or {}, filled)).decode()))
    if action.ask is not None:
        texts = [text for option in action.ask.options for text in (option.label, option.value)]
        return Step("ask", tuple(map(filled, [action.ask.question, *texts])))
    return Step(action.kind, (filled(str(getattr(action, action.kind))),))


def _keys(keys: tuple[str, ...], literal: bool, filled: Callable[[str], str]) -> Step:
    """Captured text that happens to read `Enter` or `C-c` is typed as those letters."""
    marked = [LITERAL + filled(key) if literal or placeholders(key) or not is_key(key) else key for key in keys]
    kept = tuple(new for new, old in zip(marked, keys, strict=True) if new != LITERAL or old == LITERAL)
    if not kept:
        raise ValueError("the keys came out empty; capture something, or add a fixed key")
    return Step("keys", kept)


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

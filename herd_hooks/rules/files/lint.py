"""Warnings about a valid rule that will not do what it seems to."""

import re
from collections.abc import Iterator
from typing import Any

from herd_hooks.rules.files.dead_steps import find_dead_step
from herd_hooks.rules.files.validation import Fault, nearest
from herd_hooks.rules.model import Matcher, Rule
from herd_hooks.rules.patterns import Pattern
from herd_hooks.rules.templates import placeholders
from herd_hooks.rules.variables import CONTEXT_VARIABLES, YIELDING_VARIABLES

_TMUX_FORMAT = re.compile(r"#\{\w+\}")
_AGREES = re.compile(r"[\s*]*(?:yes|allow|always|approve|accept|proceed|confirm|run|ok)\b", re.IGNORECASE)
_AGREEING_KEYS = frozenset({"enter", "c-m", "y", "1"})


def lint(rule: Rule) -> Iterator[Fault]:
    patterns = list(_capturing_patterns(rule.match)) if rule.match else []
    if any("\b" in pattern.pattern for pattern in patterns):
        yield Fault(("match",), r"in JSON \b is a backspace; write \\b for a word boundary")
    if rule.match and rule.scope != "subject" and not rule.needs_allow and _approves_subject(rule):
        fix = '"scope": "subject"' if rule.on == "prompt" else '"on": "prompt" and "scope": "subject"'
        risk = "it approves whatever a dialog asks if the pattern fits any text, such as the agent's own description"
        yield Fault(("match",), f"{risk}; set {fix} to match only the command or file")
    if dead := find_dead_step(rule):
        yield dead
    if rule.lenient_templates:
        return
    named = {name for pattern in patterns for name in pattern.groupindex}
    numbered = {f"${number + 1}" for pattern in patterns for number in range(pattern.groups)}
    known = {*named, *numbered, *CONTEXT_VARIABLES, *YIELDING_VARIABLES}
    asks_llm = bool(rule.match and rule.match.questions)
    for index, action in enumerate(rule.do):
        texts = [_TMUX_FORMAT.sub("", text) if action.tmux else text for text in _texts(action.model_dump())]
        for name in sorted({name for text in texts for name in placeholders(text)}):
            if name in named and name in CONTEXT_VARIABLES:
                yield Fault(("do", index), f"{{{name}}} is a context variable, not the captured text; rename the group")
            elif name not in known and (name.startswith("$") or not asks_llm):
                meant = None if name.startswith("$") else nearest(name, known, cutoff=0.75)
                fix = f"did you mean {{{meant}}}?" if meant else f"capture it, or write {{{{{name}}}}} for the braces"
                yield Fault(("do", index), f"nothing fills {{{name}}}, so the rule will fail; {fix}")


def _approves_subject(rule: Rule) -> bool:
    """Whether it says yes to an agent's command or edit. Keys count only in a rule that is aimed at agents."""
    if rule.dialogs and {"permission", "edit"}.isdisjoint(rule.dialogs):
        return False
    first = next((action for action in rule.do if action.types), None)
    if first and first.keys and (rule.dialogs or (rule.panes.agent and rule.on == "prompt")):
        return first.keys[0].lower() in _AGREEING_KEYS
    return bool(first and first.choose and any(map(_AGREES.match, first.choose)))


def _capturing_patterns(matcher: Matcher) -> Iterator[Pattern]:
    if pattern := matcher.pattern:
        yield pattern
    for child in matcher.all or matcher.any or ():
        yield from _capturing_patterns(child)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)

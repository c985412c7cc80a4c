"""A rule in a few words."""

import json
from collections.abc import Iterator

from herd_hooks.rules.files.writer import dump_model
from herd_hooks.rules.model import PATTERN_MODES, Action, Matcher, Rule
from herd_hooks.rules.values import format_duration


def describe_rule(rule: Rule) -> Iterator[tuple[str, object]]:
    after = rule.after if isinstance(rule.after, str) else format_duration(rule.after)
    yield "on", rule.on + (f", after {after}" if rule.after else "")
    yield "match", rule.match and _matcher(rule.match)
    yield "states", ", ".join(rule.states)
    yield "dialogs", ", ".join(rule.dialogs)
    yield "limit", ", ".join(rule.limit)
    yield "panes", "; ".join(f"{key} {', '.join(globs)}" for key, globs in dump_model(rule.panes).items())
    for index, action in enumerate(rule.do):
        yield "then" if index else "do", _action(action)
    yield "guard", "lifted" if rule.unguarded else rule.needs_allow and "must allow it"
    yield "cooldown", rule.cooldown and format_duration(rule.cooldown)
    yield "per hour", rule.max_per_hour
    yield "per task", rule.max_per_task
    yield "per pane", rule.max_per_pane


def _matcher(matcher: Matcher, *, is_inner: bool = False) -> str:
    if matcher.not_:
        return f"not {_matcher(matcher.not_, is_inner=True)}"
    if matcher.children:
        joined = (" and " if matcher.all else " or ").join(_matcher(each, is_inner=True) for each in matcher.children)
        return f"({joined})" if is_inner else joined
    kind = next(kind for kind in (*PATTERN_MODES, "llm") if getattr(matcher, kind) is not None)
    return f'{kind} "{getattr(matcher, kind)}"'


def _action(action: Action) -> str:
    value = dump_model(action)[action.kind]
    if isinstance(value, int | float):
        return f"wait {format_duration(value)}"
    if action.kind == "text" or isinstance(value, dict):
        return f"{action.kind} {json.dumps(value, ensure_ascii=False)}"
    joint = " | " if action.kind == "choose" else " "
    return f"{action.kind} {joint.join(value) if isinstance(value, list) else value}"

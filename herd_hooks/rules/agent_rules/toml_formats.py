"""The rules in the config.toml of Grok Build, Kimi Code and Mistral Vibe. A deny beats an ask, in any file."""

import glob
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from herd_hooks.rules.agent_rules.model import About, AgentRule, Decision
from herd_hooks.rules.agent_rules.patterns import (
    DECISIONS,
    TOOL_RULE,
    Anchors,
    Ranked,
    Source,
    command_globs,
    kinds_of,
    parse_json,
    parse_toml,
    path_globs,
    strictest_first,
)
from herd_hooks.rules.values import as_list

_RESTRICTIONS: tuple[Decision, ...] = ("ask", "deny")
_CHOICES = re.compile(r"\{([^{}]*,[^{}]*)\}|@?\(([^()]*\|[^()]*)\)")
_MOST_CHOICES = 256


def grok_rules(source: Source, anchors: Anchors) -> Iterator[Ranked]:
    """It also reads Claude's settings. A command's pattern is a glob, or a prefix that may end within a word."""
    for decision, text in _grok_entries(source):
        if found := TOOL_RULE.fullmatch(text):
            pattern = (found["pattern"] or "").lstrip()
            start = pattern.removesuffix(":*")
            commands = (*command_globs(pattern, wildcards="*?["), f"{glob.escape(start)}*", start)
            yield from _rules(decision, found["tool"], pattern, commands, _paths(pattern, source, anchors), source)


def _grok_entries(source: Source) -> Iterator[tuple[Decision, str]]:
    if source.is_flag:  # not split at spaces, since the first prompt may follow the flag
        yield from (("deny", each) for each in re.split(r",(?![^(]*\))", source.content.decode()))
        return
    is_toml = source.name.endswith(".toml")
    table = (parse_toml(source).get("permission") if is_toml else parse_json(source).get("permissions")) or {}
    for decision in _RESTRICTIONS:
        yield from ((decision, each) for each in as_list(table.get(decision) or []))
    for each in table.get("rules") or []:
        tool = each.get("tool", "any")
        yield DECISIONS[each.get("action", "deny")], f"{'*' if tool == 'any' else tool}({each.get('pattern', '*')})"


def kimi_rules(source: Source, anchors: Anchors) -> Iterator[Ranked]:
    """Its patterns are picomatch's, with `{a,b}`, and `!` for everything else."""
    for decision, text in _kimi_entries(parse_toml(source).get("permission") or {}):
        if found := TOOL_RULE.fullmatch(text):
            pattern = found["pattern"] or ""
            choices = _written_out(pattern.removeprefix("!"))
            commands = tuple(each for choice in choices for each in command_globs(choice, wildcards="*?["))
            paths = tuple(each for choice in choices for each in _paths(choice, source, anchors))
            for tool in _written_out(found["tool"]):
                for rank, rule in _rules(decision, tool, pattern, commands, paths, source):
                    yield Ranked(rank, replace(rule, is_negated=pattern.startswith("!")))


def _kimi_entries(table: Any) -> Iterator[tuple[Decision, str]]:
    for key in ("rules", *_RESTRICTIONS):
        listed = table.get(key, [])
        for entry in listed if isinstance(listed, list) else [listed]:
            each = {"pattern": entry} if isinstance(entry, str) else entry
            text = (
                f"{each['tool']}({each.get('match', each.get('pattern', '*'))})" if "tool" in each else each["pattern"]
            )
            yield DECISIONS[each["decision"] if key == "rules" else key], text


def _written_out(pattern: str) -> list[str]:
    """`a.{b,c}` and `a.@(b|c)` are `a.b` and `a.c`."""
    if not (found := _CHOICES.search(pattern)):
        return [pattern]
    patterns = []
    for choice in found[1].split(",") if found[1] else found[2].split("|"):
        patterns += _written_out(pattern[: found.start()] + choice + pattern[found.end() :])
        if len(patterns) > _MOST_CHOICES:
            raise ValueError(f"a pattern has over {_MOST_CHOICES} choices")
    return patterns


def vibe_rules(source: Source, anchors: Anchors) -> Iterator[Ranked]:
    """Lists under `[tools.NAME]`. To ask is its default for commands and edits, so that only turns its dialogs on."""
    is_an_agents = source.name.rpartition("/")[0].endswith("/agents")  # which of them is at work is not known
    for tool, table in (parse_toml(source).get("tools") or {}).items():
        lists: list[tuple[Decision, str]] = [("deny", "denylist"), ("ask", "sensitive_patterns")]
        for decision, key in [*lists, ("deny", "denylist_standalone")]:
            for pattern in as_list(table.get(key, [])):
                commands = command_globs(pattern, is_prefix=key != "denylist_standalone")
                # Its globs are on absolute paths, where `*` spans folders, or on any end of one.
                anywhere = pattern if pattern.startswith(("/", "~/")) else f"**/{re.sub(r'^[*]+/', '', pattern)}"
                paths = _paths(anywhere.replace("/*", "/**/*").replace("/**/**", "/**"), source, anchors)
                yield from _rules(decision, tool, pattern, commands, paths, source)
        permission = None if is_an_agents else table.get("permission")
        if permission == "never" or (permission == "ask" and kinds_of(tool) == ["read"]):
            for about in kinds_of(tool):
                text = f'{tool}: permission = "{permission}"'
                yield strictest_first(AgentRule("ask" if permission == "ask" else "deny", about, text, source.name))


def _paths(pattern: str, source: Source, anchors: Anchors) -> tuple[str, ...]:
    """One that starts with `**` also holds outside the project."""
    return (*path_globs(pattern, source, anchors), *([f"/{pattern}"] if pattern.startswith("**/") else []))


def _rules(
    decision: Decision, tool: str, pattern: str, commands: tuple[str, ...], paths: tuple[str, ...], source: Source
) -> Iterator[Ranked]:
    """`commands` and `paths` are the pattern as globs for either kind of tool."""
    if decision == "allow":
        return
    is_blanket = pattern in ("", "*", "**")
    kinds: list[About] = ["read"] if tool.lower() == "grep" and not is_blanket else kinds_of(tool)
    if "read" in kinds and not is_blanket:  # an edit shows the file
        kinds = [*kinds, "edit"]
    for about in kinds:
        globs = () if is_blanket else commands if about == "command" else paths
        text = tool if is_blanket else f"{tool}({pattern})"
        yield strictest_first(AgentRule(decision, about, text, source.name, tuple(dict.fromkeys(globs))))

"""Read each agent's own format for rules. Where a rule can be read in two ways, it is read in the stricter."""

import ast
import glob
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import regex

from herd_hooks.rules.agent_rules.model import About, AgentRule, AgentRules, Decision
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
from herd_hooks.rules.agent_rules.toml_formats import grok_rules, kimi_rules, vibe_rules
from herd_hooks.rules.files.problem import UnreadableError
from herd_hooks.rules.values import as_list

__all__ = ["Anchors", "Source", "read_rules"]

_RULE_IN_FLAG = re.compile(r"[^\s,()]+(?:\([^)]*\))?")
_HOOK_EVENTS = {"claude": "PreToolUse", "gemini": "BeforeTool"}
_OUR_HOOK = re.compile(r"herd[-_]hooks'? (?:-[SL] \S+ )?hook \w+")


def read_rules(format_name: str, sources: Sequence[Source], anchors: Anchors) -> AgentRules:
    """`sources` are in the order in which the agent loads them."""
    found: list[Ranked] = []
    unreadable, hooked = "", set[About]()
    for source in sources:
        try:
            found += _READERS[format_name](source, anchors)
            if format_name in _HOOK_EVENTS and not source.is_flag and not source.name.endswith(".toml"):
                hooked.update(_hooked_tools(parse_json(source), _HOOK_EVENTS[format_name]))
        except UnreadableError as error:
            unreadable = f"{source.name} cannot be read (line {error.problem.line}: {error.problem.message})"
        except (SyntaxError, ValueError, RecursionError, regex.error) as error:
            unreadable = f"{source.name} cannot be read ({str(error)[:100]})"
        except (AttributeError, LookupError, TypeError):
            unreadable = f"{source.name} has rules in an unknown form"
    # Among those of one rank, the last one decides.
    ranked = sorted(found, key=lambda each: each.rank)[::-1]
    return AgentRules(tuple(dict.fromkeys(each.rule for each in ranked)), unreadable, frozenset(hooked))


def _tool_rules(source: Source, anchors: Anchors, *, by_prefix: bool) -> Iterator[Ranked]:
    """`Tool(pattern)` under `permissions`, as Claude Code, Qwen Code and Copilot CLI have it."""
    lists: list[tuple[Decision, Iterable[str]]]
    if source.is_flag:
        lists = [("deny", _RULE_IN_FLAG.findall(source.content.decode()))]
    else:
        data = parse_json(source)
        permissions, tools = data.get("permissions") or {}, data.get("tools")
        lists = [("ask", as_list(permissions.get("ask") or [])), ("deny", as_list(permissions.get("deny") or []))]
        lists.append(("deny", as_list(tools.get("exclude") or []) if isinstance(tools, dict) else []))
    for decision, texts in lists:
        for found in filter(None, map(TOOL_RULE.fullmatch, texts)):
            pattern = "" if found["pattern"] in (None, "*") else found["pattern"]
            for about in kinds_of(found["tool"]):
                rule = AgentRule(decision, about, found[0].strip(), source.name)
                if pattern and about == "command":
                    rule = replace(rule, globs=command_globs(pattern, is_prefix=by_prefix))
                elif pattern:
                    rule = replace(rule, globs=path_globs(pattern, source, anchors))
                yield strictest_first(rule)
                if pattern and about == "read":  # an edit shows the file
                    yield strictest_first(replace(rule, about="edit"))


def _hooked_tools(settings: Any, event: str) -> Iterator[About]:
    """What the person's own hooks are run for. A matcher is taken for the names of tools that it spells out."""
    for group in (settings.get("hooks") or {}).get(event) or []:
        if not all(_OUR_HOOK.search(hook.get("command", "")) for hook in group.get("hooks") or []):
            for name in (group.get("matcher") or "*").replace(".*", "*").split("|"):
                yield from kinds_of(name.strip("^$() "))


def _codex_rules(source: Source, _: Anchors) -> Iterator[Ranked]:
    """`prefix_rule` calls in Starlark, which parses as Python, or an administrator's requirements.toml."""
    if source.name.endswith(".toml"):
        listed = parse_toml(source).get("rules", {}).get("prefix_rules", [])
        rules = [(each["decision"], [w.get("any_of") or w["token"] for w in each["pattern"]]) for each in listed]
    else:
        rules = list(_prefix_rule_calls(ast.parse(source.content.decode("utf-8-sig"))))
    for decision, pattern in rules:
        if decision != "allow":
            prefix = tuple(tuple(map(str, as_list(word))) for word in pattern)
            words = " ".join("|".join(word) for word in prefix) or "prefix_rule(...)"
            yield strictest_first(AgentRule(DECISIONS[decision], "command", words, source.name, prefix=prefix))


def _prefix_rule_calls(tree: ast.Module) -> Iterator[tuple[str, list[Any]]]:
    """Each decision and pattern. Nothing is run, so a pattern ends before its first word that is computed."""
    stores = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    assigned = ((node.targets[0], node.value) for node in tree.body if isinstance(node, ast.Assign))
    constants = {name.id: value for name, value in assigned if isinstance(name, ast.Name) and stores.count(name.id) < 2}

    def looked_up(node: ast.expr) -> ast.expr:
        return constants.get(node.id, node) if isinstance(node, ast.Name) else node

    def value_of(node: ast.expr) -> Any:
        try:
            return ast.literal_eval(looked_up(node))
        except ValueError:
            return None

    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id == "prefix_rule":
            given: dict[str | None, ast.expr] = dict(zip(("pattern", "decision"), call.args, strict=False))
            given |= {each.arg: each.value for each in call.keywords}
            words = [*map(value_of, getattr(looked_up(given["pattern"]), "elts", [])), None]
            decision = value_of(given["decision"]) or "prompt" if "decision" in given else "allow"
            yield decision, words[: words.index(None)]


def _gemini_rules(source: Source, anchors: Anchors) -> Iterator[Ranked]:
    """`[[rule]]` tables, of which the highest priority decides, and the older `tools.exclude` in its settings."""
    if not source.name.endswith(".toml"):
        yield from (Ranked(3000, each.rule) for each in _tool_rules(source, anchors, by_prefix=True))
        return
    is_admins = bool(re.match(r"/etc/|/Library/", source.name))
    for table in parse_toml(source).get("rule", []):
        decision, prefixes = DECISIONS[table["decision"]], as_list(table.get("commandPrefix", []))
        modes, is_shell = table.get("modes") or ["default"], prefixes or "commandRegex" in table
        is_partial = "default" not in modes or "subagent" in table or "toolAnnotations" in table
        is_elsewhere = "mcpName" in table or table.get("interactive") is False or set(modes) == {"plan"}
        if is_elsewhere or (is_partial and decision == "allow"):
            continue
        pattern = f'"command":"(?:{table["commandRegex"]})' if "commandRegex" in table else table.get("argsPattern", "")
        pattern = re.sub(r"\\x\{([0-9a-fA-F]{1,6})\}", lambda code: f"\\U{code[1]:0>8}", pattern)
        regex.compile(pattern)
        tools = as_list(table.get("toolName", "run_shell_command" if is_shell else "*"))
        text = ", ".join(prefixes) or table.get("commandRegex") or pattern or ", ".join(tools)
        globs = tuple(each for prefix in prefixes for each in command_globs(prefix, is_prefix=True, wildcards=""))
        rank = 1000 * is_admins + table.get("priority", 0) + (decision != "allow") / 2
        for about in dict.fromkeys(about for tool in tools for about in kinds_of(tool)):
            if about == "command" or not is_shell:
                yield Ranked(rank, AgentRule(decision, about, text, source.name, globs, arguments=pattern))


def _opencode_rules(source: Source, anchors: Anchors) -> Iterator[Ranked]:
    """The last rule that fits decides. One that asks about everything only turns its dialogs on."""
    data = {"agent": {source.name: _front_matter(source)}} if source.name.endswith(".md") else parse_json(source)
    agents = [each for key in ("agent", "agents", "mode") for each in (data.get(key) or {}).items()]
    for name, settings in [("", data), *agents]:
        for tool, pattern, action in _opencode_entries(settings):
            is_blanket = pattern in ("*", "**")
            # Which of its agents is at work is not known, so their rules only add to the others.
            if name and (is_blanket or action == "allow"):
                continue
            decision = "allow" if is_blanket and action == "ask" else DECISIONS[action]
            for about in kinds_of(tool):
                globs = command_globs(pattern, wildcards="*?") if about == "command" else _spanning(pattern, anchors)
                rule = AgentRule(decision, about, f"{tool}: {pattern}", source.name, () if is_blanket else globs)
                yield Ranked(bool(name), rule)


def _front_matter(source: Source) -> Any:
    """The rules at the head of an agent's Markdown file. Its other keys are often not valid YAML."""
    head = re.match(r"(?s)---\s*?\n(.*?\n)---", source.content.decode("utf-8-sig"))
    blocks = re.findall(r"(?m)^permissions?:.*\n(?:(?:[ \t#-].*|\r?)\n)*", head[1] if head else "")
    if not blocks:
        return {}
    import yaml

    try:
        return yaml.safe_load("".join(blocks))
    except yaml.YAMLError:
        raise ValueError("its permissions are not valid YAML") from None


def _opencode_entries(settings: Any) -> Iterator[tuple[str, str, str]]:
    """Each tool, pattern and action, in the form of version 1 and then of version 2."""
    permission = settings.get("permission") or {}
    for tool, rules in ({"*": permission} if isinstance(permission, str) else permission).items():
        for pattern, action in ({"*": rules} if isinstance(rules, str) else rules).items():
            yield tool, pattern, action
    for each in settings.get("permissions") or []:
        yield each["action"], each["resource"], each["effect"]


def _spanning(pattern: str, anchors: Anchors) -> tuple[str, ...]:
    """Globs for one of opencode's paths, whose `*` also spans folders."""
    pattern = re.sub(r"\A(?:~|\$HOME)(?=/|\Z)", lambda _: anchors.home, pattern).replace("[", "[[]")
    starts = [""] if pattern.startswith("/") else [f"{glob.escape(each).rstrip('/')}/" for each in anchors.folders]
    deep = "/".join(f"**/{part}" if part.startswith("*") else part for part in pattern.split("/"))
    return tuple(posixpath.normpath(start + deep) for start in starts)


_READERS: dict[str, Callable[[Source, Anchors], Iterator[Ranked]]] = {
    "claude": lambda source, anchors: _tool_rules(source, anchors, by_prefix=False),
    "qwen": lambda source, anchors: _tool_rules(source, anchors, by_prefix=True),
    "codex": _codex_rules,
    "gemini": _gemini_rules,
    "opencode": _opencode_rules,
    "grok": grok_rules,
    "kimi": kimi_rules,
    "vibe": vibe_rules,
}

"""What the readers of all formats share: their input, the names of tools, and patterns as globs."""

import glob
import posixpath
import re
import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from herd_hooks.rules.agent_rules.model import About, AgentRule, Decision
from herd_hooks.rules.files.document import parse_document

# The names of the tools in all agents, in lower case.
_TOOLS: dict[About, tuple[str, ...]] = {
    "command": ("bash", "shell", "run_shell_command", "shelltool"),
    "read": ("read", "readfile", "read_file", "read_many_files"),
    "edit": (
        *("edit", "editfile", "multiedit", "notebookedit", "write", "writefile", "write_file", "replace"),
        *("search_replace", "patch", "apply_patch"),
    ),
}
DECISIONS: dict[str, Decision] = {
    **dict.fromkeys(("deny", "forbidden"), "deny"),
    **dict.fromkeys(("ask", "ask_user", "prompt"), "ask"),
    "allow": "allow",
}
TOOL_RULE = re.compile(r"\s*(?P<tool>[^()\s]+)\s*(?:\((?P<pattern>.*)\))?\s*", re.DOTALL)


@dataclass(frozen=True)
class Source:
    """A file of rules, or the value of a flag that holds some."""

    name: str
    content: bytes
    is_flag: bool = False


@dataclass(frozen=True)
class Anchors:
    """Where relative patterns start."""

    home: str
    folders: tuple[str, ...]  # the agent's folder, and those above it in its checkout


class Ranked(NamedTuple):
    rank: float  # the highest decides
    rule: AgentRule


def parse_json(source: Source) -> Any:
    return parse_document(source.name, source.content).data if source.content.strip() else {}


def kinds_of(tool: str) -> list[About]:
    """What a tool's name, or a glob on it, is about."""
    return [about for about, names in _TOOLS.items() if any(fnmatchcase(name, tool.lower()) for name in names)]


def strictest_first(rule: AgentRule) -> Ranked:
    return Ranked(rule.decision == "deny", rule)


def command_globs(pattern: str, *, is_prefix: bool = False, wildcards: str = "*") -> tuple[str, ...]:
    """`git *` and `git:*` also stand for a bare `git`."""
    start = re.sub(r"[ :]\*\Z", "", pattern.strip())
    escaped = "".join(each if each in wildcards else glob.escape(each) for each in start)
    if start == pattern.strip() and not is_prefix:
        return (escaped,)
    return (escaped, f"{escaped} *", *([f"{escaped}:*"] if pattern.endswith(":*") else []))


def path_globs(pattern: str, source: Source, anchors: Anchors) -> tuple[str, ...]:
    """`//x` is absolute, `/x` starts at the project or beside the settings, and a bare name may lie at any depth."""
    starts, rest = list(anchors.folders), pattern
    if pattern.startswith(("//", "~/")):
        starts, rest = ["/" if pattern[0] == "/" else anchors.home], pattern[2:]
    elif pattern.startswith("/"):  # people also mean an absolute path by it
        starts += ["/", *([posixpath.dirname(source.name)] if source.name.startswith("/") else [])]
    elif "/" not in pattern.rstrip("/"):
        rest = f"**/{pattern}"
    return tuple(posixpath.normpath(f"{glob.escape(start).rstrip('/')}/{rest.lstrip('/')}") for start in starts)


def parse_toml(source: Source) -> dict[str, Any]:
    return tomllib.loads(source.content.decode("utf-8-sig"))

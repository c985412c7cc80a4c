"""The built-in allow list, made from the documents in rules/guard/. docs/development.md has their format."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

VERSION = 1
EXAMPLES = ("allowed", "refused")
_WORD = re.compile(r"<[a-z-]+>")
_DEBIAN_NAMES = {"fdfind": "fd"}


@dataclass(frozen=True, slots=True)
class Usage:
    """One entry: the arguments with which its commands are harmless."""

    commands: Sequence[str]
    flags: Sequence[str] = ()
    never: Sequence[str] = ()
    requires: Sequence[str] = ()
    bundles: bool = True
    flags_first: bool = False
    after_dashes: Literal["", "flags", "operands"] = ""
    without: str = ""
    operands: str = ".*"
    least: int = 0
    most: int | None = None
    shows: Literal["content", "names"] = "content"
    script: Literal["", "awk", "sed", "shell"] = ""
    runs: Literal["", "command", "input", "matches"] = ""
    skips: str = ""
    prefix: str = ""
    then: str = ".*"
    project_code: bool = False  # it runs the project's code, or loads a configuration that can name code
    git_hooks: bool = False
    writes: Literal["", "project", "operands"] = ""  # listed only under `Policy.allows_safe_writes`
    formats: str = ""  # the suffixes of the files that it rewrites, apart by spaces; `*` if it may be any

    @property
    def takes_anything(self) -> bool:
        """Whether no argument at all can make the command write or run something."""
        is_limited = self.never or self.requires or self.without or self.script or self.runs or self.most is not None
        return "-*" in self.flags and self.operands == ".*" and not is_limited


@dataclass(slots=True)
class _Node:
    usages: list[Usage] = field(default_factory=list)
    children: dict[str, "_Node"] = field(default_factory=dict)


class AllowList:
    """Keeps the documents without their examples. Nothing is indexed or compiled until a command is judged."""

    def __init__(self, documents: Iterable[Mapping[str, Any]]) -> None:
        self._sections: dict[str, list[dict[str, Any]]] = {
            name: [] for name in ("entries", "help", "variables", "locals", "folders", "expansions", "aliases")
        }
        self._flag_sets: dict[str, list[str]] = {}
        self._words: dict[str, str] = {}
        self._has_writes = False
        for document in documents:
            if document["version"] != VERSION:
                raise ValueError(f"the guard's list has version {document['version']}; reinstall herd-hooks")
            self._flag_sets |= document.get("flag_sets", {})
            self._words |= document.get("words", {})
            for name, entries in self._sections.items():
                entries += ({key: each[key] for key in each if key not in EXAMPLES} for each in document.get(name, ()))

    @cached_property
    def with_writes(self) -> "AllowList":
        """The same list, with the entries that write within the project."""
        wider = copy.copy(self)
        wider._has_writes = True
        vars(wider).pop("_root", None)
        return wider

    def usages_of(self, words: Sequence[str]) -> list[tuple[int, Usage]]:
        """The entries that the command starts with, each with the length of its name, longest first."""
        found: list[tuple[int, Usage]] = []
        nodes = [self._root]
        for length, word in enumerate(words, start=1):
            if not (nodes := [child for node in nodes for child in self._children(node, word)]):
                break
            found[:0] = [(length, usage) for node in nodes for usage in node.usages]
        return found

    def aliases_of(self, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """The command under each name that it has, if it has several."""
        for group in self._sections["aliases"]:
            names = [name.split() for name in group["names"]]
            length = max((len(name) for name in names if name == list(words[: len(name)])), default=0)
            if length and ("then" not in group or self._is_any_of(words[length : length + 1], group["then"])):
                yield from ((*name, *words[length:]) for name in names)

    def _is_any_of(self, words: Sequence[str], listed: Sequence[str]) -> bool:
        return any(re.fullmatch(self._words.get(each, re.escape(each)), word) for word in words for each in listed)

    def program(self, word: str) -> str:
        """`.venv/bin/python3.12` is `python`. A program in any other folder keeps its path, and so is not listed."""
        folder, _, name = word.rpartition("/")
        if folder and any(re.fullmatch(each["pattern"], folder) for each in self._sections["folders"]):
            word = name
        family = re.fullmatch(r"(python|pip)3[\d.]*", word)
        return family[1] if family else _DEBIAN_NAMES.get(word, word)

    def may_run_project_code(self, program: str) -> bool:
        """Whether any entry of the program does."""
        nodes = list(self._children(self._root, program))
        for node in nodes:
            nodes += node.children.values()
        return any(usage.project_code for node in nodes for usage in node.usages)

    def is_harmless_variable(self, assignment: str) -> bool:
        name, equals, value = assignment.partition("=")
        return bool(equals) and any(
            name in " ".join(each["names"]).split() and re.fullmatch(each["value"], value)
            for each in self._sections["variables"]
        )

    def is_local_variable(self, name: str) -> bool:
        """Whether a script may set it for its own use. One that `export` may set could change unseen."""
        is_exported = any(name in " ".join(each["names"]).split() for each in self._sections["variables"])
        return not is_exported and any(re.fullmatch(each["pattern"], name) for each in self._sections["locals"])

    def asks_for_help(self, words: Sequence[str]) -> bool:
        """Whether the command only prints its help or version. Unknown programs may ignore the flag."""
        if len(words) < 2:
            return False
        return any(
            words[-1] in each["last"].split()
            and self.program(words[0]) in " ".join(each["programs"]).split()
            and re.fullmatch(each.get("between", ""), " ".join(words[1:-1]))
            for each in self._sections["help"]
        )

    @cached_property
    def expansions(self) -> list[tuple[str, str]]:
        """The pattern of each expansion whose kind of value is known, and a value of that kind."""
        return [(each["pattern"], each["stands_for"]) for each in self._sections["expansions"]]

    def _children(self, node: _Node, word: str) -> Iterator[_Node]:
        if word in node.children and word not in self._words:
            yield node.children[word]
        for name in node.children.keys() & self._words.keys():
            if re.fullmatch(self._words[name], word):
                yield node.children[name]

    @cached_property
    def _root(self) -> _Node:
        root = _Node()
        for entry in self._sections["entries"]:
            if entry.get("writes") and not self._has_writes:
                continue
            filled: dict[str, Any] = {key: self._flags(entry.get(key, ())) for key in ("flags", "never", "requires")}
            filled["operands"] = _WORD.sub(lambda name: f"(?:{self._words[name[0]]})", entry.get("operands", ".*"))
            usage = Usage(**entry | filled)
            for command in usage.commands:
                node = root
                for word in command.split():
                    node = node.children.setdefault(word, _Node())
                node.usages.append(usage)
        return root

    def _flags(self, lines: Sequence[str]) -> list[str]:
        words = " ".join(lines).split()
        return [flag for word in words for flag in (self._flags(self._flag_sets[word]) if word[0] == "@" else [word])]

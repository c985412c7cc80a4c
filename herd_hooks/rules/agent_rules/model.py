"""One form for the rules of every agent, and which of them a command or a path meets."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

import orjson
import regex

Decision = Literal["deny", "ask", "allow"]
About = Literal["command", "read", "edit"]
Access = Literal["read", "edit"]

_WILDCARD = re.compile(r"[*?[]")
_FIXED_END = re.compile(r"[^*?\]]*\Z")
_SUFFIX = re.compile(r"(?<=[^/])\.\w{2,}\Z")
_SEARCH_TIME_LIMIT = 0.02


@dataclass(frozen=True, slots=True)
class AgentRule:
    """A rule about commands, or about the files that are read or edited. With no pattern, it is about all of them."""

    decision: Decision
    about: About
    text: str  # as the person would recognise it
    source: str  # its file or flag
    globs: tuple[str, ...] = ()  # on a whole command, or on an absolute path, where `**` spans folders
    prefix: tuple[tuple[str, ...], ...] = ()  # for each of a command's first words, what it may be
    arguments: str = ""  # a regex, searched in the tool call's arguments as Gemini CLI writes them
    is_absent: bool = False  # the folder or file that its globs start with does not exist
    is_negated: bool = False  # it is about all that its globs do not fit


@dataclass(frozen=True, slots=True)
class AgentRules:
    """The first rule that fits decides, so an `allow` is an exception to those after it, and nothing more."""

    rules: tuple[AgentRule, ...] = ()
    unreadable: str = ""  # a file whose rules are not known, and why
    hooked: frozenset[About] = frozenset()  # what the person's own hooks see first, and may ask about

    def for_command(self, words: Sequence[str], other_spellings: Sequence[Sequence[str]] = ()) -> AgentRule | None:
        """The rule that asks about or denies one simple command. An exception is tried only on `words`."""

        def fits(rule: AgentRule) -> bool:
            others = () if rule.decision == "allow" or rule.is_negated else other_spellings
            return any(_fits_command(rule, each) for each in (words, *others))

        return _restricting(rule for rule in self.rules if rule.about == "command" and fits(rule))

    def for_path(self, access: Access, path: str, *, is_tree: bool = False) -> AgentRule | None:
        """The rule that asks about or denies an absolute path or glob; with `is_tree`, also anything below it."""
        is_one_file = not is_tree and (access == "edit" or not _WILDCARD.search(path))
        rules = (rule for rule in self.rules if rule.about == access and (is_one_file or rule.decision != "allow"))
        return _restricting(rule for rule in rules if _fits_path(rule, path, is_tree))

    def for_rewrite(self, folder: str, suffixes: Sequence[str]) -> AgentRule | None:
        """The rule about editing that a formatter meets, which rewrites the files with these suffixes, or any."""
        rules = tuple(rule for rule in self.rules if not suffixes or _may_name(rule, suffixes))
        return AgentRules(rules).for_path("edit", folder, is_tree=True)


def _may_name(rule: AgentRule, suffixes: Sequence[str]) -> bool:
    """A name without a suffix may be a folder's."""
    named = [_SUFFIX.search(each) for each in rule.globs]
    return rule.is_negated or not named or any(each is None or each[0].lower() in suffixes for each in named)


def _restricting(fitting: Iterable[AgentRule]) -> AgentRule | None:
    first = next(iter(fitting), None)
    return first if first and first.decision != "allow" else None


def fixed_start(pattern: str) -> str:
    """The folders of a glob up to its first wildcard, or all of a plain path."""
    wildcard = _WILDCARD.search(pattern)
    return pattern[: wildcard.start()].rpartition("/")[0] if wildcard else pattern


def _fits_command(rule: AgentRule, words: Sequence[str]) -> bool:
    texts = dict.fromkeys([" ".join(words), shlex.join(words)])
    if rule.arguments:
        return any(_fits_arguments(rule, "command", text) for text in texts)
    if rule.globs:
        return any(fnmatchcase(text, pattern) for text in texts for pattern in rule.globs) != rule.is_negated
    return len(words) >= len(rule.prefix) and all(word in each for word, each in zip(words, rule.prefix, strict=False))


def _fits_path(rule: AgentRule, path: str, is_tree: bool) -> bool:
    parts = path.strip("/").split("/") if path.strip("/") else []
    if rule.arguments:  # the model may name the file from any folder above it
        names = [path, f"{path}/", *("/".join(parts[start:]) for start in range(1, len(parts)))]
        return any(_fits_arguments(rule, key, name) for key in ("file_path", "dir_path") for name in names)
    if rule.is_negated:
        fixed = fixed_start(path).strip("/").split("/")
        return not any(_overlaps(pattern.strip("/").split("/"), fixed, is_tree=False) for pattern in rule.globs)
    return not rule.globs or any(_overlaps(pattern.strip("/").split("/"), parts, is_tree) for pattern in rule.globs)


def _fits_arguments(rule: AgentRule, key: str, value: str) -> bool:
    """Newer versions put a NUL around each argument. A search that takes too long counts against the call."""
    pair = f'"{key}":{orjson.dumps(value.encode(errors="replace").decode()).decode()}'
    try:
        texts = (f"{{\0{pair}\0}}", f"{{{pair}}}")
        return any(regex.search(rule.arguments, text, timeout=_SEARCH_TIME_LIMIT) for text in texts)
    except TimeoutError:
        return rule.decision != "allow"


def _overlaps(pattern: Sequence[str], parts: Sequence[str], is_tree: bool) -> bool:
    """Whether a path may be one that the pattern names. As in .gitignore, a folder stands for all that it holds."""

    def past_stars(places: set[int]) -> set[int]:
        for at, name in enumerate(pattern):
            if at in places and name == "**":
                places.add(at + 1)
        return places

    places = past_stars({0})
    for part in parts:
        if len(pattern) in places or (part == "**" and places):
            return True
        stay = {at for at in places if pattern[at] == "**"}
        places = past_stars(stay | {at + 1 for at in places - stay if _may_be_same(pattern[at], part)})
    return len(pattern) in places or (is_tree and bool(places))


def _may_be_same(pattern: str, name: str) -> bool:
    """Either may be a glob. Case is ignored, as macOS does."""
    pattern, name = pattern.lower(), name.lower()
    if fnmatchcase(name, pattern):
        return True
    if not _WILDCARD.search(name) or (pattern.startswith(".") and not name.startswith(".")):
        return False  # a shell's glob passes over hidden files
    if not _WILDCARD.search(pattern):
        return fnmatchcase(pattern, name)
    starts = sorted((_WILDCARD.split(each)[0] for each in (pattern, name)), key=len)
    ends = sorted((_FIXED_END.findall(each)[0] for each in (pattern, name)), key=len)
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])

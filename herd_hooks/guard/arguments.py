"""Read a command's arguments as its program would, and refuse those that its entry does not list."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from herd_hooks.guard.allow_list import Usage
from herd_hooks.guard.verdict import quoted

_LOOKS_LIKE_FLAG = re.compile(r"--?[a-zA-Z]|--$")
# Any other value of a switch may be a file to write, as in `--coverage-text=README.md`.
_SETTING = re.compile(r"\d+%?|true|false|yes|no|on|off|always|never|auto")


class NotListedError(Exception):
    """Its text says which part of a command is not on the allow list."""


@dataclass
class Arguments:
    flags: list[tuple[str, str]] = field(default_factory=list)  # each with its value; bundles are taken apart
    operands: list[str] = field(default_factory=list)

    def has(self, *names: str) -> bool:
        return any(flag in names for flag, _ in self.flags)

    def values(self, *names: str) -> list[str]:
        return [value for flag, value in self.flags if flag in names]


def read_arguments(name: str, usage: Usage, words: Sequence[str]) -> Arguments:
    """Raises NotListedError. For a wrapper, the operands are the command that it runs, flags and all."""
    for word in words:
        if usage.without and re.search(usage.without, word):
            raise refusal(name, word)
    arguments, rest, flags_ended = Arguments(), deque(words), False
    while rest:
        word = rest.popleft()
        is_flag = word.startswith("-") and word != "-"
        if usage.runs in ("command", "input") and (word == "--" or not is_flag):
            arguments.operands = [*rest] if is_flag else [word, *rest]
            break
        if word == "--" and not flags_ended:
            flags_ended = usage.after_dashes != "flags"
        elif flags_ended or not is_flag:
            # Many programs hand what follows `--` to another, as flags.
            if is_flag and not (usage.takes_anything or usage.after_dashes == "operands"):
                raise refusal(name, word)
            arguments.operands.append(word)
        elif usage.flags_first and arguments.operands:
            raise refusal(name, f"{arguments.operands[-1]} {word}")
        else:
            arguments.flags += _read_flag(name, usage, word, rest)
    return arguments


def check_arguments(name: str, usage: Usage, arguments: Arguments) -> None:
    if usage.requires and not arguments.has(*usage.requires):
        raise NotListedError(f"{name} without {usage.requires[0]} is not on the allow list")
    if len(arguments.operands) < usage.least:
        raise NotListedError(f"{name} without an argument is not on the allow list")
    for index, operand in enumerate(arguments.operands):
        if index == usage.most or not re.fullmatch(usage.operands, operand, re.DOTALL):
            raise refusal(name, operand)


def refusal(name: str, word: str) -> NotListedError:
    return NotListedError(f"{name} with {quoted(word)} is not on the allow list")


def _read_flag(name: str, usage: Usage, word: str, rest: deque[str]) -> Iterator[tuple[str, str]]:
    for flag, attached in _split(word, usage):
        if _is_excluded(flag, usage):
            raise refusal(name, word)
        if accepted := _accepted_values(flag, usage):
            value = (rest.popleft() if rest else "") if attached is None else attached
            # A flag in a value's place would be taken as a flag by a program whose option has no value after all.
            if attached is None and _LOOKS_LIKE_FLAG.match(value) and flag not in ("-e", "--regexp"):
                raise refusal(name, f"{word} {value}")
            if "*" not in accepted and (".." in value or not _matches(value, accepted)):
                raise refusal(name, word if attached else f"{word} {value}")
            yield flag, value
        elif _is_switch(flag, attached, usage):
            yield flag, attached or ""
        else:
            raise refusal(name, word)


def _split(word: str, usage: Usage) -> Iterator[tuple[str, str | None]]:
    """The flags in one word, each with the value that is attached to it."""
    if word.startswith("--") or not usage.bundles:
        flag, equals, value = word.partition("=")
        yield flag, value if equals else None
        return
    for end, letter in enumerate(word[1:], start=2):
        if _accepted_values(f"-{letter}", usage):
            yield f"-{letter}", word[end:] or None
            return
        yield f"-{letter}", None


def _accepted_values(flag: str, usage: Usage) -> list[str]:
    options = (pattern.partition("=") for pattern in usage.flags if "=" in pattern and not pattern.endswith("=?"))
    return [value or "*" for pattern, _, value in options if _matches(flag, [pattern])]


def _is_switch(flag: str, attached: str | None, usage: Usage) -> bool:
    """Whether the flag is listed as one that takes no next word, and may have the value that is attached to it."""
    if "-*" in usage.flags or _matches(flag, [each[:-2] for each in usage.flags if each.endswith("=?")]):
        return True
    if flag in usage.requires or flag == "--help":
        return attached is None  # `--check=false` checks nothing
    is_listed = _matches(flag, [pattern for pattern in usage.flags if "=" not in pattern])
    return is_listed and (attached is None or bool(_SETTING.fullmatch(attached)))


def _is_excluded(flag: str, usage: Usage) -> bool:
    """Whether the flag is in `never`, in any spelling: abbreviated, in camel case, or with one dash for two."""
    if flag in usage.flags or f"{flag}=" in usage.flags:
        return False
    if len(flag) == 2:
        return _matches(flag, usage.never)
    name = _plain(flag)
    excluded = [_plain(each) for each in usage.never if not (usage.bundles and each[1] != "-")]
    return _matches(name, excluded) or any(each.startswith(name) for each in excluded)


def _plain(flag: str) -> str:
    return re.sub(r"[-_]|\..*", "", flag.lower())


def _matches(text: str, patterns: Sequence[str]) -> bool:
    # Most patterns are literal, and fnmatch would compile and keep a regex for each.
    return any(fnmatchcase(text, each) if "*" in each or "[" in each else text == each for each in patterns)

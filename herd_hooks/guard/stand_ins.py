"""Whether a command is harmless whatever its variables and substitutions turn out to be."""

import re
from collections.abc import Mapping

from herd_hooks.guard.allow_list import AllowList
from herd_hooks.guard.approval import Call, find_call
from herd_hooks.guard.arguments import NotListedError
from herd_hooks.guard.feeding import listed_by_pipeline, why_given_secrets
from herd_hooks.guard.paths import is_broad, may_be_in_secret_folder, normalise
from herd_hooks.guard.scanner import Command, scan
from herd_hooks.guard.unrolling import MARK, StandIn

_MAX_GLOBS = 32
_READS_PIPES = ("diff", "sort", "grep", "jq", "yq", "awk", "sed")
_SAFE_TEST = re.compile(r"(?:test|\[\[?) (?:! )?(?:-[a-hnrswxzL] \S+|\S+ (?:[!=]?=|-eq|-ne|-[lg][te]) \S+)(?: \]\]?)?")
_ONLY_STRINGS = re.compile(r"(?!-)(?:[^%⟨]|%%|%-?[\d.]*s)*")  # zsh evaluates what `%d` gets


def marks_in(command: Command) -> list[str]:
    return MARK.findall(" ".join([*command.words, *(target for _, target in command.redirects)]))


def given_names(command: Command, stand_ins: Mapping[str, StandIn], allow_list: AllowList) -> list[str]:
    """Globs that cover the file names that the command's marks stand for."""
    words = [*command.words, *(target for _, target in command.redirects)]
    marks = [(word, mark) for word in words for mark in MARK.findall(word)]
    return [word.replace(mark, glob) for word, mark in marks for glob in _names(stand_ins[mark], allow_list) or ()]


def why_not_given(
    call: Call, command: Command, stand_ins: Mapping[str, StandIn], allow_list: AllowList, folder: str
) -> str | None:
    """Why the words that the command's marks stand for may make it harmful."""
    inputs = [target for operator, target in command.redirects if operator != "<<<"]
    for word in [*command.words, *inputs]:
        for mark in MARK.findall(word):
            stand_in, is_argument = stand_ins[mark], word in call.words[1:]
            if is_argument and _takes_any_text(call, stand_in):
                continue
            if stand_in.is_pipe and word == mark and (word in inputs or _reads_pipe(call, word)):
                continue
            globs = _names(stand_in, allow_list) if MARK.findall(word) == [mark] else None
            if globs is None or len(globs) > _MAX_GLOBS or not (word in inputs or _takes_names(call, word, stand_in)):
                return "the command has a substitution or a variable whose value could make it harmful"
            paths = [normalise(word.replace(mark, glob), folder) for glob in globs]
            if any(is_broad(path.rpartition("/")[0] or path) or may_be_in_secret_folder(path) for path in paths):
                return f"{call.words[0]} could be given a file of secrets"
            if reason := why_given_secrets(call, paths, ""):
                return reason
    return None


def _takes_any_text(call: Call, stand_in: StandIn) -> bool:
    if call.name == "printf":
        return bool(_ONLY_STRINGS.fullmatch(call.words[1]))
    if call.name in ("test", "[", "[["):
        shape = " ".join(re.sub(r"\s|^$", "_", word) for word in call.words)
        return stand_in.is_quoted and bool(_SAFE_TEST.fullmatch(shape))
    return call.usage.takes_anything and call.usage.shows == "names"


def _reads_pipe(call: Call, word: str) -> bool:
    """A test runner would run what the pipe holds."""
    return word in call.arguments.operands and (call.usage.takes_anything or call.name in _READS_PIPES)


def _takes_names(call: Call, word: str, stand_in: StandIn) -> bool:
    """Whether file names may stand in this word's place."""
    if not call.name or call.usage.script == "shell" or word.startswith("-"):
        return False
    if call.name in ("cd", "pushd"):
        return word in call.words and bool(re.fullmatch(r"[\w*][^.]*", stand_in.glob))
    if word in call.arguments.operands and word in call.words:
        # Some programs write to their second operand.
        return stand_in.is_quoted or call.usage.most is None
    # An empty list would leave a flag to take the next word as its value.
    return not stand_in.is_list and word in (*call.words, *call.wrapper_values)


def _names(stand_in: StandIn, allow_list: AllowList) -> list[str] | None:
    """Globs that cover what it stands for, or None if that may be more than names of files."""
    if stand_in.glob:
        return [stand_in.glob]
    script = scan(stand_in.script)
    commands = script.commands
    if stand_in.is_pipe or script.branches or not commands or not all(each.upstream for each in commands[1:]):
        return None
    if "|&" in stand_in.script or any(pair != (">", "/dev/null") for each in commands for pair in each.redirects):
        return None
    try:
        return listed_by_pipeline([find_call(each.words, allow_list) for each in commands])
    except NotListedError:
        return None

"""Check one plain command against the allow list, through the wrappers that it starts with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from herd_hooks.guard.allow_list import AllowList, Usage
from herd_hooks.guard.arguments import Arguments, NotListedError, check_arguments, read_arguments, refusal
from herd_hooks.guard.scripts import only_prints
from herd_hooks.guard.verdict import quoted

UNKNOWN = "⟨"  # begins whatever stands for text that is known only when the command runs
FILE = "⟨file⟩"  # a name that xargs, find or fd puts into a command

_MAX_WRAPPERS = 10
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_INSTALLED = re.compile(r"(?:/(?:usr/(?:local/)?|opt/homebrew/)?bin|~/(?:\.cargo|go)/bin)/[^/]+")
_OWN_VERSION = re.compile(r"(?:python|pip|uv|node|npm|deno|go|ruby|php|make|cmake|gcc|clang) (?:-[vV]|(?:--)?version)")
_EXEC_FLAGS = {"find": ("-exec", "-execdir"), "fd": ("-x", "-X", "--exec", "--exec-batch")}


@dataclass(frozen=True)
class Call:
    """A command without its wrappers."""

    words: Sequence[str]
    name: str = ""
    usage: Usage = field(default_factory=lambda: Usage(()))
    arguments: Arguments = field(default_factory=Arguments)
    wrapper_values: Sequence[str] = ()  # such as the folder after `git -C`
    runs: Sequence["Call"] = ()  # what xargs, find or fd starts
    outer: Sequence[Sequence[str]] = ()  # the command as written, and after each wrapper
    programs: Sequence[str] = ()  # those among them that are given by a path, other than the system's
    project_code: bool = False  # by itself or through a wrapper


class _UnknownError(NotListedError):
    """No entry knows the command."""

    def __init__(self, words: Sequence[str]) -> None:
        self.first_words = list(words[:3])
        super().__init__(f"{quoted(' '.join(self.first_words))} is not on the allow list")


def find_call(words: Sequence[str], allow_list: AllowList, depth: int = 0) -> Call:
    """What the command comes down to, if all of it is listed. Raises NotListedError."""
    if depth > _MAX_WRAPPERS:
        raise NotListedError("the command has too many wrappers to check")
    bare = _without_variables(words, allow_list)
    named = [allow_list.program(bare[0]), *bare[1:]]
    if bare == ["export"]:
        call = Call(bare)
    elif allow_list.asks_for_help(bare):
        # `pytest --help` loads conftest.py.
        loads = allow_list.may_run_project_code(named[0]) and not _OWN_VERSION.fullmatch(" ".join(named))
        call = Call(bare[:1], project_code=loads)
    else:
        call = _listed_call(named, allow_list, depth)
    programs = [bare[0]] if "/" in bare[0] and not _INSTALLED.fullmatch(bare[0]) else []
    return replace(
        call,
        outer=[words, bare, named, *call.outer],
        programs=[*programs, *call.programs],
        project_code=call.project_code or bool(programs),
    )


def _listed_call(words: list[str], allow_list: AllowList, depth: int) -> Call:
    usages = allow_list.usages_of(words)
    errors: list[NotListedError] = []
    for length, usage in usages:
        try:
            return _call_by(usage, words[:length], words[length:], allow_list, depth)
        except NotListedError as error:
            # What a wrapper found wrong in its command says more than that another entry did not know the command.
            is_unknown = errors and isinstance(errors[0], _UnknownError) and errors[0].first_words == words[:3]
            is_closer = is_unknown and usage.runs == "command"
            errors.insert(0 if is_closer else len(errors), error)
    raise errors[0] if errors else _UnknownError(words)


def _without_variables(words: Sequence[str], allow_list: AllowList) -> list[str]:
    exports = len(words) > 1 and words[0] == "export"
    for index, word in enumerate(words[exports:], start=exports):
        if not _ASSIGNMENT.match(word) and not exports:
            if word == "export":
                break
            return list(words[index:])
        if not allow_list.is_harmless_variable(word):
            raise NotListedError(f"setting {quoted(word)} is not on the allow list")
    if not exports:
        raise _UnknownError(words)
    return ["export"]


def _call_by(usage: Usage, head: list[str], tail: list[str], allow_list: AllowList, depth: int) -> Call:
    name, commands = " ".join(head), list[list[str]]()
    if usage.runs == "matches":
        tail, commands = _split_exec(name, tail)
    arguments = read_arguments(name, usage, tail)
    if usage.runs == "command":
        check_arguments(name, usage, arguments)
        call = find_call(_wrapped(usage, head, tail, arguments.operands), allow_list, depth + 1)
        values = [*call.wrapper_values, *(value for _, value in arguments.flags if value)]
        return replace(call, wrapper_values=values, project_code=call.project_code or usage.project_code)
    if usage.runs == "input":
        commands, tail = [_with_input(arguments)], tail[: len(tail) - len(arguments.operands)]
    check_arguments(name, usage, arguments)
    if usage.script in ("awk", "sed"):
        _check_scripts(name, usage, arguments, tail)
    runs = [find_call(command, allow_list, depth + 1) for command in commands]
    for call in runs:
        if call.runs or call.usage.script == "shell":
            raise refusal(name, call.name)
    return Call([*head, *tail], name, usage, arguments, runs=runs, project_code=usage.project_code)


def _check_scripts(name: str, usage: Usage, arguments: Arguments, words: list[str]) -> None:
    scripts, operands = arguments.values("-e", "--expression", "--source"), arguments.operands
    # BSD's sed takes an operand that comes before `-e` as its script.
    if not scripts or words[len(words) - len(operands) :] != operands:
        scripts += operands[:1]
    if usage.script == "awk":  # a statement may go on in the next piece
        scripts = ["\n".join(scripts)]
    if not all(UNKNOWN not in script and only_prints(usage.script, script) for script in scripts):
        raise NotListedError(f"{name} with a script that may do more than print is not on the allow list")


def _wrapped(usage: Usage, head: list[str], tail: list[str], rest: list[str]) -> list[str]:
    if usage.skips and rest:
        if not re.fullmatch(usage.skips, rest[0]):
            raise refusal(" ".join(head), rest[0])
        rest = rest[1:]
    wrapped = [*usage.prefix.split(), *rest]
    if not rest or wrapped == head + tail or not re.fullmatch(usage.then, rest[0], re.DOTALL):
        raise _UnknownError(head + tail)
    return wrapped


def _with_input(arguments: Arguments) -> list[str]:
    """The command that xargs runs. Two names stand for many, as some programs write to their second."""
    words = arguments.operands or ["echo"]
    for placeholder in arguments.values("-I", "-J", "-i", "-i{}", "--replace"):
        words = [word.replace(placeholder or "{}", FILE) for word in words]
    return [*words, FILE, FILE]


def _split_exec(name: str, words: list[str]) -> tuple[list[str], list[list[str]]]:
    """The arguments of find or fd itself, and the commands that it runs on what it finds."""
    own: list[str] = []
    commands: list[list[str]] = []
    command: list[str] | None = None
    for word in words:
        if command is None and word in _EXEC_FLAGS[name]:
            commands.append(command := [])
            own += ["-print"] if name == "find" else []  # marks where the action stands among the tests
        elif command is None:
            own.append(word)
        elif word == ";" or (name == "find" and word == "+" and FILE in "".join(command[-1:])):
            command = None
        else:
            command.append(re.sub(r"\{(?:|/|//|\.|/\.)\}", FILE, word))
    return own, [[*command, FILE, FILE] for command in commands]

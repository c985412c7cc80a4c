"""Judge a shell command: deny a known harm, allow what is plain and listed, and ask about everything else."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from herd_hooks.guard.approval import Call, find_call
from herd_hooks.guard.arguments import NotListedError
from herd_hooks.guard.denial import denied_by_user, find_denial, find_denial_in_prose, matching_entry, quoted_scripts
from herd_hooks.guard.exposure import why_secrets_in_reach
from herd_hooks.guard.feeding import fed_names, why_not_fed
from herd_hooks.guard.files import folder_after
from herd_hooks.guard.reach import as_simple_command, why_outside_project, working_folder
from herd_hooks.guard.scanner import Command, Script, scan
from herd_hooks.guard.searches import why_reads_secret_file
from herd_hooks.guard.secrets import redact
from herd_hooks.guard.spellings import other_spellings
from herd_hooks.guard.stand_ins import given_names, marks_in, why_not_given
from herd_hooks.guard.syntax import (
    MAX_LENGTH,
    why_not_plain,
    why_not_whole,
    with_plain_message,
    with_stand_ins,
    without_keywords,
)
from herd_hooks.guard.unrolling import MARK, NotUnrolledError, Unrolled, unroll
from herd_hooks.guard.verdict import Judgement, Policy, SimpleCommand

_SEVERITY = ("allow", "ask", "deny")
_MAX_DEPTH = 5
_BUDGET = 40_000  # characters, counting a script each time that it is judged
_COST_OF_A_SCRIPT, _COST_OF_A_MARK = 100, 200
_MAX_FOLDERS = 16
_LONGEST_ENTRY = 60


def judge(command: str, policy: Policy) -> Judgement:
    """Any text gets a verdict, in bounded time. Nothing is run."""
    if denial := find_denial(command, policy):
        return Judgement("deny", redact(denial))
    is_exact = command.strip() in policy.exact
    review = _Review()
    try:
        reason = review.why_not_allowed(command, replace(policy, allow=("*",)) if is_exact else policy)
    except _DeniedError as error:
        return Judgement("deny", redact(str(error)))
    if reason is None:
        return review.approval("guard.allow_exact has it" if is_exact else "every command is on the allow list")
    if denial := find_denial_in_prose(command, policy):
        return Judgement("deny", redact(denial))
    return Judgement("ask", redact(reason))


def judge_readings(readings: Sequence[str], policy: Policy) -> Judgement:
    """The worst verdict over the ways to read one command that was wrapped on screen."""
    judgements = [judge(reading, policy) for reading in dict.fromkeys(readings)]
    nothing = Judgement("ask", "there is no command")
    worst = max(judgements, key=lambda judgement: _SEVERITY.index(judgement.verdict), default=nothing)
    if worst.verdict != "allow":
        return worst
    return replace(
        worst,
        runs_project_code=any(each.runs_project_code for each in judgements),
        runs_git_hooks=any(each.runs_git_hooks for each in judgements),
        own_list=min((each.own_list for each in judgements), key=("none", "some", "all").index),
    )


def simple_commands(command: str, policy: Policy) -> list[SimpleCommand]:
    """The commands that a line runs, also in loops, substitutions, `sh -c` and xargs.

    The list is whole for a line that the guard allows. For any other, it has what the words show as they stand.
    """
    review, widest = _Review(), replace(policy, allow=("*",), allows_safe_writes=True)
    try:
        is_whole = review.why_not_allowed(command, widest) is None
    except _DeniedError:
        is_whole = False
    if not is_whole:
        review.checked += _as_written(command[:MAX_LENGTH], widest)
    found = (as_simple_command(each.call, each.command, each.given, policy, each.folder) for each in review.checked)
    return list(dict.fromkeys(found))


@dataclass(frozen=True)
class _Checked:
    """A command in one of the folders where it may run."""

    call: Call
    command: Command
    given: Sequence[str]  # globs for the file names that it gets only when it runs
    folder: str
    is_users: bool

    def why_not_here(self, policy: Policy) -> str | None:
        """The reasons to ask that depend on where the project is and what it holds."""
        if self.is_users:
            return None
        outside = why_outside_project(self.call, self.given, policy, self.folder)
        return outside or why_reads_secret_file(self.call, self.given, policy, working_folder(self.call, self.folder))


def _as_written(text: str, policy: Policy, folder: str = "", depth: int = 0) -> Iterator[_Checked]:
    """The commands of a script that is not plain, such as one that redirects into a file."""
    for command in scan(text).commands:
        words = without_keywords(command.words) or [":"]
        try:
            call = find_call(words, policy.allow_list)
        except NotListedError:
            call = Call(words)
        yield from (_Checked(each, command, (), folder, is_users=True) for each in (call, *call.runs))
        if call.usage.script == "shell" and depth < _MAX_DEPTH:
            for script in call.arguments.operands[:1]:
                yield from _as_written(script, policy, folder, depth + 1)
        folder = folder_after(call.words, folder)


class _DeniedError(Exception):
    """A denied command that showed only once the variables were written out, or the folder was known."""


class _Review:
    """One command's way through its scripts: those given to a shell, and those in loops and substitutions."""

    def __init__(self) -> None:
        self.budget = _BUDGET
        self.checked: list[_Checked] = []

    def approval(self, reason: str) -> Judgement:
        # The commands of `sh -c` are there by themselves.
        counted = [each for each in self.checked if each.call.usage.script != "shell"]
        built_in = [each.call for each in counted if not each.is_users]
        own: Literal["none", "some", "all"] = "all"
        if built_in or not counted:
            own = "some" if len(built_in) < len(counted) else "none"
        runs_code = any(call.project_code for call in built_in)
        return Judgement("allow", reason, runs_code, any(call.usage.git_hooks for call in built_in), own)

    def why_not_allowed(self, text: str, policy: Policy, start: str = "", depth: int = 0) -> str | None:
        if reason := why_not_whole(text):
            return reason
        if MARK.search(text):
            return "the text does not parse as a command"
        written_out = with_plain_message(text) if policy.allows_safe_writes else text
        if scan(written_out).expands:
            written_out = with_stand_ins(written_out, policy.built_in.expansions)
        try:
            unrolled = unroll(written_out, policy.built_in.is_local_variable)
        except NotUnrolledError as error:
            return str(error)
        for script in dict.fromkeys([unrolled.text, *(each.script for each in unrolled.stand_ins.values())]):
            self.budget -= len(script)
            if script not in ("", text) and self.budget > 0 and (denial := find_denial(script, policy)):
                raise _DeniedError(denial)
        return self._why_not_commands(unrolled, policy, start, depth)

    def _why_not_commands(self, unrolled: Unrolled, policy: Policy, start: str, depth: int) -> str | None:
        self.budget -= len(unrolled.text) + _COST_OF_A_SCRIPT
        if depth > _MAX_DEPTH or self.budget <= 0:
            return "the command is nested too deeply to check"
        script = scan(unrolled.text)
        if reason := why_not_plain(unrolled.text, script):
            return reason
        folders = [start]
        calls: dict[Command, Call] = {}
        for command in script.commands:
            words = without_keywords(command.words)
            if not words:
                if command.words == ["fi"] and not command.redirects:
                    continue
                return "there is no command"
            is_users = matching_entry(words, policy.allowed_in(folders))
            try:
                call, unlisted = find_call(words, policy.allow_list), None
            except NotListedError as error:
                call, unlisted = Call(words), str(error)
            calls[command] = call
            fed = fed_names(call, _pipeline(command, script, calls, depth)) if call.runs else None
            for folder in folders:
                _check_user_denials(call, policy, folder)
                # No entry of guard.allow lifts these reasons, so they come before the advice to add one.
                reasons = (why_secrets_in_reach(each, command, folder) for each in (call, *call.runs))
                if reason := (
                    next(filter(None, reasons), None)
                    or self._why_not_marks(call, command, unrolled, policy, folder, depth)
                    or self._why_not_scripts(call, words, policy, folder, depth)
                ):
                    return reason
                if not is_users and (reason := why_not_fed(call, fed, folder)):
                    return reason
                given = given_names(command, unrolled.stand_ins, policy.built_in)
                checked = [_Checked(call, command, given, folder, bool(is_users))]
                checked += [_Checked(inner, command, fed or (), folder, bool(is_users)) for inner in call.runs]
                if reason := next(filter(None, (each.why_not_here(policy) for each in checked)), None):
                    return reason
                if words[0] != ":":  # what unrolling leaves of a loop or a group
                    self.checked += checked
            if unlisted and not is_users:
                return f"{unlisted}; {_how_to_allow(words, policy, folders)}"
            moved = [folder_after(call.words, folder) for folder in folders]
            # A `cd` in a branch or a wrapper may not hold for what follows.
            folders = list(dict.fromkeys(moved + folders)) if script.branches or call.words != words else moved
            if len(folders) > _MAX_FOLDERS:
                return "the folder is not known"
        return None

    def _why_not_marks(
        self, call: Call, command: Command, unrolled: Unrolled, policy: Policy, folder: str, depth: int
    ) -> str | None:
        marks = marks_in(command)
        if not unrolled.stand_ins.keys() >= set(marks):
            return "the text does not parse as a command"
        scripts = [unrolled.stand_ins[mark].script for mark in marks]
        self.budget -= sum(len(script) + _COST_OF_A_MARK for script in scripts)
        if marks and self.budget <= 0:
            return "the command is too long to check"
        for script in dict.fromkeys(scripts):
            if script and (reason := self._why_not_commands(replace(unrolled, text=script), policy, folder, depth + 1)):
                return reason
        return why_not_given(call, command, unrolled.stand_ins, policy.built_in, folder)

    def _why_not_scripts(self, call: Call, words: Sequence[str], policy: Policy, folder: str, depth: int) -> str | None:
        scripts = call.arguments.operands if call.usage.script == "shell" else []
        if matching_entry(words, policy.allowed_in([folder])):
            # Allowing `ssh host` does not allow a redirect or a secret in the script that it is given.
            policy, scripts = replace(policy, allow=("*",)), scripts if call.name else quoted_scripts(words)
        reasons = (self.why_not_allowed(script, policy, folder, depth + 1) for script in scripts)
        return next(filter(None, reasons), None)


def _check_user_denials(call: Call, policy: Policy, folder: str) -> None:
    """Apply `guard.deny` to each unwrapped form and spelling of the command, in a folder where it may run."""
    if not (policy.deny or policy.deny_in):
        return
    for each in (call, *call.runs):
        for words in (*(each.outer or [each.words]), *other_spellings(each, policy.built_in)):
            if denial := denied_by_user(words, policy, folder):
                raise _DeniedError(denial)


def _pipeline(command: Command, script: Script, calls: dict[Command, Call], depth: int) -> list[Call] | None:
    """The commands whose output reaches this one, first to last; None if its input may come from elsewhere."""
    sources = [command]
    while sources[0].upstream:
        sources.insert(0, sources[0].upstream)
    is_redirected = any("<" in operator for source in sources for operator, _ in source.redirects)
    if is_redirected or script.branches or (depth and not command.upstream):
        return None
    return [calls[source] for source in sources[:-1]]


def _how_to_allow(words: Sequence[str], policy: Policy, folders: Sequence[str]) -> str:
    is_local = policy.project and policy.are_within(folders, policy.project_roots)
    place = f"projects[{json.dumps(policy.project, ensure_ascii=False)}].guard.allow" if is_local else "guard.allow"
    entry = " ".join(re.sub(r"[*?[]", r"[\g<0>]", word) for word in words)
    if len(entry) > _LONGEST_ENTRY or len(entry.split()) != len(words):
        return f"to allow it, add its first words to {place} in settings.json"
    return f"to allow it, add {json.dumps(entry, ensure_ascii=False)} to {place} in settings.json"

"""Judge a shell command: deny a known harm, allow what is plain and listed, and ask about everything else."""

from collections.abc import Sequence

from herd_hooks.guard.approval import why_not_listed, why_secrets_in_reach
from herd_hooks.guard.denial import find_denial, find_denial_in_prose, matching_entry, quoted_scripts
from herd_hooks.guard.files import folder_after
from herd_hooks.guard.scanner import scan
from herd_hooks.guard.secrets import redact
from herd_hooks.guard.syntax import MAX_LENGTH, why_not_plain
from herd_hooks.guard.verdict import Judgement, Policy

_BUILT_IN = Policy()
_INNER = Policy(allow=("*",))
_SEVERITY = ("allow", "ask", "deny")


def judge(command: str, policy: Policy = _BUILT_IN) -> Judgement:
    """Any text gets a verdict, in bounded time. Nothing is run."""
    if denial := find_denial(command, policy.deny):
        return Judgement("deny", redact(denial))
    doubt = _why_not_allowed(command, policy)
    if doubt is None:
        return Judgement("allow", "every command is on the allow list")
    if denial := find_denial_in_prose(command, policy.deny):
        return Judgement("deny", redact(denial))
    return Judgement("ask", redact(doubt))


def judge_readings(readings: Sequence[str], policy: Policy = _BUILT_IN) -> Judgement:
    """The worst verdict over the ways to read one command that was wrapped on screen."""
    judgements = (judge(reading, policy) for reading in dict.fromkeys(readings))
    nothing = Judgement("ask", "there is no command")
    return max(judgements, key=lambda judgement: _SEVERITY.index(judgement.verdict), default=nothing)


def _why_not_allowed(text: str, policy: Policy, depth: int = 0) -> str | None:
    if depth > 3:
        return "the command is nested too deeply to check"
    script = scan(text[:MAX_LENGTH])
    if doubt := why_not_plain(text, script):
        return doubt
    folder = ""
    for command in script.commands:
        if not command.words:
            return "there is no command"
        if matching_entry(command.words, policy.allow):
            # Allowing `ssh host` does not allow a substitution, a redirect or a secret in the script that it is given.
            doubts = (_why_not_allowed(inner, _INNER, depth + 1) for inner in quoted_scripts(command.words))
            doubt = next(filter(None, doubts), None)
        else:
            doubt = why_not_listed(command.words)
        if doubt := doubt or why_secrets_in_reach(command, folder):
            return doubt
        folder = folder_after(command.words, folder)
    return None

"""Clean the text of a task, so that an agent gets it as it was written and nothing in it acts as a key."""

import re

from herd_hooks.errors import HerdError
from herd_hooks.rules.templates import without_controls
from herd_hooks.rules.values import MAX_TEXT_LENGTH

MAX_TASK_BYTES = 1_000_000  # before cleaning; colour codes can be most of a pasted log
TOO_LONG = f"the task has over {MAX_TEXT_LENGTH:,} characters; put it in a file, and name that"

_ESCAPE_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"  # colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # titles and hyperlinks
    r"|\x1b(?:[()*+][0-~]|[78=>])"  # character sets, as `tput sgr0` resets them, and saved cursors
)


def plain_text(text: str) -> str:
    """Drop escape sequences, control characters and blank lines at both ends. Tabs and indents stay."""
    lines = _ESCAPE_SEQUENCE.sub("", text.removeprefix("\ufeff")).splitlines()
    cleaned = "\n".join("\t".join(map(without_controls, line.split("\t"))) for line in lines).rstrip()
    first = len(cleaned) - len(cleaned.lstrip())
    return cleaned[cleaned.rfind("\n", 0, first) + 1 :]


def clean_task(text: str) -> str:
    """Return the task as it will be typed. One that is empty or too long is refused, never cut."""
    if len(text) > MAX_TASK_BYTES or len(text := plain_text(text)) > MAX_TEXT_LENGTH:
        raise HerdError(TOO_LONG)
    if not text:
        raise HerdError("the task is empty; add text")
    return text


def clean_check(command: str) -> str:
    """Return a check as `sh -c` gets it. An empty one, as an unset variable gives, would pass every task."""
    if not command.strip():
        raise HerdError("the check is empty; give a command, or --no-check")
    if len(command) > MAX_TEXT_LENGTH or "\0" in command:
        raise HerdError(f"a check may have {MAX_TEXT_LENGTH:,} characters and no NUL; put it in a script")
    return command.replace("\r\n", "\n").strip()

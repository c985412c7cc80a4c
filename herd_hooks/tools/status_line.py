"""Pass what an agent gives its status line on to our hook, and then to the person's own status line.

Their command stays whole within ours, so it works without herd-hooks and can be put back from the file alone.
"""

import re
import shlex

from herd_hooks.rules.files import splice
from herd_hooks.rules.files.document import Document
from herd_hooks.screen.hook_table import StatusLine

_OURS = re.compile(
    r"""input=\$\(cat\); case \$input in \S+ printf %s "\$input" \| .+? hook \S+ >/dev/null 2>&1 & ;; esac; """
    r"""(?:printf '%s\\n' "\$input" \| \(eval (?P<own>.+)\); code=\$\?; wait; exit \$code|wait)""",
    re.DOTALL,
)


def with_ours(document: Document, line: StatusLine, hook: str) -> Document:
    """`hook` is the command that calls us. A status line of a kind that we do not know is left alone."""
    entry = document.data.get(line.key) or {"type": "command", "command": ""}
    if not (isinstance(entry, dict) and entry.get("type") == "command" and isinstance(entry.get("command"), str)):
        return document
    if (own := _own_command(document, line)) is None:
        own = entry["command"]
        if " hook " in own and "herd" in own:  # the person has changed ours, or calls us in their own way
            return document
    word = shlex.quote(line.windows[0].partition(".")[0])
    command = f'input=$(cat); case $input in *{word}*) printf %s "$input" | {hook} >/dev/null 2>&1 & ;; esac; '
    if own:
        command += f"""printf '%s\\n' "$input" | (eval {shlex.quote(own)}); code=$?; wait; exit $code"""
    else:
        command += "wait"
    return splice.rewrite(document, {(): document.data | {line.key: entry | {"command": command}}})


def without_ours(document: Document, line: StatusLine) -> Document:
    if (own := _own_command(document, line)) is None:
        return document
    if own:
        return splice.rewrite(document, {(line.key,): document.data[line.key] | {"command": own}})
    return splice.rewrite(document, {(): {key: each for key, each in document.data.items() if key != line.key}})


def has_ours(document: Document, line: StatusLine) -> bool:
    return _own_command(document, line) is not None


def _own_command(document: Document, line: StatusLine) -> str | None:
    """The person's command within ours; empty if they have none, and None if the status line is not ours."""
    entry = document.data.get(line.key)
    found = _OURS.fullmatch(str(entry.get("command"))) if isinstance(entry, dict) else None
    try:
        words = shlex.split(found["own"] or "''") if found else []
    except ValueError:
        return None
    return words[0] if len(words) == 1 else None

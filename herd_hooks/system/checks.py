"""Run a task's check, and turn the end of its output into text that an agent and a person may be shown."""

import asyncio
from collections.abc import Collection
from functools import partial

from herd_hooks.engine.effects import RunCheck
from herd_hooks.engine.events import Checked
from herd_hooks.guard.secrets import redact
from herd_hooks.rules.task_text import plain_text
from herd_hooks.rules.values import format_duration
from herd_hooks.system.machine.address import environment_outside_tmux
from herd_hooks.system.machine.callers import SCRIPT_MARK
from herd_hooks.system.machine.child import run_tied

_KEPT_BYTES = 32_768  # far more than is shown, so that a secret is seen whole before the cut
_SHOWN_LINES, _SHOWN_CHARACTERS, _LONGEST_LINE = 40, 3_000, 400
_CANNOT_START = {126: "a command in it cannot be executed", 127: "a command in it was not found"}
_BAD_SYNTAX = 2


async def run_check(check: RunCheck, hidden: Collection[str]) -> Checked:
    """`hidden` names the variables that hold the daemon's own tokens: a check runs code that an agent wrote."""
    environment = {name: value for name, value in environment_outside_tmux().items() if name not in hidden}
    environment[SCRIPT_MARK] = "1"
    run = partial(run_tied, limit=check.limit, max_bytes=_KEPT_BYTES, cwd=check.folder, env=environment)
    try:
        ended = await run(["sh", "-c", check.command])
        is_malformed = ended.status == _BAD_SYNTAX and (await run(["sh", "-nc", check.command])).status
    except (OSError, ValueError) as error:
        return Checked(check.pane, check.token, "unstartable", str(error))
    output = await asyncio.to_thread(readable_end, ended.output, is_cut=len(ended.output) >= _KEPT_BYTES)
    if ended.status is None:
        return Checked(check.pane, check.token, "failed", f"stopped after {format_duration(check.limit)}", output)
    if is_malformed or ended.status in _CANNOT_START:
        reason = _CANNOT_START.get(ended.status, "sh cannot parse it")
        return Checked(check.pane, check.token, "unstartable", reason, output)
    if ended.status:
        reason = f"exit status {ended.status}" if ended.status > 0 else f"killed by signal {-ended.status}"
        return Checked(check.pane, check.token, "failed", reason, output)
    return Checked(check.pane, check.token, "passed")


def readable_end(output: bytes, *, is_cut: bool) -> str:
    text = output.decode(errors="replace")
    if is_cut:  # its first word may be the rest of a secret
        text = "".join(text.split(maxsplit=1)[1:]) or "(one endless word)"
    drawn_last = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))  # as of a progress bar
    lines = redact(plain_text("\n".join(drawn_last))).split("\n")[-_SHOWN_LINES:]
    half = _LONGEST_LINE // 2
    short = (line if len(line) <= _LONGEST_LINE else f"{line[:half]}…{line[-half:]}" for line in lines)
    return "\n".join(short)[-_SHOWN_CHARACTERS:]

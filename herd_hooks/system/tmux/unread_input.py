"""Take back what a program has not read, since the shell behind it would run that once the program has ended."""

import asyncio

from herd_hooks.engine.effects import Send
from herd_hooks.engine.events import Sent
from herd_hooks.rules.steps import LITERAL
from herd_hooks.system.machine.terminal import discard_input, read_terminal
from herd_hooks.system.machine.waiting import await_for

_TMUX_WRITES_WITHIN = 0.02  # it does so only after it has replied
_REFILLS_WITHIN = 0.01
_READS_WITHIN = 0.06
_AGENT_READS_WITHIN = 0.25
_LONG_TEXT, _READS_LONG_WITHIN = 1000, 1  # an agent reads it in parts, and draws in between
_MOST_REFILLS = 64
_TAKEN_BACK = "so it was taken back before a shell could"


async def take_back_unread(request: Send) -> Sent:
    """What became of keys that have just been sent. A message that was read in part cannot be sent again."""
    tty, is_message = request.facts.tty, all(key.startswith(LITERAL) for key in request.keys)
    is_for_agent = bool(request.facts.program.agent or request.facts.agent_option)
    size = sum(len(key[1:].encode(errors="replace")) for key in request.keys)
    patience = (_AGENT_READS_WITHIN if size < _LONG_TEXT else _READS_LONG_WITHIN) if is_for_agent else _READS_WITHIN
    await asyncio.sleep(_TMUX_WRITES_WITHIN)
    if await _is_read(tty, patience, is_long=size >= _LONG_TEXT):
        return Sent(request.pane, "sent")
    discarded = await _discard_all(tty)
    if is_for_agent and is_message and not discarded:  # it was read at the last moment
        return Sent(request.pane, "sent")
    if is_for_agent and is_message and discarded < size:
        return Sent(request.pane, "unknown", f"the agent did not read the end of the text, {_TAKEN_BACK}")
    return Sent(request.pane, "taken-back", f"the program did not read the text, {_TAKEN_BACK}")


async def _is_read(tty: str, patience: float, *, is_long: bool) -> bool:
    """A terminal holds only part of a long text, and tmux writes the rest as soon as there is room."""
    for _ in range(_MOST_REFILLS):
        if not await await_for(lambda: not read_terminal(tty).has_unread_input, patience):
            return False
        if is_long:
            await asyncio.sleep(_REFILLS_WITHIN)
        if not (is_long and read_terminal(tty).has_unread_input):
            return True
    return False


async def _discard_all(tty: str) -> int:
    count = 0
    for _ in range(_MOST_REFILLS):
        count += discard_input(tty)
        await asyncio.sleep(_REFILLS_WITHIN)
        if not read_terminal(tty).has_unread_input:
            break
    return count

"""The daemon's half of `doctor`: type a word into a scratch pane, and see it come back through the pane's FIFO."""

import asyncio
import secrets
import time

from herd_hooks.daemon.fifos import Fifos
from herd_hooks.engine.effects import Send, TakeCapture
from herd_hooks.engine.events import Captured
from herd_hooks.errors import HerdError
from herd_hooks.rules.steps import LITERAL
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.captures import capture_panes
from herd_hooks.system.tmux.keyboard import send
from herd_hooks.system.tmux.scratch import is_scratch, reply_to

_RETURNS_WITHIN = 5


async def probe(batches: Batches, fifos: Fifos, pane: str) -> int:
    """Returns the milliseconds that the word took."""
    programs, word = Programs(()), secrets.token_hex(6)
    received, has_returned = bytearray(), asyncio.Event()

    def listen(data: bytes) -> None:
        received.extend(data)
        if reply_to(word).encode() in received:
            has_returned.set()

    if pane not in fifos:
        raise HerdError("the scratch pane has no pipe; run `herd-hooks stop`, then `herd-hooks start`")
    (captured,) = await capture_panes(batches, programs, [TakeCapture(pane)])
    if not isinstance(captured, Captured) or not is_scratch(captured.facts.session):
        raise HerdError(f"{pane} is not a scratch pane; run `herd-hooks doctor`, which makes one")
    stop_listening, began = fifos.tap(pane, listen), time.monotonic()
    try:
        keys = Send(pane, word, (LITERAL + word, "Enter"), captured.facts, captured.capture.cursor)
        if (sent := await send(batches, programs, keys, lambda: None)).outcome != "sent":
            raise HerdError(f"the key was not sent: {sent.reason}; check for tmux hooks that act on new sessions")
        await asyncio.wait_for(has_returned.wait(), _RETURNS_WITHIN)
    except TimeoutError:
        raise HerdError("no reply came through the pipe; run `herd-hooks stop`, then `herd-hooks start`") from None
    finally:
        stop_listening()
    return round((time.monotonic() - began) * 1000)

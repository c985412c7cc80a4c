"""The daemon's half of `doctor`: type a word into a scratch pane, and see it come back through the pane's FIFO."""

import asyncio
import secrets
import time
from typing import Any

from herd_hooks.daemon.fifos import Fifos
from herd_hooks.engine.effects import Look, Send
from herd_hooks.engine.events import Looked
from herd_hooks.errors import HerdError
from herd_hooks.rules.steps import LITERAL
from herd_hooks.system.host.programs import Programs
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.keyboard import send
from herd_hooks.system.tmux.looks import look_at_panes
from herd_hooks.system.tmux.scratch import is_scratch, reply_to

_RETURNS_WITHIN = 5


async def probe(batches: Batches, fifos: Fifos, pane: str) -> dict[str, Any]:
    programs, word = Programs(()), secrets.token_hex(6)
    received, has_returned = bytearray(), asyncio.Event()

    def listen(data: bytes) -> None:
        received.extend(data)
        if reply_to(word).encode() in received:
            has_returned.set()

    if pane not in fifos:
        raise HerdError("the scratch pane has no pipe; run `herd-hooks stop`, then `herd-hooks start`")
    (looked,) = await look_at_panes(batches, programs, [Look(pane)])
    if not isinstance(looked, Looked) or not is_scratch(looked.facts.session):
        raise HerdError(f"{pane} is not a scratch pane; run `herd-hooks doctor`, which makes one")
    stop_listening, began = fifos.tap(pane, listen), time.monotonic()
    try:
        keys = Send(pane, word, (LITERAL + word, "Enter"), looked.facts, looked.capture.cursor)
        if (sent := await send(batches, programs, keys, lambda: None)).outcome != "sent":
            raise HerdError(f"the key was not sent: {sent.reason}; check for tmux hooks that act on new sessions")
        await asyncio.wait_for(has_returned.wait(), _RETURNS_WITHIN)
    except TimeoutError:
        raise HerdError("no reply came through the pipe; run `herd-hooks stop`, then `herd-hooks start`") from None
    finally:
        stop_listening()
    return {"milliseconds": round((time.monotonic() - began) * 1000)}

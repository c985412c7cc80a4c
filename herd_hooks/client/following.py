"""Follow the daemon's messages, or a pane's screen, from an event loop."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from socket import socket as Socket
from typing import Any

from herd_hooks.client import control
from herd_hooks.errors import HerdError
from herd_hooks.system.tmux.client import Tmux

RETRY_AFTER = 1.0
_FRAME = 0.1
_ANSWERS_WITHIN = 8
_LONGEST_LINE = 32 << 20


async def subscribe(socket: str, name: str, **arguments: object) -> AsyncGenerator[dict[str, Any]]:
    """The daemon's replies to one request. They end when it goes, or does not begin to answer."""
    # Not in a thread: a local connect does not wait, and a cancelled thread would leave its socket open.
    connection = Socket(fileno=control.connect(socket).detach())
    reader, writer = await asyncio.open_unix_connection(sock=connection, limit=_LONGEST_LINE)
    try:
        writer.write(control.encode_request(name, **arguments))
        async with asyncio.timeout(_ANSWERS_WITHIN):
            line = await reader.readline()
        while line:
            yield control.decode_reply(line)
            line = await reader.readline()
    except (OSError, ValueError):
        return
    finally:
        writer.transport.abort()


async def screens(tmux: Tmux, pane: str) -> AsyncGenerator[str]:
    """The pane's screen with its colours, each time that it changes. Raises HerdError once the pane is gone."""
    printed, last = asyncio.Event(), None
    listening = asyncio.create_task(_listen(tmux.socket, pane, printed))
    try:
        while True:
            printed.clear()
            screen = await asyncio.to_thread(tmux.run, "capture-pane", "-ept", pane)
            if screen != last:
                yield (last := screen)
            await asyncio.sleep(_FRAME)
            await printed.wait()
    finally:
        listening.cancel()


async def _listen(socket: str, pane: str, printed: asyncio.Event) -> None:
    """Without a daemon or a pipe nothing tells when the pane prints, so each new attempt counts as output."""
    while True:
        with suppress(HerdError):
            async with aclosing(subscribe(socket, "record", pane=pane)) as messages:
                async for _ in messages:
                    printed.set()
        await asyncio.sleep(RETRY_AFTER)
        printed.set()

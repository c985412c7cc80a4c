"""Follow a request's replies from an event loop: the status, a pane's screen or the log, of any host."""

import asyncio
import textwrap
import threading
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from socket import socket as Socket
from typing import TYPE_CHECKING, Any, cast

from herd_hooks.client import control, requests
from herd_hooks.client.local import do_locally
from herd_hooks.client.requests import Reply, Request, Stream
from herd_hooks.errors import HerdError
from herd_hooks.log.entries import in_parts
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.text.naming import split_address

if TYPE_CHECKING:
    from herd_hooks.client import replies

RETRY_AFTER = 1.0
_FRAME = 0.1
_ANSWERS_WITHIN = 8
_ENTRIES_PER_REPLY = 50
_NARROWEST_VIEW = 40


def follow(socket: str, request: Request[Reply]) -> AsyncGenerator[Reply]:
    """The replies to any request. They end when the daemon goes, or does not begin to answer."""
    host, plain = request.split_host()
    if request.needs_daemon or host:
        return cast(AsyncGenerator[Reply], subscribe(socket, request.name, **request.arguments()))
    return LOCAL_STREAMS[type(plain)](socket, plain) if isinstance(plain, Stream) else _one_reply(socket, plain)


async def subscribe(socket: str, name: str, **arguments: object) -> AsyncGenerator[dict[str, Any]]:
    """The daemon's lines. Nothing is read ahead, so the daemon sees when their consumer falls behind."""
    loop, unfinished = asyncio.get_running_loop(), bytearray()
    # Not in a thread: a local connect does not wait, and a cancelled thread would leave its socket open.
    with Socket(fileno=control.connect(socket).detach()) as connection, suppress(OSError, ValueError):
        connection.setblocking(False)
        async with asyncio.timeout(_ANSWERS_WITHIN):
            await loop.sock_sendall(connection, control.encode_request(name, **arguments))
            data = await loop.sock_recv(connection, 1 << 16)
        while data:
            *ends, rest = data.split(b"\n")
            for end in ends:
                reply = control.decode_reply(bytes(unfinished + end))
                unfinished.clear()
                if reply != control.RELAYED:
                    yield reply
            unfinished += rest
            await asyncio.sleep(0)  # a socket that is never empty would not let the loop turn
            data = await loop.sock_recv(connection, 1 << 16)


async def watch_herd(socket: str) -> AsyncGenerator["replies.Change | HerdError"]:
    """The changes on all hosts, across restarts of the daemon. While it is down, the reason comes every second."""
    while True:
        reason = HerdError("the daemon has ended; `herd-hooks start` starts it")
        try:
            async with aclosing(follow(socket, requests.Watch(all=True))) as changes:
                async for change in changes:
                    yield change
        except HerdError as error:
            reason = error
        yield reason
        await asyncio.sleep(RETRY_AFTER)


async def screens(socket: str, address: str) -> AsyncGenerator[str]:
    """Each new screen of a pane, or the reason why its host is away. Raises HerdError once a local pane has gone."""
    host = split_address(address)[0]
    while True:
        reason = f"the link to {host} has closed"
        try:
            async with aclosing(follow(socket, requests.Screen(address))) as shown:
                async for each in shown:
                    yield each["screen"]
        except HerdError as error:
            if not host:
                raise
            reason = str(error)
        yield textwrap.fill(f"No screen: {reason}", _NARROWEST_VIEW)
        await asyncio.sleep(RETRY_AFTER)


async def _one_reply(socket: str, request: Request[Reply]) -> AsyncGenerator[Reply]:
    yield await in_own_thread(lambda: do_locally(socket, request))


async def _own_screens(socket: str, asked: requests.Screen) -> AsyncGenerator["replies.Screen"]:
    tmux, printed, last = Tmux(socket), asyncio.Event(), None
    listening = asyncio.create_task(_listen(socket, asked.pane, printed))
    try:
        while True:
            printed.clear()
            screen = await asyncio.to_thread(tmux.run, "capture-pane", "-ept", asked.pane)
            if screen != last:
                yield {"screen": (last := screen)}
            await asyncio.sleep(_FRAME)
            await printed.wait()
    finally:
        listening.cancel()


async def _listen(socket: str, pane: str, printed: asyncio.Event) -> None:
    """Set the event when the pane prints. Without a daemon or a pipe that is not known, so each new try counts."""
    while True:
        with suppress(HerdError):
            async with aclosing(follow(socket, requests.Record(pane))) as outputs:
                async for _ in outputs:
                    printed.set()
        await asyncio.sleep(RETRY_AFTER)
        printed.set()


async def _own_log(socket: str, asked: requests.Log) -> AsyncGenerator["replies.Entries"]:
    from herd_hooks.client.log_query import LogQuery
    from herd_hooks.store.log_reader import LogReader

    stop, wanted = threading.Event(), await in_own_thread(lambda: LogQuery(**asked.query).as_filter(socket))
    reader = LogReader(state_dir(socket), wanted)
    entries, batches = await in_own_thread(lambda: reader.last(asked.count)), reader.follow(stop)
    try:
        for reply in _in_parts(entries):
            yield reply
        yield {"entries": []}
        while asked.follow:
            for reply in _in_parts(await in_own_thread(lambda: next(batches, []))):
                yield reply
    finally:
        stop.set()


def _in_parts(entries: list[dict[str, Any]]) -> list["replies.Entries"]:
    return [{"entries": part} for part in in_parts(entries, _ENTRIES_PER_REPLY)]


LOCAL_STREAMS: dict[type[Request[Any]], Callable[[str, Any], AsyncGenerator[Any]]] = {
    requests.Screen: _own_screens,
    requests.Log: _own_log,
}

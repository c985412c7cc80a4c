"""The remote end of a link: join standard input and output to this server, for any number of requests at once."""

import asyncio
import os
import signal
import socket as sockets
import sys
import threading
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

import orjson

from herd_hooks import __version__
from herd_hooks.client import control, following, requests
from herd_hooks.errors import HerdError
from herd_hooks.system.remote import wire
from herd_hooks.system.remote.wire import Message
from herd_hooks.system.tmux.client import NoServerError, Tmux

_LONGEST_LINE = 32 << 20


def run_bridge(socket: str) -> None:
    """Until either side goes. A write to a frozen link blocks, so the alarm, which each ping puts off, ends it then."""
    signal.alarm(round(2 * wire.GIVE_UP_AFTER))
    with suppress(BrokenPipeError, ConnectionResetError):
        asyncio.run(_Bridge(socket).run())
    os._exit(0)  # a thread still waits for input, and holds the lock that an orderly exit needs


def _write(message: Message) -> None:
    if len(line := wire.frame(message)) > wire.MAX_MESSAGE_BYTES and "id" in message:
        raise HerdError(f"the reply is over {wire.MAX_MESSAGE_BYTES // 10**6} MB; ask for less, or ask on that host")
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()


def _replies_to(socket: str, asked: Message) -> AsyncGenerator[Any]:
    name = asked["request"]
    if (row := requests.TABLE.get(name)) is None or row.reach is requests.Reach.HERE:
        raise HerdError(f"its herd-hooks does not know the request {name!r:.40}; upgrade it")
    if "/" in (asked.get("pane") or ""):
        raise HerdError("a host is reached only by its own link")
    asked |= {"host": None}  # nothing goes on to a third host
    if row.needs_daemon:
        return following.subscribe(socket, asked.pop("request"), **asked)
    from herd_hooks.client.validation import read_request  # late, as it brings in pydantic

    request = read_request(asked)
    wire.refuse_if_late(asked)
    return following.follow(socket, request)


class _Bridge:
    def __init__(self, socket: str) -> None:
        self._socket = socket
        self._requests: dict[int, asyncio.Task[None]] = {}

    async def run(self) -> None:
        about = {"link": wire.VERSION, "version": __version__, "socket": self._socket}
        try:
            connection = sockets.socket(fileno=control.connect(self._socket).detach())
            feed, self._daemon = await asyncio.open_unix_connection(sock=connection, limit=_LONGEST_LINE)
            self._daemon.write(control.encode_request(requests.Link.name))
            about |= control.decode_reply(await asyncio.wait_for(feed.readline(), 10))
        except (HerdError, OSError, ValueError) as error:
            _write({"greeting": about | {"trouble": self._explain(error)}})
            return
        _write({"greeting": about | {"wall": time.time()}})
        threading.Thread(target=self._read_input, args=[asyncio.get_running_loop()], daemon=True).start()
        while (line := await feed.readline()).endswith(b"\n"):
            _write(orjson.loads(line))

    def _explain(self, error: Exception) -> str:
        if not isinstance(error, HerdError):
            return "its daemon does not answer; run `herd-hooks doctor` there"
        if not isinstance(error, control.NotRunningError):
            return f"there, {error}"
        try:
            Tmux(self._socket).server()
        except NoServerError:
            return "no-tmux"
        except HerdError as tmux_error:
            return f"there, {tmux_error}"
        return "no-daemon"

    def _read_input(self, loop: asyncio.AbstractEventLoop) -> None:
        """In a thread, since sshd may give one socket for both directions, and writing needs it to block."""
        with suppress(OSError, ValueError, RuntimeError):
            while (line := sys.stdin.buffer.readline(wire.MAX_MESSAGE_BYTES)).endswith(b"\n"):
                if not isinstance(message := orjson.loads(line), dict):
                    break
                if "ping" in message:
                    signal.alarm(round(2 * wire.GIVE_UP_AFTER))
                    loop.call_soon_threadsafe(self._daemon.write, line)
                elif isinstance(message.get("id"), int):
                    loop.call_soon_threadsafe(self._take, message)
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(self._daemon.close)

    def _take(self, message: Message) -> None:
        number = message.pop("id")
        if not message.get("cancel"):
            self._requests[number] = task = asyncio.ensure_future(self._serve(number, message))
            task.add_done_callback(lambda _: self._requests.pop(number, None))
        elif running := self._requests.get(number):
            running.cancel()

    async def _serve(self, number: int, asked: Message) -> None:
        try:
            async with aclosing(_replies_to(self._socket, asked)) as replies:
                async for reply in replies:
                    _write({"id": number, "reply": reply})
        except HerdError as error:
            _write({"id": number, "reply": control.encode_error(error)})
        except Exception as error:
            _write({"id": number, "reply": {"error": f"the request failed with {error!r}; check its herd-hooks"}})
        _write({"id": number})

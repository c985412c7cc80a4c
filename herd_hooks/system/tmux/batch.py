"""Run a batch of tmux commands without blocking the event loop.

Starting a client is most of a batch's cost. So while batches follow each other closely, one client runs them all.
"""

import asyncio
import contextlib
import os
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache

from herd_hooks.system.machine.lock import is_alive
from herd_hooks.system.machine.processes import HAS_PROC
from herd_hooks.system.tmux.client import (
    MARK,
    TIME_LIMIT,
    NoServerError,
    OtherServerError,
    Server,
    Tmux,
    TmuxError,
    command,
    quote,
)
from herd_hooks.system.tmux.client_process import ClientProcess

_SAY_END = ("display-message", "-p", f"{MARK}#{{pid}}")
_SAY_END_SCRIPT = command(*_SAY_END)
_READ_SCRIPT = ("source-file", "-")
_SPARE_WAITS = 0.05
_KEPT_WAITS = 0.6  # not long, because a server whose last session has closed waits for every client
_RIDER_WAITS = 0.1
_MOST_KEPT = 3
_quote_query = lru_cache(1024)(quote)  # the same long formats come with every capture

Script = str | Callable[[], Awaitable[str]]


class Batches:
    """`keeps_clients` is for an event loop that goes on running, since a timer ends them."""

    def __init__(self, tmux: Tmux, server: Server, *, keeps_clients: bool = False) -> None:
        self.tmux, self.server = tmux, server
        self._end = f"{MARK}{server.pid}\n".encode()
        # A client sends its whole environment to the server, one message for each variable.
        self._environment = {
            name: value for name, value in tmux.environment.items() if name.startswith(("LD_", "DYLD_"))
        }
        self._unreaped: list[int] = []
        self._can_keep = keeps_clients and HAS_PROC and server.version >= (3, 3)  # 3.2's queries need argv
        self._keep_until = 0.0
        self._riders: list[str] = []
        self._waiting: dict[ClientProcess, asyncio.TimerHandle] = {}

    async def run(self, script: Script, *, strict: bool = False, limit: float = TIME_LIMIT) -> str:
        """The output of the commands that worked. With `strict`, any failure raises.

        A callable is called while tmux is starting, so its work costs no time.
        """
        return (await self._call(_READ_SCRIPT, script, strict, limit)).decode(errors="replace")

    async def query(self, lines: Sequence[Sequence[str]]) -> str:
        """For commands that only read, and that run all day. A line holds their words, with `;` between commands."""
        return (await self.query_bytes(lines)).decode(errors="backslashreplace")

    async def query_bytes(self, lines: Sequence[Sequence[str]], *, takes_riders: bool = False) -> bytes:
        """With `takes_riders`, the output may begin with whatever the user's hooks print for those."""
        if self.server.version < (3, 3):
            # 3.2 leaks a little for each command in a script; 3.3 does for each in argv.
            # In argv one closed pane fails all the rest, so the script is still needed then.
            with contextlib.suppress(TmuxError):
                return await self._call([*(word for line in lines for word in (*line, ";")), *_SAY_END])
        riders = self._take_riders() if takes_riders else []
        return await self._call(_READ_SCRIPT, "\n".join([*riders, *map(_as_script, lines)]))

    async def run_along(self, script: str) -> None:
        """Run commands that print nothing as riders of the next capture if batches are frequent, or else alone."""
        self._riders.append(script)
        if self._waiting:
            await asyncio.sleep(_RIDER_WAITS)
        if riders := self._take_riders():
            await self.run("\n".join(riders))

    def _take_riders(self) -> list[str]:
        riders, self._riders = self._riders, []
        return riders

    def expect_script(self) -> None:
        """Have a client ready for a script that is about to come: the one that runs now, or else a spare."""
        self._keep_until = time.monotonic() + _KEPT_WAITS
        if not self._can_keep and not self._waiting and is_alive(self.server.pid):
            with contextlib.suppress(TmuxError):
                self._let_wait(self._start(_READ_SCRIPT, strict=False), _SPARE_WAITS)

    def _let_wait(self, client: ClientProcess, seconds: float) -> None:
        self._waiting[client] = asyncio.get_running_loop().call_later(seconds, self._dismiss, client)

    def _dismiss(self, client: ClientProcess) -> None:
        del self._waiting[client]
        client.close()

    def _take_waiting(self) -> ClientProcess | None:
        while self._waiting:
            client, timer = self._waiting.popitem()
            timer.cancel()
            if client.is_waiting:
                return client
            self._close(client)
        return None

    def _close(self, client: ClientProcess) -> None:
        if client.scripts and "/proc/" in client.complaint():  # as where tmux is confined
            self._can_keep = False
        client.close()

    def _start(self, arguments: Sequence[str], *, strict: bool) -> ClientProcess:
        self.reap()
        environment = self.tmux.environment if strict else self._environment
        client = ClientProcess([*self.tmux.argv, *arguments], environment, end=None if strict else self._end)
        self._unreaped.append(client.pid)
        return client

    async def _call(
        self,
        arguments: Sequence[str],
        script: Script | None = None,
        strict: bool = False,
        limit: float = TIME_LIMIT,
    ) -> bytes:
        if not is_alive(self.server.pid):  # a new server on the same socket reuses pane ids
            raise NoServerError("the tmux server has ended")
        is_plain, now = arguments is _READ_SCRIPT and not strict, time.monotonic()
        keep, self._keep_until = is_plain and self._can_keep and now < self._keep_until, now + _KEPT_WAITS
        client = (self._take_waiting() if is_plain else None) or self._start(arguments, strict=strict)
        try:
            text = await script() if callable(script) else script
            stdin = b"" if text is None else f"{text}\n{_SAY_END_SCRIPT}\n".encode(errors="surrogateescape")
            output = await client.run(stdin, limit, keep=keep)
            is_whole = output.endswith(self._end)
            complaint = client.complaint() if (strict or not is_whole) and not client.has_missed_script else ""
        except BaseException:
            client.close()
            raise
        if is_whole and client.is_waiting and len(self._waiting) < _MOST_KEPT:
            self._let_wait(client, _KEPT_WAITS)
        else:
            self._close(client)
        if client.has_missed_script:  # from its start, so that a callable checks again
            return await self._call(arguments, script, strict, limit)
        if not complaint and not is_whole and MARK.encode() in output[-32:]:
            raise OtherServerError("another tmux server has taken over the socket")
        if complaint or not is_whole:
            raise self.tmux.error(complaint[:4096] or output.decode(errors="replace"))
        return output[: -len(self._end)]

    def reap(self) -> None:
        self._unreaped = [pid for pid in self._unreaped if not os.waitpid(pid, os.WNOHANG)[0]]


def _as_script(words: Sequence[str]) -> str:
    return " ".join(word if word == ";" else _quote_query(word) for word in words)

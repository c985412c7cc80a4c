"""Run a batch of tmux commands without blocking the event loop.

asyncio's own subprocesses cost a thread and about a millisecond each, which is a fifth of a whole answer.
"""

import asyncio
import contextlib
import os
import signal
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache

from herd_hooks.system.machine.lock import is_alive
from herd_hooks.system.machine.reads import read_up_to
from herd_hooks.system.tmux.client import (
    MARK,
    TIME_LIMIT,
    NoServerError,
    OtherServerError,
    Server,
    Tmux,
    TmuxError,
    quote,
)

_SAY_END = ("display-message", "-p", f"{MARK}#{{pid}}")
_READ_SCRIPT = ("source-file", "-")
_SPARE_WAITS = 0.05
_quote_query = lru_cache(1024)(quote)  # the same long formats come with every capture

Script = str | Callable[[], Awaitable[str]]


class Batches:
    def __init__(self, tmux: Tmux, server: Server) -> None:
        self.tmux, self.server = tmux, server
        self._end = f"{MARK}{server.pid}\n".encode()
        # A client sends its whole environment to the server, one message for each variable.
        self._environment = {
            name: value for name, value in tmux.environment.items() if name.startswith(("LD_", "DYLD_"))
        }
        self._unreaped: list[int] = []
        self._spare: _Client | None = None

    async def run(self, script: Script, *, strict: bool = False, limit: float = TIME_LIMIT) -> str:
        """The output of the commands that worked. With `strict`, any failure raises.

        A callable is called while tmux is starting, so its work costs no time.
        """
        return (await self._call(_READ_SCRIPT, script, strict, limit)).decode(errors="replace")

    async def query(self, lines: Sequence[Sequence[str]]) -> str:
        """For commands that only read, and that run all day. A line holds their words, with `;` between commands."""
        return (await self.query_bytes(lines)).decode(errors="backslashreplace")

    async def query_bytes(self, lines: Sequence[Sequence[str]]) -> bytes:
        if self.server.version < (3, 3):
            # 3.2 leaks a little for each command in a script; 3.3 does for each in argv.
            # In argv one closed pane fails all the rest, so the script is still needed then.
            with contextlib.suppress(TmuxError):
                return await self._call([*(word for line in lines for word in (*line, ";")), *_SAY_END])
        return await self._call(_READ_SCRIPT, "\n".join(map(_as_script, lines)))

    def start_spare(self) -> None:
        """Starting a client is most of a batch's time, so do it now for a script that is about to come."""
        if self._spare is None and is_alive(self.server.pid):
            with contextlib.suppress(TmuxError):
                self._spare = self._start(_READ_SCRIPT, strict=False)
                asyncio.get_running_loop().call_later(_SPARE_WAITS, self._dismiss, self._spare)

    def _dismiss(self, spare: "_Client") -> None:
        if spare is self._spare:
            self._spare = None
            spare.output.set_result(b"")  # so it is not killed, but ends with an empty script
            spare.close()

    def _start(self, arguments: Sequence[str], *, strict: bool) -> "_Client":
        environment = self.tmux.environment if strict else self._environment
        client = _Client([*self.tmux.argv, *arguments], environment, end=None if strict else self._end)
        self._unreaped.append(client.pid)
        return client

    async def _call(
        self,
        arguments: Sequence[str],
        script: Script | None = None,
        strict: bool = False,
        limit: float = TIME_LIMIT,
    ) -> bytes:
        self.reap()
        if not is_alive(self.server.pid):  # a new server on the same socket reuses pane ids
            raise NoServerError("the tmux server has ended")
        if self._spare and arguments is _READ_SCRIPT and not strict:
            client, self._spare = self._spare, None
        else:
            client = self._start(arguments, strict=strict)
        try:
            text = await script() if callable(script) else script
            stdin = "" if text is None else f"{text}\n{_as_script(_SAY_END)}\n"
            client.start(stdin.encode(errors="surrogateescape"), limit)
            output = await client.output
            complaint = client.complaint() if strict or not output.endswith(self._end) else ""
        finally:
            client.close()
        if not complaint and not output.endswith(self._end) and MARK.encode() in output[-32:]:
            raise OtherServerError("another tmux server has taken over the socket")
        if complaint or not output.endswith(self._end):
            raise self.tmux.error(complaint or output.decode(errors="replace"))
        return output[: -len(self._end)]

    def reap(self) -> None:
        self._unreaped = [pid for pid in self._unreaped if not os.waitpid(pid, os.WNOHANG)[0]]


def _as_script(words: Sequence[str]) -> str:
    return " ".join(word if word == ";" else _quote_query(word) for word in words)


class _Client:
    def __init__(self, argv: list[str], environment: dict[str, str], *, end: bytes | None) -> None:
        self._loop = asyncio.get_running_loop()
        self.output: asyncio.Future[bytes] = self._loop.create_future()
        self._end = end  # seeing it saves waiting for the client to exit
        self._received = b""
        self._timer: asyncio.TimerHandle | None = None
        descriptors: list[int] = []
        try:
            for _ in range(3):
                descriptors += os.pipe()
            theirs = (descriptors[0], descriptors[3], descriptors[5])
            actions = [(os.POSIX_SPAWN_DUP2, descriptor, number) for number, descriptor in enumerate(theirs)]
            self.pid = os.posix_spawn(argv[0], argv, environment, file_actions=actions)
        except OSError as error:
            for descriptor in descriptors:
                os.close(descriptor)
            raise TmuxError(f"cannot run tmux: {error.strerror}; check PATH and `ulimit -n`") from None
        for descriptor in theirs:
            os.close(descriptor)
        self._stdin: int | None = descriptors[1]
        self._stdout, self._stderr = descriptors[2], descriptors[4]

    def start(self, script: bytes, limit: float) -> None:
        if self._stdin is not None:
            os.set_blocking(self._stdin, False)
            self._write(self._stdin, script, is_waiting=False)
        self._loop.add_reader(self._stdout, self._read)
        self._timer = self._loop.call_later(limit, self._give_up)

    def _write(self, stdin: int, script: bytes, is_waiting: bool) -> None:
        try:
            script = script[os.write(stdin, script) :]
        except BlockingIOError:
            pass
        except OSError:
            script = b""
        if script:
            self._loop.add_writer(stdin, self._write, stdin, script, True)
            return
        if is_waiting:
            self._loop.remove_writer(stdin)
        os.close(stdin)
        self._stdin = None

    def _read(self) -> None:
        data = read_up_to(self._stdout, 1 << 16)
        self._received += data
        if (not data or (self._end and self._received.endswith(self._end))) and not self.output.done():
            self.output.set_result(self._received)

    def _give_up(self) -> None:
        if not self.output.done():
            self.output.set_exception(TmuxError("tmux did not answer in time; check that its server is not stopped"))

    def complaint(self) -> str:
        os.set_blocking(self._stderr, False)
        try:
            return os.read(self._stderr, 4096).decode(errors="replace")
        except BlockingIOError:
            return ""

    def close(self) -> None:
        if not self.output.done() or self.output.cancelled() or self.output.exception():
            # Before its input closes, or it would run half a script.
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
        if self._timer:
            self._timer.cancel()
        if self._stdin is not None:
            self._loop.remove_writer(self._stdin)
            os.close(self._stdin)
        self._loop.remove_reader(self._stdout)
        os.close(self._stdout)
        os.close(self._stderr)

"""One stream to one host: the ssh process, the greeting, and messages in both directions."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE
from typing import cast

import orjson

from herd_hooks import __version__
from herd_hooks.rules.settings import HostSettings
from herd_hooks.system.remote import wire
from herd_hooks.system.remote.ssh import LinkError, explain_exit, link_argv, link_environment
from herd_hooks.system.remote.wire import Message
from herd_hooks.text.printable import printable, shorten

GREETS_WITHIN = 20
_MOST_UNSENT = 8 << 20
_KEPT_COMPLAINTS = 4000
_SHARE = 0.1  # of the time, at most, goes to one host
_FREE_SECONDS = 0.05  # of work before that applies, so that an ordinary host never waits
_BYTES_PER_SECOND = 2e8  # what reading costs, roughly
_TROUBLES = {
    "no-tmux": "no tmux server runs there on {socket}; start tmux there, or name its socket with `hosts add --socket`",
    "no-daemon": "no daemon runs there for {socket}; run `herd-hooks start` there",
}


class MalformedError(LinkError):
    def __init__(self, what: str) -> None:
        super().__init__(f"it sent {shorten(printable(what), 120)}, which was refused; check its herd-hooks")


class _Streams(asyncio.subprocess.SubprocessStreamProtocol):
    """Keeps only the end of what comes on stderr, and stops reading a flood of it."""

    complaints = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._errors = cast(asyncio.ReadTransport, cast(asyncio.SubprocessTransport, transport).get_pipe_transport(2))

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        if fd != 2:
            super().pipe_data_received(fd, data)
            return
        self.complaints = (self.complaints + cast(bytes, data))[-_KEPT_COMPLAINTS:]
        if len(self.complaints) == _KEPT_COMPLAINTS:
            self._errors.pause_reading()
            asyncio.get_running_loop().call_later(0.05, self._errors.resume_reading)


class Channel:
    def __init__(self, streams: _Streams) -> None:
        self.greeting: Message = {}
        self._reader, self._writer = (
            cast(asyncio.StreamReader, streams.stdout),
            cast(asyncio.StreamWriter, streams.stdin),
        )
        self._clock = asyncio.get_running_loop().time
        self._paid_until = 0.0
        self._busy_since = self._clock()

    def send(self, message: Message) -> None:
        """Never waits. A host that has stopped reading loses its link."""
        if self._writer.transport.get_write_buffer_size() > _MOST_UNSENT:
            self._writer.transport.abort()
        elif not self._writer.is_closing():
            self._writer.write(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE))

    async def receive(self) -> Message | None:
        """The next message, or None at the end. The time until the next call counts as work for this host."""
        while line := await self._read_line():
            try:
                if (message := wire.unframe(line)) is not None:
                    return message
            except ValueError:
                if self.greeting:
                    raise MalformedError("a malformed message") from None
        return None

    async def _read_line(self) -> bytes:
        """A host that has had its share waits, and the full pipe then slows it down."""
        now = self._clock()
        self._paid_until = max(self._paid_until, now) + (now - self._busy_since) / _SHARE
        await asyncio.sleep(max(0, self._paid_until - now - _FREE_SECONDS / _SHARE))
        try:
            line = await self._reader.readline()
        except ValueError:
            raise MalformedError(f"a message of over {wire.MAX_MESSAGE_BYTES // 10**6} MB") from None
        self._busy_since = self._clock() - len(line) / _BYTES_PER_SECOND - 2e-5
        return line if line.endswith(b"\n") else b""


@asynccontextmanager
async def open_channel(host: HostSettings) -> AsyncIterator[Channel]:
    """Gives the channel once the host's daemon has greeted. Raises LinkError, with the fix."""
    loop, argv = asyncio.get_running_loop(), link_argv(host)
    try:
        transport, streams = await loop.subprocess_exec(
            lambda: _Streams(wire.MAX_MESSAGE_BYTES, loop),
            *argv,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=link_environment(),
            cwd="/",
            start_new_session=True,  # without a terminal, nothing can prompt
        )
    except OSError as error:
        raise LinkError(f"cannot run {argv[0]} ({error.strerror}); install OpenSSH's client") from None
    process = asyncio.subprocess.Process(transport, streams, loop)
    try:
        channel = Channel(streams)
        try:
            async with asyncio.timeout(GREETS_WITHIN):
                if (first := await channel.receive()) is None:
                    raise explain_exit(host, await process.wait(), streams.complaints.decode(errors="replace"))
        except TimeoutError:
            fix = "check that the host is awake, and that its login scripts wait for nothing"
            raise LinkError(f"it did not greet within {GREETS_WITHIN} s; {fix}") from None
        channel.greeting = _check_greeting(first)
        yield channel
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        transport.close()
        await process.wait()


def _check_greeting(message: Message) -> Message:
    if not isinstance(greeting := message.get("greeting"), dict) or not isinstance(greeting.get("link"), int):
        raise MalformedError("something other than a greeting")
    said = {key: shorten(printable(str(greeting.get(key) or "")), 200) for key in ("version", "socket", "trouble")}
    if greeting["link"] != wire.VERSION:
        where = "there" if greeting["link"] < wire.VERSION else "here"
        raise LinkError(f"its herd-hooks {said['version']} cannot link to {__version__}; upgrade the one {where}")
    if said["trouble"]:
        raise LinkError(_TROUBLES.get(said["trouble"], "{trouble}").format_map(said))
    if not isinstance(greeting.get("wall"), float) or not 0 < greeting["wall"] < 1e10:
        raise MalformedError("a greeting without its time")
    return said | {"wall": greeting["wall"]} | {key: str(greeting.get(key)) for key in ("daemon", "server")}

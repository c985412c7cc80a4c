"""Run a program from the event loop, without a shell and with bounded output."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

# A watcher in the child's group reads our end of a pipe, and kills the group when that closes, however we end.
_TIED = """exec 3<&0 </dev/null 2>&1
( (trap '' HUP INT TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec "$@" 3<&-"""
_READ_EVERY = 0.005  # so a flood costs the event loop little
_DRAINS_WITHIN = 1  # a process that has left the group may hold the pipe open for good


@dataclass(frozen=True)
class Ended:
    status: int | None  # None if its time was up
    output: bytes  # the end of both streams


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: bytes
    stderr: bytes
    overflowed: bool


class _Collector(asyncio.SubprocessProtocol):
    def __init__(self, max_bytes: int, keeps_background: bool) -> None:
        self.max_bytes, self._keeps_background = max_bytes, keeps_background
        self.stdout = bytearray()
        self.stderr = bytearray()
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._group = cast(asyncio.SubprocessTransport, transport).get_pid()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.stderr = (self.stderr + data)[-self.max_bytes :]
        elif len(self.stdout) <= self.max_bytes:
            self.stdout += data
        if len(self.stdout) > self.max_bytes:
            self.kill_group()

    def process_exited(self) -> None:
        if not self._keeps_background:  # its children would hold the pipes open
            self.kill_group()
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()

    def kill_group(self) -> None:
        if not self.exited.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)


class _TailCollector(_Collector):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._pipe = cast(asyncio.ReadTransport, cast(asyncio.SubprocessTransport, transport).get_pipe_transport(1))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.stdout = (self.stdout + data)[-self.max_bytes :]
        self._pipe.pause_reading()
        asyncio.get_running_loop().call_later(_READ_EVERY, self._pipe.resume_reading)


async def run_tied(argv: Sequence[str], *, limit: float, max_bytes: int, **options: Any) -> Ended:
    """Run a program whose process group outlives neither its end, nor `limit` seconds, nor this process.

    It may print any amount. Raises OSError if it cannot start.
    """
    transport, collector = await asyncio.get_running_loop().subprocess_exec(
        lambda: _TailCollector(max_bytes, keeps_background=False),
        *("sh", "-c", _TIED, "sh", *argv),
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        **options,
    )
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(collector.exited.wait(), limit)
        status = transport.get_returncode()
        collector.kill_group()
        with suppress(TimeoutError):
            await asyncio.wait_for(collector.drained.wait(), _DRAINS_WITHIN)
    finally:
        collector.kill_group()
        try:
            await collector.exited.wait()
        finally:
            transport.close()
    return Ended(status, bytes(collector.stdout))


async def run_child(
    argv: Sequence[str], *, stdin: bytes = b"", max_bytes: int = 65_536, keeps_background: bool = False, **options: Any
) -> Finished:
    """Raises OSError if it cannot start. Cancelling, as `asyncio.timeout` does, kills its whole process group.

    So does its end, unless `keeps_background`. `options` are those of `subprocess.Popen`.
    """
    transport, collector = await asyncio.get_running_loop().subprocess_exec(
        lambda: _Collector(max_bytes, keeps_background), *argv, start_new_session=True, **options
    )
    try:
        pipe = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
        pipe.write(stdin)
        pipe.close()
        await collector.exited.wait()
        try:
            await asyncio.wait_for(collector.drained.wait(), 0.1 if keeps_background else None)
        except TimeoutError:
            errors = cast(asyncio.ReadTransport, transport.get_pipe_transport(2))
            errors.pause_reading()
            await asyncio.to_thread(_leave_to_cat, errors.get_extra_info("pipe").fileno())
    finally:
        collector.kill_group()
        try:
            await collector.exited.wait()
        finally:
            transport.close()
    status = cast(int, transport.get_returncode())
    return Finished(status, bytes(collector.stdout), bytes(collector.stderr), len(collector.stdout) > max_bytes)


def _leave_to_cat(pipe: int) -> None:
    """What stays in the background would be killed by its next write to a pipe without a reader."""
    os.set_blocking(pipe, True)
    subprocess.run(["sh", "-c", "exec 3<&0; cat <&3 >/dev/null 2>&1 &"], stdin=pipe, start_new_session=True)

"""Run a program without a shell, with bounded output, and leave nothing of it behind."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: bytes
    stderr: bytes
    overflowed: bool


class _Collector(asyncio.SubprocessProtocol):
    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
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
        # Its background children would hold the pipes open.
        self.kill_group()
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()

    def kill_group(self) -> None:
        if not self.exited.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)


async def run_child(
    argv: Sequence[str], *, stdin: bytes = b"", max_bytes: int = 65_536, env: Mapping[str, str] | None = None
) -> Finished:
    """Raises OSError if it cannot start. Cancelling, as `asyncio.timeout` does, kills its whole process group."""
    transport, collector = await asyncio.get_running_loop().subprocess_exec(
        lambda: _Collector(max_bytes), *argv, start_new_session=True, env=env
    )
    try:
        pipe = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
        pipe.write(stdin)
        pipe.close()
        await collector.drained.wait()
    finally:
        collector.kill_group()
        try:
            await collector.exited.wait()
        finally:
            transport.close()
    status = cast(int, transport.get_returncode())
    return Finished(status, bytes(collector.stdout), bytes(collector.stderr), len(collector.stdout) > max_bytes)

"""One tmux client process, which runs a script and can be kept to run the next.

A script for a kept client ends in `source-file /proc/OUR_PID/fd/N`. The client opens that pipe and waits for the next
script. It is an ordinary client that never attaches. An empty script ends it, and so does our own death.
"""

import asyncio
import contextlib
import fcntl
import os
import signal
import sys
import termios

from herd_hooks.system.machine.reads import read_up_to
from herd_hooks.system.tmux.client import TmuxError

_MOST_SCRIPTS = 40  # each is nested in the last, and newer versions of tmux refuse a depth of 50


class ClientProcess:
    """asyncio's own subprocesses cost a thread and about a millisecond each, which is a fifth of a whole answer."""

    def __init__(self, argv: list[str], environment: dict[str, str], *, end: bytes | None) -> None:
        self._loop = asyncio.get_running_loop()
        self._end = end  # seeing it saves waiting for the client to exit
        self.scripts = 0  # how many it has answered
        self.has_missed_script = False  # it ended before it read any of the last one
        self._is_busy = self._has_ended = self._is_closed = False
        self._unsent = b""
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
        self._writer: int | None = descriptors[1]  # of the pipe for the next script
        self._reader: int | None = None  # of that pipe too, which the client opens by its name
        self._stdout, self._stderr = descriptors[2], descriptors[4]
        self._received = b""
        self._output: asyncio.Future[bytes] = self._loop.create_future()
        os.set_blocking(self._stderr, False)
        self._loop.add_reader(self._stdout, self._read)

    @property
    def is_waiting(self) -> bool:
        """Whether it is ready for a script."""
        return self._writer is not None and not self._is_busy and not self._has_ended

    async def run(self, script: bytes, limit: float, *, keep: bool) -> bytes:
        """Run a script and return its output. With `keep`, the client then waits for another if it can."""
        writer, reader = self._writer, self._reader
        assert writer is not None
        self._writer = self._reader = None
        if keep and self.scripts < _MOST_SCRIPTS:
            with contextlib.suppress(OSError):
                self._reader, self._writer = os.pipe()
                script += b"source-file /proc/%d/fd/%d\n" % (os.getpid(), self._reader)
        if self.scripts:
            self.complaint()  # that was about the last script
        self._is_busy, self._unsent = True, script
        timer = self._loop.call_later(limit, self._give_up)
        try:
            os.set_blocking(writer, False)
            self._write(writer)
            output = await self._output
            if reader is not None and not output and not self._unsent:
                self.has_missed_script = _holds(reader, len(script))
            self._is_busy, self.scripts = False, self.scripts + 1
            if not self._has_ended:
                self._received, self._output = b"", self._loop.create_future()
            return output
        finally:
            timer.cancel()
            if self._is_busy:  # before its input closes, or it would run half a script
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self.pid, signal.SIGKILL)
            if self._unsent:
                self._loop.remove_writer(writer)
                os.close(writer)
            if reader is not None:
                os.close(reader)

    def complaint(self) -> str:
        try:
            return read_up_to(self._stderr, 1 << 16).decode(errors="replace")
        except BlockingIOError:
            return ""

    def close(self) -> None:
        """Give a client that waits an empty script.

        A pipe that it was told to open stays until it has ended. Else the number could pass to a pane's FIFO, whose
        text tmux would then run.
        """
        if self._writer is not None:
            os.close(self._writer)
        self._writer, self._is_closed = None, True
        if self._reader is None or self._has_ended:
            self._loop.remove_reader(self._stdout)
            for descriptor in (self._reader, self._stdout, self._stderr):
                if descriptor is not None:
                    os.close(descriptor)

    def _write(self, writer: int, is_watched: bool = False) -> None:
        try:
            self._unsent = self._unsent[os.write(writer, self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent = b""
        if self._unsent:
            self._loop.add_writer(writer, self._write, writer, True)
            return
        if is_watched:
            self._loop.remove_writer(writer)
        os.close(writer)

    def _read(self) -> None:
        data = read_up_to(self._stdout, 1 << 16)
        self._received += data
        if not data:
            self._loop.remove_reader(self._stdout)
            self._has_ended = True
            if self._is_closed:
                self.close()
        if (not data or (self._end and self._received.endswith(self._end))) and not self._output.done():
            self._output.set_result(self._received)

    def _give_up(self) -> None:
        if not self._output.done():
            self._output.set_exception(TmuxError("tmux did not answer in time; check that its server is not stopped"))


def _holds(pipe: int, size: int) -> bool:
    """Whether just so many bytes are unread."""
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder) == size

"""A pane in a private tmux on which a recording is drawn, so that it is read exactly as a live pane would be."""

import asyncio
import contextlib
import os
import re
import select
import tty
from collections.abc import Iterator
from pathlib import Path

from herd_hooks.engine.effects import TakeCapture
from herd_hooks.engine.events import Captured
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.machine.waiting import wait_for
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.captures import capture_panes
from herd_hooks.system.tmux.client import TIME_LIMIT, Tmux, TmuxError
from herd_hooks.tools.private_tmux import private_tmux, start_server
from herd_hooks.tools.recording.asciicast import OUTPUT, RESIZE, CastEvent, parse_size

# tmux answers a status request only after it has drawn all that came before.
_ASK, _ANSWER = "\x1b[5n", b"\x1b[0n"
_END_OF_STRING = "\x1b\\"
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[\]PX^_k][^\a\x1b]*\x1b?|[ -/]*)\Z")


class Stage:
    def __init__(self, tmux: Tmux, pane: str, terminal: int, runner: asyncio.Runner) -> None:
        self._tmux, self._pane, self._terminal, self._runner = tmux, pane, terminal, runner
        self._batches, self._programs = Batches(tmux, tmux.server()), Programs(())
        self._undrawn: list[str] = []
        self._seen: dict[TakeCapture, Captured] = {}

    def play(self, event: CastEvent) -> None:
        if event.kind == OUTPUT and event.data:
            self._undrawn.append(event.data)
            self._seen.clear()
        elif event.kind == RESIZE:
            self._draw()
            width, height = parse_size(event.data)
            self._tmux.run("resize-window", "-t", self._pane, "-x", str(width), "-y", str(height))
            self._seen.clear()

    def capture(self, *, styled: bool, with_buffer: bool = False) -> Captured:
        wanted = TakeCapture(self._pane, styled, with_buffer)
        if wanted not in self._seen:
            self._draw()
            (captured,) = self._runner.run(capture_panes(self._batches, self._programs, [wanted]))
            if not isinstance(captured, Captured):
                raise TmuxError("the pane that draws the recording has closed; try again")
            self._seen[wanted] = captured
        return self._seen[wanted]

    def _draw(self) -> None:
        text = "".join(self._undrawn)
        # Our request must not land inside an escape sequence, so half of one waits for its other half.
        cut = found.start() if (found := _UNFINISHED.search(text)) else len(text)
        self._undrawn = [text[cut:]]
        unsent = memoryview((text[:cut].replace(_ASK, "") + _END_OF_STRING + _ASK).encode())
        replies = b""
        while unsent or _ANSWER not in replies:
            readable, writable, _ = select.select([self._terminal], [self._terminal] if unsent else [], [], TIME_LIMIT)
            if not (readable or writable):
                raise TmuxError("tmux did not draw the recording in time; try again")
            with contextlib.suppress(BlockingIOError):
                if readable:
                    if not (reply := os.read(self._terminal, 1 << 16)):
                        raise TmuxError("tmux ended while it was drawing the recording; try another version of it")
                    replies = replies[-len(_ANSWER) :] + reply
                if writable:
                    unsent = unsent[os.write(self._terminal, unsent[: 1 << 16]) :]


@contextlib.contextmanager
def open_stage(size: tuple[int, int]) -> Iterator[Stage]:
    with private_tmux() as (tmux, folder), asyncio.Runner() as runner, contextlib.ExitStack() as opened:
        # The pane's program only waits on this, so the server ends with us even if we are killed.
        os.mkfifo(lifeline := folder / "lifeline")
        pane = start_server(tmux, "replay", size, "cat", str(lifeline))
        # Once `cat` has opened it, tmux has finished setting the terminal's modes and will not undo ours.
        opened.callback(os.close, _open_when_read(lifeline))
        device = tmux.run("display", "-pt", pane, "#{pane_tty}").strip()
        terminal = os.open(device, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        opened.callback(os.close, terminal)
        tty.setraw(terminal)
        yield Stage(tmux, pane, terminal, runner)


def _open_when_read(fifo: Path) -> int:
    def try_opening() -> int | None:
        with contextlib.suppress(OSError):
            return os.open(fifo, os.O_WRONLY | os.O_NONBLOCK)
        return None

    if descriptor := wait_for(try_opening, TIME_LIMIT, every=0.002):
        return descriptor
    raise TmuxError("tmux could not start a pane for the recording; check that cat is on PATH")

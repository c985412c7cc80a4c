"""Read every pane's FIFO, and never let one fall far behind: tmux would buffer it without bound."""

import asyncio
import contextlib
import os
import re
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from herd_hooks.daemon.chatter import LULL, Chatter, Source
from herd_hooks.engine.events import Event, Output, Skipped
from herd_hooks.system.machine.lock import is_still_at
from herd_hooks.system.machine.reads import read_up_to

FIFO_NAME = re.compile(r"(%\d+)\.\d+")
GIVE_UP_AFTER = 4  # seconds behind, before bytes are drained unmatched
_SKIP_FOR = 1
_SMALLEST_READ, _LARGEST_READ = 2048, 65_536
_TURN = 0.01  # what one read may cost the other panes
_UNSTAMPED = getattr(os, "O_NOATIME", 0)  # or Linux journals an access time for each read


@dataclass(slots=True, eq=False, kw_only=True)
class _Fifo(Source):
    path: str  # a Path would intern each name, and Python 3.12 never frees those
    size: int = _SMALLEST_READ
    behind_since: float | None = None
    skipped: int | None = None  # counts while bytes are drained unmatched


def _open_fifo(path: str) -> int | None:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | _UNSTAMPED)
    except OSError:
        return None
    if stat.S_ISFIFO(os.fstat(descriptor).st_mode):
        return descriptor
    os.close(descriptor)
    return None


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


class Fifos:
    def __init__(self, folder: Path, feed: Callable[[Event], bool]) -> None:
        self.on_open: Callable[[str], None] = lambda pane: None
        self.on_end: Callable[[str], None] = lambda pane: None
        self._taps: list[tuple[str, Callable[[bytes], None]]] = []
        self._folder, self._feed = folder, feed
        self._loop = asyncio.get_running_loop()
        self._open: dict[str, _Fifo] = {}
        self._chatter = Chatter(feed)
        self._rung = b""
        self._remove_files()
        # Moved into place, because a relay that rings just now leaves a plain file of that name.
        os.mkfifo(new_bell := folder / "%bell", 0o600)
        self._bell = os.open(new_bell, os.O_RDWR | os.O_NONBLOCK)
        self._bell_path = new_bell.replace(folder / "bell")
        self._loop.add_reader(self._bell, self._answer_bell)

    def __contains__(self, pane: str) -> bool:
        return pane in self._open

    def __len__(self) -> int:
        return len(self._open)

    @property
    def has_bell(self) -> bool:
        """False once it has been deleted, or replaced by another daemon's."""
        return is_still_at(self._bell_path, self._bell)

    def close(self) -> None:
        for pane in list(self._open):
            self.drop(pane)
        self._loop.remove_reader(self._bell)
        if self.has_bell:
            self._remove_files()
        os.close(self._bell)
        self._chatter.close()

    def drop(self, pane: str) -> None:
        if fifo := self._open.pop(pane, None):
            self._chatter.leave(fifo)
            self._loop.remove_reader(fifo.descriptor)
            os.close(fifo.descriptor)
            _remove(fifo.path)

    def tap(self, pane: str, listener: Callable[[bytes], None]) -> Callable[[], None]:
        """Pass on a pane's raw bytes until the returned function is called."""
        self._taps.append((pane, listener))
        return lambda: self._taps.remove((pane, listener))

    def drain(self, pane: str) -> None:
        """Read a closed pane's last words."""
        for _ in range(64):
            if pane not in self._open or not self._read(self._open[pane]):
                return

    def find_ends(self) -> None:
        """Read each FIFO once. kqueue wakes nobody for a FIFO's end, so on macOS only a read finds it."""
        for fifo in list(self._open.values()):
            self._read(fifo)

    def _remove_files(self) -> None:
        for path in (*self._folder.glob("%*"), self._folder / "bell"):
            path.unlink(missing_ok=True)

    def _answer_bell(self) -> None:
        """Each relay writes the name of its FIFO here."""
        *names, self._rung = (self._rung + read_up_to(self._bell, _LARGEST_READ)).split(b"\n")
        for name in names:
            if not (found := FIFO_NAME.fullmatch(name.decode(errors="replace"))):
                continue
            path = f"{self._folder}/{found[0]}"
            if (descriptor := _open_fifo(path)) is None:
                _remove(path)
                continue
            self.drop(found[1])
            fifo = self._open[found[1]] = _Fifo(found[1], descriptor, path=path)
            self._loop.add_reader(descriptor, self._read, fifo)
            self.on_open(fifo.pane)
            self._read(fifo)  # a relay that has already ended would never wake us

    def _read(self, fifo: _Fifo) -> bool:
        try:
            data = read_up_to(fifo.descriptor, fifo.size if fifo.skipped is None else _LARGEST_READ)
        except BlockingIOError:
            fifo.behind_since = None
            return False
        if not data:
            self.drop(fifo.pane)
            self.on_end(fifo.pane)
            return False
        for pane, listener in self._taps:
            if pane == fifo.pane:
                listener(data)
        if fifo.skipped is not None:
            fifo.skipped += len(data)
            return True
        if self._chatter.takes_frame(fifo, data):
            return True
        began = time.monotonic()
        had_effect = self._feed(Output(fifo.pane, data))
        if has_more := len(data) == fifo.size:
            self._pace(fifo, began)
        else:
            fifo.behind_since = None
        self._chatter.note_read(fifo, partial(self._read, fifo), len(data), was_idle=not (had_effect or has_more))
        return True

    def _pace(self, fifo: _Fifo, began: float) -> None:
        """More is waiting. Read as much at a time as the rules can match within one turn."""
        is_slow = time.monotonic() - began > _TURN
        fifo.size = max(_SMALLEST_READ, fifo.size // 2) if is_slow else min(_LARGEST_READ, fifo.size * 2)
        if fifo.behind_since is None or began - fifo.last_read > LULL:
            fifo.behind_since = began
        elif began - fifo.behind_since > GIVE_UP_AFTER:
            fifo.behind_since, fifo.skipped = None, 0
            self._loop.call_later(_SKIP_FOR, self._stop_skipping, fifo)

    def _stop_skipping(self, fifo: _Fifo) -> None:
        skipped, fifo.skipped = fifo.skipped, None
        if skipped:
            self._feed(Skipped(fifo.pane, skipped))

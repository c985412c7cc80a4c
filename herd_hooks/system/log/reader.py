"""Read, follow and clear the log while a daemon may be writing and rotating it."""

import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from herd_hooks.system.machine.files import write_atomically
from herd_hooks.system.machine.places import log_paths

Entry = dict[str, Any]

_BLOCK_BYTES = 65_536
_RECHECK_MILLISECONDS = 1_000


def entry_time(entry: Entry) -> datetime | None:
    """In the local zone."""
    try:
        return datetime.fromisoformat(entry["time"]).astimezone()
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def entry_epoch(entry: Entry) -> float:
    """An entry without a time counts as older than any other."""
    return moment.timestamp() if (moment := entry_time(entry)) else -math.inf


def is_routine(entry: Entry) -> bool:
    """What only `-v` shows: the steps of an evaluation that held nothing back, and the states of ordinary panes."""
    event = entry.get("event")
    if event == "state":
        return entry.get("agent", "") is None
    if event == "answered":  # a rule's answer has its `sent`
        return entry.get("by") == "rule"
    return event in ("start", "dispatch", "asked", "answering") or (event == "skip" and entry.get("ok") is not False)


@dataclass(frozen=True, kw_only=True)
class LogFilter:
    """An empty tuple allows every value. Times are epoch seconds, and inclusive."""

    panes: tuple[str, ...] = ()
    sessions: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    since: float | None = None
    until: float | None = None
    hide_routine: bool = False
    leave_out: Callable[[Entry], bool] | None = None

    def accepts(self, entry: Entry) -> bool:
        named = (("pane", self.panes), ("session", self.sessions), ("rule", self.rules), ("event", self.events))
        for key, wanted in named:
            if wanted and entry.get(key) not in wanted:
                return False
        if self.hide_routine and not self.events and is_routine(entry):
            return False
        if self.leave_out and self.leave_out(entry):
            return False
        if self.since is None and self.until is None:
            return True
        if (moment := entry_time(entry)) is None:
            return False
        epoch = moment.timestamp()
        return (self.since is None or epoch >= self.since) and (self.until is None or epoch <= self.until)


EVERYTHING = LogFilter()


class _LogFile:
    """One open file, whatever it is renamed to. While it is open, no other file can get its inode."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb", buffering=0)
        self.inode = os.fstat(self._file.fileno()).st_ino
        self._position = 0

    def close(self) -> None:
        self._file.close()

    def skip_to_end(self) -> None:
        """Stops before a line that is still being written."""
        size = self._size()
        self._position = size - len(next(self._pieces_before(size)))

    def old_lines(self) -> Iterator[bytes]:
        """Newest first."""
        return self._pieces_before(self._position)

    def old_lines_in_order(self) -> Iterator[bytes]:
        carried = b""
        for start in range(0, self._position, _BLOCK_BYTES):
            block = os.pread(self._file.fileno(), min(_BLOCK_BYTES, self._position - start), start)
            *lines, carried = (carried + block).split(b"\n")
            yield from lines

    def new_lines(self) -> list[bytes]:
        size = self._size()
        if size < self._position:
            self._position = 0
        *lines, _unfinished = os.pread(self._file.fileno(), size - self._position, self._position).split(b"\n")
        self._position += sum(len(line) + 1 for line in lines)
        return lines

    def _size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def _pieces_before(self, end: int) -> Iterator[bytes]:
        carried = b""
        while end:
            start = max(0, end - _BLOCK_BYTES)
            carried, *pieces = (os.pread(self._file.fileno(), end - start, start) + carried).split(b"\n")
            yield from reversed(pieces)
            end = start
        yield carried


class LogReader(AbstractContextManager["LogReader"]):
    """Divides the log at the moment of opening: `last` looks back, `read_new` and `follow` go on from there."""

    def __init__(self, folder: Path, wanted: LogFilter = EVERYTHING) -> None:
        self._folder = folder
        self._wanted = wanted
        self._files = self._open_files()
        for file in self._files:
            file.skip_to_end()

    def __exit__(self, *_: object) -> None:
        while self._files:
            self._files.pop().close()

    def last(self, count: int | None) -> list[Entry]:
        """The last `count` wanted entries, or all for None, oldest first."""
        return list(islice(self.newest_first(), count))[::-1]

    def newest_first(self) -> Iterator[Entry]:
        return self._parse(line for file in self._files for line in file.old_lines())

    def oldest_first(self) -> Iterator[Entry]:
        return self._parse(line for file in reversed(self._files) for line in file.old_lines_in_order())

    def read_new(self) -> list[Entry]:
        """The wanted entries since the previous call. Never waits."""
        known = {file.inode for file in self._files}
        present = self._open_files()
        names = {file.inode for file in present}
        files = [file for file in present if file.inode not in known] + self._files
        lines = [line for file in reversed(files) for line in file.new_lines()]
        self._files = [file for file in files if file.inode in names]
        for file in {*present, *files} - {*self._files}:
            file.close()
        return list(self._parse(lines))

    def follow(self, stop: threading.Event | None = None) -> Iterator[list[Entry]]:
        """Batches of new entries until `stop` is set; an empty one about each second while the log is quiet."""
        for _ in _changes(self._folder, stop or threading.Event()):
            yield self.read_new()

    def _open_files(self) -> list[_LogFile]:
        """Newest first. Starts again if a rotation moved them meanwhile, as their order is then unknown."""
        paths = log_paths(self._folder)
        while True:
            opened: dict[Path, _LogFile] = {}
            for path in paths:
                with suppress(FileNotFoundError):
                    opened[path] = _LogFile(path)
            if all(_inode(path) == (opened[path].inode if path in opened else None) for path in paths):
                return list(opened.values())
            for file in opened.values():
                file.close()

    def _parse(self, lines: Iterable[bytes]) -> Iterator[Entry]:
        for line in lines:
            try:
                entry = orjson.loads(line)
            except orjson.JSONDecodeError:
                continue
            if isinstance(entry, dict) and self._wanted.accepts(entry):
                yield entry


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None


def _changes(folder: Path, stop: threading.Event) -> Iterator[None]:
    """Wakes on the kernel's notice. A slow timer covers a folder that is missing or cannot be watched."""
    from watchfiles import watch

    yield  # only after the import, during which Python can lose a Ctrl-C
    while not stop.is_set():
        with suppress(OSError, RuntimeError):
            watched = folder.stat().st_ino
            for changed in watch(
                folder,
                watch_filter=None,
                debounce=100,
                stop_event=stop,
                rust_timeout=_RECHECK_MILLISECONDS,
                yield_on_timeout=True,
                recursive=False,
            ):
                yield
                if folder.stat().st_ino != watched or any(Path(path) == folder for _, path in changed):
                    break
        stop.wait(_RECHECK_MILLISECONDS / 4_000)
        yield


def read_last(folder: Path, count: int | None, wanted: LogFilter = EVERYTHING) -> list[Entry]:
    with LogReader(folder, wanted) as reader:
        return reader.last(count)


def clear_log(folder: Path) -> None:
    """Replaces the file instead of truncating it, which writers and followers notice however fast it refills."""
    current, *rotated = log_paths(folder)
    if current.exists():
        write_atomically(current, b"", durable=False)
    # In the direction of rotation, so that no file slips past.
    for path in rotated:
        path.unlink(missing_ok=True)

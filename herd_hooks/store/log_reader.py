"""Read and follow the log as entries, with or without a daemon."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

import orjson

from herd_hooks.log.entries import EVERYTHING, Entry, LogFilter
from herd_hooks.store.database import read_store, store_path
from herd_hooks.store.events import find_log_files

_RECHECK_MILLISECONDS = 1_000
_ROUNDING = 0.001  # an entry's time is cut to that


class _Position(NamedTuple):
    """The last event that a reader has passed."""

    id: int = 0
    time: float | None = None
    entry: str = ""


class LogReader:
    """The first call divides the log: `last` looks back, and `read_new` and `follow` go on from there."""

    def __init__(self, folder: Path, wanted: LogFilter = EVERYTHING) -> None:
        self._folder, self._wanted = folder, wanted
        self._position: _Position | None = None
        self._old_files: object = None

    def last(self, count: int | None) -> list[Entry]:
        """The last `count` wanted entries, or all for None, oldest first."""
        self._old_files = self._look_at_old_files()
        with read_store(self._folder) as db:
            self._position = self._position or _end_of(db)
            return list(islice(_select(db, self._wanted, 0, self._position.id, "DESC"), count))[::-1]

    def read_new(self) -> list[Entry]:
        """The wanted entries since the previous call. Never waits."""
        before, self._old_files = self._old_files, self._look_at_old_files()
        if self._position and before == self._old_files and not store_path(self._folder).exists():
            return []  # each read would import them anew
        with read_store(self._folder) as db:
            end = _end_of(db)
            passed, self._position = self._position or end, end
            return list(_select(db, self._wanted, _find_again(db, passed, end), end.id, "ASC"))

    def follow(self, stop: threading.Event | None = None) -> Iterator[list[Entry]]:
        """Batches of new entries until `stop` is set; an empty one about each second while the log is quiet."""
        for _ in _changes(self._folder, stop or threading.Event()):
            yield self.read_new()

    def _look_at_old_files(self) -> object:
        with suppress(OSError):
            return [(found.st_ino, found.st_size) for found in map(Path.stat, find_log_files(self._folder))]
        return None


def read_last(folder: Path, count: int | None, wanted: LogFilter = EVERYTHING) -> list[Entry]:
    return LogReader(folder, wanted).last(count)


def newest_first(folder: Path) -> Iterator[Entry]:
    with read_store(folder) as db:
        yield from _select(db, EVERYTHING, 0, _end_of(db).id, "DESC")


def find_outcome(folder: Path, key: str) -> Entry | None:
    """The `answered` entry of the question with this id, or the `queued` entry of the task."""
    query = """SELECT entry FROM events WHERE name = 'answered' AND question = :key OR name = 'queued' AND task = :key
        ORDER BY id DESC LIMIT 1"""
    with read_store(folder) as db:
        found = db.execute(query, {"key": key}).fetchone()
        return orjson.loads(found[0]) if found else None


def first_id_since(db: Connection, since: float) -> int | None:
    query = "SELECT min(id) FROM events INDEXED BY events_by_time WHERE time >= ?"
    first: int | None = db.execute(query, [since]).fetchone()[0]
    return first


def _end_of(db: Connection) -> _Position:
    return _Position(*db.execute("SELECT id, time, entry FROM events ORDER BY id DESC LIMIT 1").fetchone() or ())


def _find_again(db: Connection, passed: _Position, end: _Position) -> int:
    """The id after which to go on. A store that has begun anew numbers its events anew."""
    same = db.execute("SELECT entry FROM events WHERE id = ?", [passed.id]).fetchone()
    if same[0] == passed.entry if same else end.id >= passed.id:
        return passed.id
    return (first_id_since(db, (passed.time or 0) + _ROUNDING / 10) or end.id + 1) - 1


def _select(db: Connection, wanted: LogFilter, after: int, up_to: int, order: str) -> Iterator[Entry]:
    """Yield the wanted entries between two ids. SQL only spares the filter what it would refuse anyway."""
    if wanted.since is not None and not after:
        after = (first_id_since(db, wanted.since - _ROUNDING) or up_to + 1) - 1
    conditions = ["id > ?", "id <= ?"]
    values: list[Any] = [after, up_to]
    named = {"pane": wanted.panes, "session": wanted.sessions, "rule": wanted.rules, "name": wanted.events}
    for column, allowed in named.items():
        if allowed:
            conditions.append(f"{column} IN ({', '.join('?' * len(allowed))})")
            values += [each.encode(errors="replace").decode() for each in allowed]
    if wanted.hide_routine and not wanted.events:
        conditions.append("NOT is_routine")
    if wanted.until is not None:
        conditions.append("+time <= ?")
        values.append(wanted.until + _ROUNDING)
    rows = db.execute(f"SELECT entry FROM events WHERE {' AND '.join(conditions)} ORDER BY id {order}", values)
    return filter(wanted.accepts, (orjson.loads(row[0]) for row in rows))


def _changes(folder: Path, stop: threading.Event) -> Iterator[None]:
    """Wakes on the kernel's notice. A slow timer covers a folder that is missing or cannot be watched."""
    from watchfiles import watch

    yield  # only after the import, during which Python can lose a Ctrl-C
    while not stop.is_set():
        with suppress(OSError, RuntimeError):
            watched = folder.stat().st_ino
            for changed in watch(
                folder,
                watch_filter=lambda _, path: not path.endswith("-shm"),  # which a reader writes too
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

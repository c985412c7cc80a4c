"""The events table: add to it, keep it bounded, and import the log files of earlier releases."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import orjson

from herd_hooks.log.entries import Entry, entry_time, is_routine
from herd_hooks.store.part import OldFiles, Part, matching

SHELF_BYTES = {"chatter": 20_000_000, "steps": 100_000_000}
_ROW_BYTES = 100  # beside its entry
_TRIM_EVERY = 100_000  # bytes
_DELETED_AT_ONCE = 2_000  # rows, so that nobody waits long for the store
_LAST_EPOCH = 1e11

# `entry` is the whole event, and the columns before it are copies to search by. `filled` is the number of bytes that
# a shelf with a cap has ever taken, up to this row. The newest row is never deleted, so no id is used twice.
_TABLES = (
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY, time REAL, steady REAL, shelf TEXT NOT NULL, filled INTEGER,
        is_routine INTEGER NOT NULL, name TEXT, server TEXT, pane TEXT, session TEXT, rule TEXT, question TEXT,
        task TEXT, entry TEXT NOT NULL
    )""",
    "CREATE INDEX events_by_time ON events (time)",
    "CREATE INDEX events_by_shelf ON events (shelf, filled) WHERE filled IS NOT NULL",
)
_SEARCHED = ("event", "server", "pane", "session", "rule", "question", "message")

find_log_files = matching("log.2.jsonl", "log.1.jsonl", "log.jsonl")


class Row(NamedTuple):
    entry: Entry  # redacted already
    shelf: str
    time: float | None
    steady: float | None = None


def add_events(db: Connection, rows: Iterable[Row]) -> None:
    """Append events, and delete the oldest of a shelf that they bring over its cap."""
    before: dict[str, int] = {}
    filled: dict[str, int] = {}
    for entry, shelf, time, steady in rows:
        dumped = orjson.dumps(entry)
        if shelf in SHELF_BYTES:
            if shelf not in filled:
                before[shelf] = filled[shelf] = _filled(db, shelf)
            filled[shelf] += len(dumped) + _ROW_BYTES
        searched = [value if isinstance(value, str) else None for value in map(entry.get, _SEARCHED)]
        db.execute(
            "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (time, steady, shelf, filled.get(shelf), is_routine(entry), *searched, dumped.decode()),
        )
    for shelf, now in filled.items():
        if now > SHELF_BYTES[shelf] and now // _TRIM_EVERY > before[shelf] // _TRIM_EVERY:
            db.execute("DELETE FROM events WHERE shelf = ? AND filled <= ?", (shelf, now - SHELF_BYTES[shelf]))


def _filled(db: Connection, shelf: str) -> int:
    query = "SELECT max(filled) FROM events WHERE shelf = ? AND filled IS NOT NULL"
    return int(db.execute(query, [shelf]).fetchone()[0] or 0)


def newest_id(db: Connection) -> int:
    return int(db.execute("SELECT max(id) FROM events").fetchone()[0] or 0)


def delete_some_before(db: Connection, first_kept: int) -> bool:
    """Delete the oldest few of the events before an id. True if there may be more."""
    query = "DELETE FROM events WHERE id IN (SELECT id FROM events WHERE id < ? ORDER BY id LIMIT ?)"
    return db.execute(query, (first_kept, _DELETED_AT_ONCE)).rowcount == _DELETED_AT_ONCE


def forget_some(db: Connection, now: float, keep_history: float) -> bool:
    """Delete the oldest few of the events that are past `keep_history`. True if there may be more.

    Only the log's start goes, up to the first event that is recent. So one that was logged while the clock was behind
    is kept as long as its neighbours, and one from a clock that was ahead holds nothing back.
    """
    query = "SELECT id FROM events NOT INDEXED WHERE time BETWEEN ? AND ? ORDER BY id LIMIT 1"
    recent = db.execute(query, (now - keep_history, now)).fetchone()
    return delete_some_before(db, recent[0] if recent else newest_id(db))


def _import_log(db: Connection, path: Path) -> None:
    from herd_hooks.log.conversion import from_entry  # late, as only an upgrade needs these
    from herd_hooks.log.old_entries import with_facts

    def as_row(entry: Entry) -> Row:
        record, moment = from_entry(entry, 0), entry_time(entry)
        time = moment.timestamp() if moment and 0 < moment.timestamp() < _LAST_EPOCH else None
        return Row(entry, record.event.shelf if record else "trail", time)

    with path.open("rb") as lines:
        add_events(db, map(as_row, with_facts(_entries_in(lines))))


def _entries_in(lines: Iterable[bytes]) -> Iterator[Entry]:
    """Parse each line. One that a full disk has torn costs only itself."""
    for line in lines:
        try:
            entry = orjson.loads(line)
        except orjson.JSONDecodeError:
            continue
        if isinstance(entry, dict):
            yield entry


PART = Part({1: _TABLES}, (OldFiles(find_log_files, _import_log),))

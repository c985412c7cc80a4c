"""Read the log as typed records, for the report."""

from collections.abc import Generator, Iterator
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import orjson

from herd_hooks.log.conversion import from_entry
from herd_hooks.log.events import Event, Record
from herd_hooks.log.true_time import true_times
from herd_hooks.store.database import read_store
from herd_hooks.store.events import newest_id
from herd_hooks.store.log_reader import first_id_since

_LEAD_IN = 86_400  # seconds before `since` that are read in full
_CHATTER = Event()  # it tells only that a daemon ran

# Of what came before the lead-in, these are all that can still hold.
_STANDING = """
    SELECT max(id) FROM events WHERE id < :start AND shelf != 'chatter' GROUP BY pane, name
    UNION SELECT id FROM events WHERE id < :start AND (name = 'daemon' OR task IS NOT NULL)
"""


def read_history(folder: Path, since: float | None = None, now: float | None = None) -> Generator[Record]:
    """Yield the records that bear on the time from `since`, in order, with the errors of the wall clock taken out."""
    with read_store(folder) as db:
        db.execute("BEGIN")  # both passes must see the same rows
        start = 0 if since is None else first_id_since(db, since - _LEAD_IN) or newest_id(db)
        standing = sorted(row[0] for row in db.execute(_STANDING, {"start": start})) if start else []
        times = true_times(_rows(db, "time, steady, server", standing, start), now)
        columns = "steady, server, CASE WHEN shelf != 'chatter' THEN entry END"
        for time, (steady, server, entry) in zip(times, _rows(db, columns, standing, start), strict=True):
            if entry is None:
                yield Record(time, _CHATTER, None, steady, server)
            elif record := from_entry(orjson.loads(entry), time, steady):
                yield record


def _rows(db: Connection, columns: str, standing: list[int], start: int) -> Iterator[Any]:
    query = f"SELECT {columns} FROM events WHERE +time IS NOT NULL AND id"
    for each in standing:
        yield from db.execute(f"{query} = ?", [each])
    yield from db.execute(f"{query} >= ? ORDER BY id", [start])

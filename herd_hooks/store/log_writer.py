"""Write to the log from a command. The daemon has `daemon/journal.py`."""

import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from sqlite3 import Connection

from herd_hooks.log.cleaning import clean_entry
from herd_hooks.log.events import Cleared, Record
from herd_hooks.store.database import Store, store_path, write_store
from herd_hooks.store.events import Row, add_events, delete_some_before, find_log_files, newest_id

_LET_OTHERS_WRITE = 0.005


def as_row(record: Record) -> Row:
    return Row(clean_entry(record), record.event.shelf, record.time, record.steady)


def write_events(folder: Path, records: Iterable[Record]) -> None:
    with write_store(folder) as db:
        add_events(db, map(as_row, records))


def clear_log(folder: Path) -> None:
    """Delete every event and the texts of ended tasks, and log that. Raises StoreError."""
    old_files = find_log_files(folder)
    if not old_files and not store_path(folder).exists():
        return
    with closing(Store(folder, is_daemons=False)) as store:
        with store.transaction() as db:
            add_events(db, [as_row(Record(time.time(), Cleared("the log was cleared")))])
            first_kept = newest_id(db)
            _erase_ended_tasks(db)
        for path in old_files:
            path.unlink(missing_ok=True)
        has_more = True
        while has_more:
            with store.transaction() as db:
                has_more = delete_some_before(db, first_kept)
                db.execute("PRAGMA incremental_vacuum").fetchall()
            time.sleep(_LET_OTHERS_WRITE)
        with store.reading() as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the WAL still has copies


def _erase_ended_tasks(db: Connection) -> None:
    """Erase their texts. Their ids and outcomes stay, as a `wait` or a linked host may yet ask for them."""
    has_ended = "state IN ('passed', 'done', 'failed', 'removed')"
    db.execute(f"DELETE FROM task_commits WHERE task IN (SELECT id FROM tasks WHERE {has_ended})")
    erased = """text = '', "check" = NULL, reason = '', output = '', last_words = ''"""
    db.execute(f"UPDATE tasks SET {erased} WHERE {has_ended}")

"""The store's file, the kinds of connection to it, and its errors.

The store is in WAL mode, so a reader never delays the daemon and a commit waits for no disk. WAL needs all its
processes on one machine, so in a folder on the network each machine has a file of its own.
"""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from sqlite3 import Connection

from herd_hooks.errors import HerdError
from herd_hooks.store import schema
from herd_hooks.store.part import Part
from herd_hooks.system.machine.mounts import is_on_network

CHECKPOINT_AT = 4_000_000  # bytes of WAL
_COMMAND_WAITS = 10  # seconds, for another process's transaction


class StoreError(HerdError):
    """The store cannot be used now."""


class NewerStoreError(StoreError):
    pass


class CorruptStoreError(StoreError):
    pass


@cache
def store_path(folder: Path) -> Path:
    return folder / (f"store-{os.uname().nodename}.db" if is_on_network(folder) else "store.db")


def connect(path: Path, mode: str) -> Connection:
    return _open(f"{path.absolute().as_uri()}?mode={mode}")


def _open(uri: str) -> Connection:
    """The daemon opens its connection in one thread, and then uses it in another."""
    db = sqlite3.connect(uri, _COMMAND_WAITS, isolation_level=None, check_same_thread=False, uri=True)
    db.row_factory = sqlite3.Row
    return db


def set_up_writer(db: Connection) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA wal_autocheckpoint = 0")
    db.execute("PRAGMA cache_size = -512")  # kB. Writes go to the ends of tables, so more would only take memory.
    db.execute(f"PRAGMA journal_size_limit = {CHECKPOINT_AT // 2}")
    db.execute("PRAGMA secure_delete = ON")  # what the person clears must not stay in free pages


@contextlib.contextmanager
def in_transaction(db: Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def open_to_read(folder: Path, only: Part | None = None) -> Connection:
    """Connect to the file or, if it lacks today's tables, to a copy in memory that has them and the old files."""
    path = store_path(folder)
    with contextlib.ExitStack() as on_failure:
        memory = on_failure.enter_context(contextlib.closing(_open(":memory:")))
        if path.exists():
            db = on_failure.enter_context(contextlib.closing(_connect_to_read(path)))
            if known_version(db, path) == schema.VERSION:
                on_failure.pop_all()
                memory.close()
                return db
            db.backup(memory)  # only a writer migrates the file itself
            db.close()
        with in_transaction(memory):
            schema.migrate(memory)
            schema.import_old_files(memory, folder, only)
        on_failure.pop_all()
    return memory


def _connect_to_read(path: Path) -> Connection:
    db = connect(path, "ro")
    try:
        schema.version_of(db)
    except sqlite3.OperationalError:  # a full disk has no room for the WAL's index, which this mode keeps in memory
        db.close()
        db = connect(path, "rw")
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("PRAGMA query_only = ON")
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def known_version(db: Connection, path: Path) -> int:
    if (version := schema.version_of(db)) > schema.VERSION:
        raise NewerStoreError(f"{path} was written by a newer herd-hooks; upgrade, or move that file away")
    return version


def corrupt(path: Path) -> CorruptStoreError:
    return CorruptStoreError(f"{path} is corrupt; run `herd-hooks stop` and `herd-hooks start`, which sets it aside")


@contextlib.contextmanager
def explained(path: Path, verb: str) -> Iterator[None]:
    """Turn trouble with the file into a StoreError. A mistake in a statement is ours, and stays as it is."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise corrupt(path) from None
        if code == sqlite3.SQLITE_ERROR or not isinstance(error, sqlite3.OperationalError):
            raise
        fix = "try again" if code == sqlite3.SQLITE_BUSY else "free some space there, or check its permissions"
        raise StoreError(f"cannot {verb} {path}: {error}; {fix}") from None
    except OSError as error:
        if verb == "read":  # the caller's own, such as a closed pipe
            raise
        raise StoreError(
            f"cannot write {path}: {error.strerror}; free some space there, or check its permissions"
        ) from None

"""Open the store: `Store` for the daemon, and `read_store` and `write_store` for commands, which need no daemon.

The store is in WAL mode, so a reader never delays the daemon and a commit waits for no disk. WAL needs all its
processes on one machine, so in a folder on the network each machine has a file of its own.
"""

import contextlib
import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from sqlite3 import Connection

from herd_hooks.errors import HerdError
from herd_hooks.store import schema
from herd_hooks.system.machine.files import make_private_dir
from herd_hooks.system.machine.mounts import is_on_network

_COMMAND_WAITS = 10  # seconds, for another process's transaction
_DAEMON_WAITS = 0.5
_CHECKPOINT_AT = 4_000_000  # bytes of WAL
_SUFFIXES = ("", "-wal", "-shm")


class StoreError(HerdError):
    """The store cannot be used now."""


class NewerStoreError(StoreError):
    pass


class CorruptStoreError(StoreError):
    pass


@cache
def store_path(folder: Path) -> Path:
    return folder / (f"store-{os.uname().nodename}.db" if is_on_network(folder) else "store.db")


@contextlib.contextmanager
def read_store(folder: Path) -> Iterator[Connection]:
    """Lend a connection that only reads. Raises StoreError.

    Until a store has been made, this is one in memory, with what an earlier release has left in the folder.
    """
    with _explained(store_path(folder), "read"), contextlib.closing(_open_to_read(folder)) as db:
        yield db


@contextlib.contextmanager
def write_store(folder: Path) -> Iterator[Connection]:
    """Lend a connection within one transaction, for a command. Raises StoreError."""
    with contextlib.closing(Store(folder, is_daemons=False)) as store, store.transaction() as db:
        yield db


def refuse_if_newer(folder: Path) -> None:
    """Raise NewerStoreError for the store of a later release, without writing to it."""
    path = store_path(folder)
    with contextlib.suppress(sqlite3.DatabaseError), contextlib.closing(_connect(path, "ro")) as db:
        _known_version(db, path)


class Store:
    """A connection that writes. It opens at the first use, and again after a failure, so a full disk ends nothing."""

    def __init__(self, folder: Path, *, is_daemons: bool = True) -> None:
        self.folder, self.path = folder, store_path(folder)
        self.warnings: list[str] = []  # for the owner to report and clear
        self.losses = 0  # how often the file was corrupt or deleted, and a new one began
        self._is_daemons = is_daemons
        self._db: Connection | None = None
        self._inode = 0

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Commit all or nothing. That outlives a crash at once, and a power cut after `sync`. Raises StoreError."""
        with self._guarded("write"), _transaction(db := self._connection()):
            yield db

    @contextlib.contextmanager
    def reading(self) -> Iterator[Connection]:
        """Lend a connection to read from, also while the store cannot be written. Raises StoreError."""
        if self._db is None:
            with contextlib.suppress(StoreError), self._guarded("write"):
                self._connection()
        with self._guarded("read"), contextlib.nullcontext(self._db) if self._db else read_store(self.folder) as db:
            yield db

    def sync(self) -> None:
        """Make what is committed outlive a power cut. It waits for the disk, so call it in a thread."""
        with _explained(self.path, "write"):
            descriptor = os.open(f"{self.path}-wal", os.O_RDWR)  # SQLite holds no lock on it that closing would free
            try:
                os.fsync(descriptor)
                if full_sync := getattr(fcntl, "F_FULLFSYNC", None):  # macOS's fsync stops at the drive's cache
                    with contextlib.suppress(OSError):
                        fcntl.fcntl(descriptor, full_sync)
            finally:
                os.close(descriptor)

    def checkpoint_if_due(self) -> None:
        """Move a long WAL into the main file, through a connection of its own. Call it in a thread."""
        with _explained(self.path, "write"):
            if Path(f"{self.path}-wal").stat().st_size < _CHECKPOINT_AT:
                return
            with contextlib.closing(_connect(self.path, "rw")) as db:
                _set_up_writer(db)
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")
                # The next write starts the WAL anew, with an fsync. This one keeps that from a keystroke's commit.
                db.execute(f"PRAGMA user_version = {schema.VERSION}")

    def verify(self) -> None:
        """Raise CorruptStoreError if any page is damaged. It reads the whole file, so call it in a thread."""
        with read_store(self.folder) as db:
            if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise _corrupt(self.path)

    def set_aside(self) -> None:
        """Keep a corrupt store under another name. The next use begins a new one."""
        kept = f"{self.path}.corrupt-{time.strftime('%Y%m%d-%H%M%S')}"
        for suffix in _SUFFIXES:  # before closing, which would else delete the WAL
            with contextlib.suppress(OSError):
                Path(f"{self.path}{suffix}").rename(f"{kept}{suffix}")
        self._lose(f"the store was corrupt, so a new one begins; the old one, with its log and tasks, is {kept}")

    def close(self) -> None:
        db, self._db = self._db, None
        if db:
            db.close()

    def _lose(self, warning: str) -> None:
        self.close()
        self.losses += 1
        self.warnings.append(warning)

    @contextlib.contextmanager
    def _guarded(self, verb: str) -> Iterator[None]:
        try:
            with _explained(self.path, verb):
                yield
        except CorruptStoreError:
            if self._is_daemons:
                self.set_aside()
            raise

    def _connection(self) -> Connection:
        if self._db and _inode_of(self.path) != self._inode:
            self._lose(f"{self.path} was deleted, so a new one begins")
        if self._db is None:
            self._db, self._inode = self._open(), _inode_of(self.path)
        return self._db

    def _open(self) -> Connection:
        try:
            make_private_dir(self.folder.resolve() if self.folder.is_dir() else self.folder)
        except HerdError as error:
            raise StoreError(str(error)) from None
        refuse_if_newer(self.folder)
        with contextlib.suppress(FileExistsError):  # SQLite gives its other files the mode of this one
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
        self.path.chmod(0o600)
        with contextlib.ExitStack() as on_failure:
            db = on_failure.enter_context(contextlib.closing(_connect(self.path, "rw")))
            if _known_version(db, self.path) == 0:
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")
            _set_up_writer(db)
            with _transaction(db):
                schema.migrate(db)
                # A command may run beside the daemon of an earlier release, which still writes its files.
                imported = schema.import_old_files(db, self.folder) if self._is_daemons else schema.Imported()
            if imported.done or imported.unreadable:
                self.sync()
                self.warnings += schema.remove_old_files(imported, self.folder)
            if self._is_daemons:
                db.execute(f"PRAGMA busy_timeout = {_DAEMON_WAITS * 1000:.0f}")
            on_failure.pop_all()
        return db


def _connect(path: Path, mode: str) -> Connection:
    db = sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", _COMMAND_WAITS, isolation_level=None, uri=True)
    db.row_factory = sqlite3.Row
    return db


def _set_up_writer(db: Connection) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA wal_autocheckpoint = 0")
    db.execute(f"PRAGMA journal_size_limit = {_CHECKPOINT_AT // 2}")
    db.execute("PRAGMA secure_delete = ON")  # what the person clears must not stay in free pages


@contextlib.contextmanager
def _transaction(db: Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def _open_to_read(folder: Path) -> Connection:
    path = store_path(folder)
    with contextlib.ExitStack() as on_failure:
        memory = on_failure.enter_context(contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)))
        if path.exists():
            db = on_failure.enter_context(contextlib.closing(_connect_to_read(path)))
            if _known_version(db, path) == schema.VERSION:
                on_failure.pop_all()
                memory.close()
                return db
            db.backup(memory)  # only a writer migrates the file itself
            db.close()
        memory.row_factory = sqlite3.Row
        with _transaction(memory):
            schema.migrate(memory)
            schema.import_old_files(memory, folder)
        on_failure.pop_all()
    return memory


def _connect_to_read(path: Path) -> Connection:
    db = _connect(path, "ro")
    try:
        schema.version_of(db)
    except sqlite3.OperationalError:  # a full disk has no room for the WAL's index, which this mode keeps in memory
        db.close()
        db = _connect(path, "rw")
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("PRAGMA query_only = ON")
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def _known_version(db: Connection, path: Path) -> int:
    if (version := schema.version_of(db)) > schema.VERSION:
        raise NewerStoreError(f"{path} was written by a newer herd-hooks; upgrade, or move that file away")
    return version


def _inode_of(path: Path) -> int:
    try:
        return path.stat().st_ino
    except (FileNotFoundError, NotADirectoryError):
        return 0


def _corrupt(path: Path) -> CorruptStoreError:
    return CorruptStoreError(f"{path} is corrupt; run `herd-hooks stop` and `herd-hooks start`, which sets it aside")


@contextlib.contextmanager
def _explained(path: Path, verb: str) -> Iterator[None]:
    """Turn trouble with the file into a StoreError. A mistake in a statement is ours, and stays as it is."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise _corrupt(path) from None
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

"""Open the store: `Store` for the daemon, and `read_store` and `write_store` for commands, which need no daemon."""

import contextlib
import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection

from herd_hooks.errors import HerdError
from herd_hooks.store import schema
from herd_hooks.store.connections import (
    CHECKPOINT_AT,
    CorruptStoreError,
    NewerStoreError,
    StoreError,
    connect,
    corrupt,
    explained,
    in_transaction,
    known_version,
    open_to_read,
    set_up_writer,
    store_path,
)
from herd_hooks.store.part import Part
from herd_hooks.system.machine.files import make_private_dir

__all__ = [
    "CorruptStoreError",
    "NewerStoreError",
    "Store",
    "StoreError",
    "read_store",
    "refuse_if_newer",
    "store_path",
    "write_store",
]

_DAEMON_WAITS = 0.5  # seconds, for a command's transaction
_SLOW_OPENING = 0.25
_SUFFIXES = ("", "-wal", "-shm")


@contextlib.contextmanager
def read_store(folder: Path, only: Part | None = None) -> Iterator[Connection]:
    """Lend a connection that only reads. Raises StoreError.

    Until a store has been made, this is one in memory, with what an earlier release has left in the folder.
    A reader that needs `only` one part is then spared the import of a long log.
    """
    with explained(store_path(folder), "read"), contextlib.closing(open_to_read(folder, only)) as db:
        yield db


@contextlib.contextmanager
def write_store(folder: Path) -> Iterator[Connection]:
    """Lend a connection within one transaction, for a command. Raises StoreError."""
    with contextlib.closing(Store(folder, is_daemons=False)) as store, store.transaction() as db:
        yield db


def refuse_if_newer(folder: Path) -> None:
    """Raise NewerStoreError for the store of a later release, without writing to it."""
    path = store_path(folder)
    with contextlib.suppress(sqlite3.DatabaseError), contextlib.closing(connect(path, "ro")) as db:
        known_version(db, path)


class Store:
    """A connection that writes. It opens at the first use, and again after a failure, so a full disk ends nothing."""

    def __init__(self, folder: Path, *, is_daemons: bool = True) -> None:
        self.folder, self.path = folder, store_path(folder)
        self.warnings: list[str] = []  # for the owner to report and clear
        self.losses = 0  # how often the file was corrupt or deleted, and a new one began
        self._is_daemons = is_daemons
        self._db: Connection | None = None
        self._inode = 0
        self._stand_in: Connection | None = None  # in memory, while the first store cannot be made
        self._slow_failure: tuple[StoreError, float] | None = None  # of opening, and when to try again

    def prepare(self) -> None:
        """Open the store ahead of its first use, in any thread. After an upgrade, the import may take many seconds."""
        with contextlib.suppress(StoreError, OSError), self.reading():
            pass

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Commit all or nothing. That outlives a crash at once, and a power cut after `sync`. Raises StoreError."""
        with self._guarded("write"), in_transaction(db := self._connection()):
            yield db

    @contextlib.contextmanager
    def reading(self) -> Iterator[Connection]:
        """Lend a connection to read from, also while the store cannot be written. Raises StoreError."""
        if self._db is None:
            with contextlib.suppress(StoreError), self._guarded("write"):
                self._connection()
        with self._guarded("read"), contextlib.ExitStack() as stack:
            if (db := self._db or self._stand_in) is None:
                db = open_to_read(self.folder)
                if db.execute("PRAGMA database_list").fetchone()["file"]:
                    stack.callback(db.close)
                else:  # it took a whole import to make
                    self._stand_in = db
            yield db

    def sync(self) -> None:
        """Make what is committed outlive a power cut. It waits for the disk, so call it in a thread."""
        with explained(self.path, "write"):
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
        with explained(self.path, "write"):
            if Path(f"{self.path}-wal").stat().st_size < CHECKPOINT_AT:
                return
            with contextlib.closing(connect(self.path, "rw")) as db:
                set_up_writer(db)
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")
                # The next write starts the WAL anew, with an fsync. This one keeps that from a keystroke's commit.
                db.execute(f"PRAGMA user_version = {schema.VERSION}")

    def verify(self) -> None:
        """Raise CorruptStoreError if any page is damaged. It reads the whole file, so call it in a thread."""
        with read_store(self.folder) as db:
            if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise corrupt(self.path)

    def set_aside(self) -> None:
        """Keep a corrupt store under another name. The next use begins a new one."""
        kept = f"{self.path}.corrupt-{time.strftime('%Y%m%d-%H%M%S')}"
        for suffix in _SUFFIXES:  # before closing, which would else delete the WAL
            with contextlib.suppress(OSError):
                Path(f"{self.path}{suffix}").rename(f"{kept}{suffix}")
        self._lose(f"the store was corrupt, so a new one begins; the old one, with its log and tasks, is {kept}")

    def close(self) -> None:
        for db in filter(None, (self._db, self._stand_in)):
            db.close()
        self._db = self._stand_in = None

    def _lose(self, warning: str) -> None:
        self.close()
        self.losses += 1
        self.warnings.append(warning)

    @contextlib.contextmanager
    def _guarded(self, verb: str) -> Iterator[None]:
        try:
            with explained(self.path, verb):
                yield
        except CorruptStoreError:
            if self._is_daemons:
                self.set_aside()
            raise

    def _connection(self) -> Connection:
        if self._db and _inode_of(self.path) != self._inode:
            self._lose(f"{self.path} was deleted, so a new one begins")
        if self._db is None:
            db = self._open_unless_futile()
            self.close()
            self._db, self._inode = db, _inode_of(self.path)
        return self._db

    def _open_unless_futile(self) -> Connection:
        """An import that fails late, as on a nearly full disk, must not be tried again before every key."""
        began = time.monotonic()
        if self._slow_failure and began < self._slow_failure[1]:
            raise self._slow_failure[0].with_traceback(None)
        try:
            with explained(self.path, "write"):
                return self._open()
        except StoreError as error:
            if (took := time.monotonic() - began) > _SLOW_OPENING and not isinstance(error, CorruptStoreError):
                self._slow_failure = (error, began + 50 * took)
            raise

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
            db = on_failure.enter_context(contextlib.closing(connect(self.path, "rw")))
            if known_version(db, self.path) == 0:
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")
            set_up_writer(db)
            with in_transaction(db):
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


def _inode_of(path: Path) -> int:
    try:
        return path.stat().st_ino
    except (FileNotFoundError, NotADirectoryError):
        return 0

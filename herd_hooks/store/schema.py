"""The table of the store's parts, their migrations, and the import of what earlier releases stored."""

import contextlib
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from sqlite3 import Connection

from herd_hooks.store.part import Part

VERSION = 1

# Modules of this package, each with a `PART`. They go by name, since they may import `database`, which imports this.
PARTS: tuple[str, ...] = (
    "work",
    "panes",
    "stops",
    "pause",
    "outbox",
    "events",
    "unconfirmed",
    "usage",
)  # fmt: skip

_OWN = Part({1: ("CREATE TABLE imported_files (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID",)})


@dataclass(slots=True)
class Imported:
    done: list[Path] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)


def _parts() -> list[Part]:
    return [_OWN, *(import_module(f"herd_hooks.store.{name}").PART for name in PARTS)]


def version_of(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: Connection) -> None:
    """Bring the tables up to `VERSION`, within the caller's transaction."""
    for version in range(version_of(db) + 1, VERSION + 1):
        for part in _parts():
            for statement in part.migrations.get(version, ()):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {version}")


def import_old_files(db: Connection, folder: Path, only: Part | None = None) -> Imported:
    """Import the files of earlier releases, within the caller's transaction. One that is in already is skipped."""
    imported = Imported()
    for old in (old for part in ([only] if only else _parts()) for old in part.old_files):
        for path in old.find(folder):
            db.execute("SAVEPOINT old_file")
            try:
                found = path.stat()
                fingerprint = f"{path.relative_to(folder)} {found.st_size} {found.st_mtime_ns}"
                if db.execute("INSERT OR IGNORE INTO imported_files VALUES (?)", [fingerprint]).rowcount:
                    old.import_file(db, path)
                imported.done.append(path)
            except (OSError, ValueError):
                db.execute("ROLLBACK TO old_file")
                imported.unreadable.append(path)
            db.execute("RELEASE old_file")
    return imported


def remove_old_files(imported: Imported, folder: Path) -> list[str]:
    """Delete what was imported, and set the rest aside. Returns a warning for each file that could not be read."""
    for path in imported.done:
        with contextlib.suppress(OSError):
            path.unlink()
            if path.parent != folder:
                path.parent.rmdir()
    for path in imported.unreadable:
        with contextlib.suppress(OSError):
            path.rename(f"{path}.unreadable")
    return [f"{path} cannot be read, so it was set aside as {path.name}.unreadable" for path in imported.unreadable]

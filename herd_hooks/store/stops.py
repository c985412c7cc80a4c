"""The open stops that have no pane. They belong to the socket, and so outlive its tmux server."""

from sqlite3 import Connection

from herd_hooks.store.part import Part

PART = Part({1: ("CREATE TABLE stops (id TEXT PRIMARY KEY, state BLOB NOT NULL)",)})


def save(db: Connection, question: str, state: bytes | None) -> None:
    """Store a stop, or with None remove it."""
    if state is None:
        db.execute("DELETE FROM stops WHERE id = ?", [question])
    else:
        db.execute("INSERT OR REPLACE INTO stops VALUES (?, ?)", [question, state])


def read_all(db: Connection) -> dict[str, bytes]:
    return dict(db.execute("SELECT id, state FROM stops").fetchall())

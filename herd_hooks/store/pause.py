"""The pause of everything. tmux forgets its options when it ends, so the next server gets this one from here."""

from sqlite3 import Connection
from typing import NamedTuple

from herd_hooks.store.part import Part

PART = Part({1: ("CREATE TABLE pause (server TEXT NOT NULL, until REAL)",)})


class Pause(NamedTuple):
    server: str  # in which it was last seen
    until: float | None


def save(db: Connection, pause: Pause | None) -> None:
    db.execute("DELETE FROM pause")
    if pause:
        db.execute("INSERT INTO pause VALUES (?, ?)", pause)


def read(db: Connection) -> Pause | None:
    return next((Pause(*row) for row in db.execute("SELECT server, until FROM pause")), None)

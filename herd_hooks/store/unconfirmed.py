"""The answers and tasks that went to another host, and whose outcome is not known yet. They hold no typed text."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path
from sqlite3 import Connection, IntegrityError, ProgrammingError

import orjson

from herd_hooks.store.part import OldFiles, Part, matching

_TABLE = """CREATE TABLE unconfirmed_requests (
    host TEXT NOT NULL, pane TEXT NOT NULL, about TEXT NOT NULL, time_limit REAL NOT NULL,
    answered_by TEXT, yes INTEGER, option TEXT
)"""


@dataclass(frozen=True)
class Unconfirmed:
    host: str
    pane: str
    about: str  # the id of the question or the task
    limit: float  # on the host's clock; the request cannot begin after it
    by: str | None = None  # of an answer, as are the rest
    yes: bool | None = None
    option: str | None = None

    @property
    def label(self) -> str:
        return f"{'the answer to' if self.by else 'the task'} {self.about} in {self.host}/{self.pane}"


def read_unconfirmed(db: Connection) -> list[Unconfirmed]:
    return [
        Unconfirmed(host, pane, about, limit, by, None if yes is None else bool(yes), option)
        for host, pane, about, limit, by, yes, option in db.execute("SELECT * FROM unconfirmed_requests ORDER BY rowid")
    ]


def replace_unconfirmed(db: Connection, requests: Iterable[Unconfirmed]) -> None:
    db.execute("DELETE FROM unconfirmed_requests")
    _add(db, requests)


def _add(db: Connection, requests: Iterable[Unconfirmed]) -> None:
    db.executemany("INSERT INTO unconfirmed_requests VALUES (?, ?, ?, ?, ?, ?, ?)", map(astuple, requests))


def _import_file(db: Connection, path: Path) -> None:
    try:
        if (stored := orjson.loads(path.read_bytes()))["version"] != 1:
            raise ValueError("its version is not known")
        _add(db, [Unconfirmed(**each) for each in stored["doubts"]])
    except (KeyError, TypeError, IntegrityError, ProgrammingError) as error:
        raise ValueError(error) from None


PART = Part({1: (_TABLE,)}, (OldFiles(matching("hosts.json"), _import_file),))

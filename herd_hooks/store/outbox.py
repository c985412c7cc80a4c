"""The outbox's table. Each row is one record of `notify/outbox.py`, as JSON."""

import time
from collections.abc import Collection, Mapping
from pathlib import Path
from sqlite3 import Connection
from typing import Literal

import orjson

from herd_hooks.store.part import OldFiles, Part, matching

Kind = Literal["waiting", "push", "contact"]
Key = tuple[str, Kind, str]  # the channel, the kind of record, and its name

_TABLE = """CREATE TABLE outbox (
    channel TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, changed REAL NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (channel, kind, name)
)"""


def read(db: Connection, channel: str) -> dict[Kind, dict[str, str]]:
    """One channel's records, by kind and name, in the order of their last change."""
    found: dict[Kind, dict[str, str]] = {}
    for kind, name, data in db.execute(
        "SELECT kind, name, data FROM outbox WHERE channel = ? ORDER BY changed", [channel]
    ):
        found.setdefault(kind, {})[name] = data
    return found


def write(db: Connection, changes: Mapping[Key, str | None]) -> None:
    """Save records. None deletes one."""
    for key, data in changes.items():
        if data is None:
            db.execute("DELETE FROM outbox WHERE channel = ? AND kind = ? AND name = ?", key)
        else:
            db.execute("INSERT OR REPLACE INTO outbox VALUES (?, ?, ?, ?, ?)", [*key, time.time(), data])


def forget(db: Connection, *, but: Collection[str], before: float) -> None:
    """Delete the old records of all other channels."""
    marks = ", ".join("?" * len(but))
    db.execute(f"DELETE FROM outbox WHERE changed < ? AND channel NOT IN ({marks})", [before, *but])


def _import_phone(db: Connection, path: Path) -> None:
    """Take over phone.json, so that the buttons which are on the phones still work."""
    saved = orjson.loads(path.read_bytes())
    try:
        channel = f"ntfy {saved['topic']}"
        records: dict[Key, object] = {(channel, "contact", ""): {"cursor": saved["since"]}}
        for question, push in saved["pushes"].items():
            is_answering = bool(push["spent"]) and not (push["buttons"] or push["is_closed"] or push["is_due"])
            records[channel, "push", question] = push | {"references": [question], "is_answering": is_answering}
    except (KeyError, TypeError, AttributeError):
        raise ValueError("it is no record of pushes") from None
    write(db, {key: orjson.dumps(record).decode() for key, record in records.items()})


PART = Part({1: (_TABLE,)}, (OldFiles(matching("phone.json"), _import_phone),))

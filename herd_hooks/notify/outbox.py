"""The outbox: each channel's waiting notifications, its questions' pushes, and its place in the replies.

It is kept in memory and copied to the store, so that a full disk stops no notification.
"""

import contextlib
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, partial
from sqlite3 import Connection
from typing import Any, Protocol, TypeVar

import orjson
from pydantic import TypeAdapter

from herd_hooks.notify.channel import Message
from herd_hooks.store import outbox as rows
from herd_hooks.store.database import Store, StoreError

Record = TypeVar("Record")

_UNUSED_KEPT = 7 * 86_400
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(slots=True)
class Waiting:
    """A notification that has not gone out yet."""

    message: Message
    since: float


@dataclass(slots=True)
class Push:
    """One question's message on one channel."""

    title: str = ""
    text: str = ""
    host: str | None = None
    references: list[str] = field(default_factory=list)  # of its messages, the latest last
    buttons: dict[str, tuple[str, dict[str, Any]]] = field(default_factory=dict)  # token: label and reply
    spent: list[str] = field(default_factory=list)  # tokens that answer nothing any more
    presses: list[str] = field(default_factory=list)  # the ids of those that were dealt with
    note: str = ""  # why it is sent again
    answer: str = ""  # what was answered on this channel, in words
    is_due: bool = True  # the service does not have it as it should be
    is_reminder: bool = False  # only a reminder makes it due
    is_answering: bool = False
    is_closed: bool = False

    def spend(self) -> None:
        self.spent, self.buttons = [*self.spent, *self.buttons][-24:], {}


@dataclass(slots=True)
class Contact:
    """Where a channel stands with its service."""

    cursor: str = ""
    heard_at: float = 0  # when all replies had last been read
    limit: str = ""  # why the service wants no request
    limit_ends: float = 0


class Commits(Protocol):
    """The daemon's one way to write to the store."""

    store: Store
    on_loss: list[Callable[[], None]]

    def put(
        self, key: Hashable, write: Callable[[Connection], object], on_committed: Callable[[], object] | None = None
    ) -> None: ...

    def commit(self) -> bool: ...


class Outbox:
    def __init__(self, commits: Commits) -> None:
        self.commit = commits.commit
        self._commits = commits
        self._boxes: dict[str, Box] = {}
        self._stored: set[rows.Key] = set()
        self._unsaved: dict[rows.Key, object | None] = {}
        self._written: dict[rows.Key, str | None] = {}
        commits.on_loss.append(self._save_all)

    def box(self, channel: str) -> "Box":
        """One channel's part, with what an earlier daemon has left in it."""
        if channel not in self._boxes:
            self._boxes[channel] = box = Box(self, channel)
            with contextlib.suppress(StoreError), self._commits.store.reading() as db:
                box.load(saved := rows.read(db, channel))
                self._stored.update((channel, kind, name) for kind, names in saved.items() for name in names)
        return self._boxes[channel]

    def forget_unused(self) -> None:
        """Delete what channels that are long out of use have left. One may be off only until a file is mended."""
        forget = partial(rows.forget, but=list(self._boxes), before=time.time() - _UNUSED_KEPT)
        self._commits.put("old outbox", forget)

    def note(self, key: rows.Key, record: object | None) -> None:
        """Save a record with the next commit, as it is by then. None deletes it."""
        if record is None and key not in self._stored:
            self._unsaved.pop(key, None)
        else:
            self._unsaved[key] = record
            self._commits.put("outbox", self._write, self._forget_written)

    def _save_all(self) -> None:
        for box in self._boxes.values():
            for key, record in box.records().items():
                self.note(key, record)

    def _write(self, db: Connection) -> None:
        self._written = {
            key: None if each is None else orjson.dumps(each).decode() for key, each in self._unsaved.items()
        }
        rows.write(db, self._written)

    def _forget_written(self) -> None:
        for key, data in self._written.items():
            (self._stored.add if data else self._stored.discard)(key)
            self._unsaved.pop(key, None)


class Box:
    """One channel's part of the outbox. After a change to a record, call the method that saves it."""

    def __init__(self, outbox: Outbox, channel: str) -> None:
        self.waiting: dict[int, Waiting] = {}  # oldest first
        self.pushes: dict[str, Push] = {}  # by the question's id
        self.contact = Contact()
        self._outbox, self._channel = outbox, channel
        self._last_number = 0

    def load(self, saved: dict[rows.Kind, dict[str, str]]) -> None:
        waiting = _parsed(Waiting, saved.get("waiting", {}))
        self.waiting = {number: waiting[str(number)] for number in sorted(map(int, waiting))}
        self.pushes = _parsed(Push, saved.get("push", {}))
        self.contact = _parsed(Contact, saved.get("contact", {})).get("", self.contact)
        self._last_number = max(self.waiting, default=0)

    def records(self) -> dict[rows.Key, object]:
        records: dict[rows.Key, object] = {(self._channel, "contact", ""): self.contact}
        records |= {(self._channel, "waiting", str(number)): each for number, each in self.waiting.items()}
        return records | {(self._channel, "push", question): each for question, each in self.pushes.items()}

    def add(self, message: Message) -> None:
        self._last_number += 1
        self.waiting[self._last_number] = waiting = Waiting(message, time.time())
        self._outbox.note((self._channel, "waiting", str(self._last_number)), waiting)

    def remove(self, number: int) -> None:
        del self.waiting[number]
        self._outbox.note((self._channel, "waiting", str(number)), None)

    def save_push(self, question: str) -> None:
        self._outbox.note((self._channel, "push", question), self.pushes.get(question))

    def save_contact(self) -> None:
        self._outbox.note((self._channel, "contact", ""), self.contact)

    def commit(self) -> None:
        """Call it before a button leaves or a reply is acted on, so that a crash repeats neither."""
        self._outbox.commit()


def _parsed(kind: type[Record], saved: dict[str, str]) -> dict[str, Record]:
    """Read the records of one kind. One that is damaged costs at most a second push."""
    records: dict[str, Record] = {}
    for key, data in saved.items():
        with contextlib.suppress(ValueError):
            records[key] = _adapter(kind).validate_json(data)
    return records

"""What has been pushed and pressed. It is saved before either takes effect, so a restart repeats neither."""

import contextlib
import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import TypeAdapter

from herd_hooks.system.machine.files import write_atomically

_CLOSED_KEPT = 200


@dataclass(slots=True)
class Push:
    """One question's push."""

    title: str = ""
    buttons: dict[str, tuple[str, dict[str, Any]]] = field(default_factory=dict)  # token: label and reply
    spent: list[str] = field(default_factory=list)  # tokens that answer nothing any more
    presses: list[str] = field(default_factory=list)  # the ids of those that were dealt with
    note: str = ""  # why it is sent again
    is_due: bool = True  # the phones do not have it as it should be
    is_closed: bool = False

    def spend(self) -> None:
        self.spent, self.buttons = [*self.spent, *self.buttons][-12:], {}


@dataclass(slots=True)
class Ledger:
    topic: str  # a digest: with another topic, the old buttons are void
    version: Literal[1] = 1
    since: str = ""  # the id of the last reply that was read
    pushes: dict[str, Push] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path, topic_url: str) -> "Ledger":
        """One that cannot be read only costs the open questions a second push."""
        topic = hashlib.sha256(topic_url.encode()).hexdigest()[:16]
        with contextlib.suppress(OSError, ValueError):
            if (saved := TypeAdapter(cls).validate_json(path.read_bytes())).topic == topic:
                return saved
        return cls(topic)

    def save(self, path: Path) -> None:
        closed = [question for question, push in self.pushes.items() if push.is_closed and not push.is_due]
        for question in closed[:-_CLOSED_KEPT]:
            del self.pushes[question]
        write_atomically(path, orjson.dumps(self), durable=False)

    def find(self, token: str) -> tuple[str, Push] | None:
        return next(((id_, push) for id_, push in self.pushes.items() if token in (*push.buttons, *push.spent)), None)

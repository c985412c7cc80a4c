"""What one host has told of its panes. While that may be out of date, none of it is shown as current."""

from typing import Any

from herd_hooks.daemon.hosts.shapes import MAX_ITEMS
from herd_hooks.system.machine import clock
from herd_hooks.system.remote.channel import MalformedError

Message = dict[str, Any]

_MOST_BYTES = 20_000_000
_PARTS = {"panes": "pane", "questions": "id", "queue": "id"}


class Mirror:
    def __init__(self, host: str) -> None:
        self.about: Message = {"summary": "", "modes": [], "problems": [], "timed": []}
        self.panes: dict[str, Message] = {}
        self.questions: dict[str, Message] = {}
        self.queue: dict[str, Message] = {}
        self._host = host
        self._heard: dict[str, float] = {}  # when each question's `waited` was true
        self._sizes: dict[str, int] = {}

    def take(self, update: Message) -> None:
        self.about = update.get("about", {}).get("about", self.about)
        for part, id_key in _PARTS.items():
            items: dict[str, Message] = getattr(self, part)
            for key, item in update.get(part, {}).items():
                if item is None:
                    for each in (items, self._heard, self._sizes):
                        each.pop(key, None)
                else:
                    items[key] = item | {id_key: key, "host": self._host}
                    self._heard[key], self._sizes[key] = clock.steady(), len(repr(item))
            if len(items) > MAX_ITEMS:
                raise MalformedError(f"over {MAX_ITEMS:,} {'messages' if part == 'queue' else part}")
        if sum(self._sizes.values()) > _MOST_BYTES:
            raise MalformedError(f"over {_MOST_BYTES // 10**6} MB about its panes")

    def current_panes(self) -> list[Message]:
        return [self.panes[pane] | {"stale": False} for pane in self._pane_ids()]

    def stale_panes(self) -> list[Message]:
        return [_as_stale(self.panes[pane]) for pane in self._pane_ids()]

    def current_questions(self) -> list[Message]:
        now = clock.steady()
        return [
            each | {"waited": round(each["waited"] + now - self._heard[key], 3)} for key, each in self.questions.items()
        ]

    def _pane_ids(self) -> list[str]:
        return sorted(self.panes, key=lambda pane: int(pane[1:]))


def _as_stale(pane: Message) -> Message:
    reason = f"{pane['host']} cannot be reached; the pane was last {pane['state']}"
    unknown: Message = {
        "since": None,
        "question": None,
        "needs_person": False,
        "unread": False,
        "pending": [],
        "confidence": 0,
    }
    return pane | unknown | {"stale": True, "state": "stale", "reason": reason, "unwatched": reason}

"""What one host has told of its panes. While that may be out of date, none of it is shown as current."""

import math
from collections.abc import Mapping
from typing import TypeVar, cast

from herd_hooks.daemon.hosts.messages import Update
from herd_hooks.engine.status_types import MAX_ITEMS, Overview, PaneStatus, QuestionStatus, QueuedTask
from herd_hooks.engine.summary import Tally, tally_status
from herd_hooks.system.machine import clock
from herd_hooks.system.remote.channel import MalformedError

Item = TypeVar("Item", bound=Mapping[str, object])

_MOST_BYTES = 20_000_000


class Mirror:
    def __init__(self, host: str) -> None:
        self.about: Overview = {"summary": "", "modes": [], "problems": [], "timed": []}
        self.panes: dict[str, PaneStatus] = {}
        self.questions: dict[str, QuestionStatus] = {}
        self._in_panes: dict[str, QueuedTask] = {}
        self._pool: dict[str, QueuedTask] = {}
        self._host = host
        self._heard: dict[str, float] = {}  # when each question's `waited` was true
        self._sizes: dict[str, int] = {}

    @property
    def queue(self) -> dict[str, QueuedTask]:
        """The waiting tasks by id, in the host's own order."""

        def order(task: QueuedTask) -> tuple[float, str, int]:
            return (
                (int(task["pane"][1:]), "", task["place"])
                if task["pane"]
                else (math.inf, task["project"] or "", task["place"])
            )

        return {task["id"]: task for task in sorted((self._pool | self._in_panes).values(), key=order)}

    def take(self, update: Update) -> None:
        self.about = update.get("about", {}).get("about", self.about)
        self._take("panes", self.panes, "pane", update.get("panes", {}))
        self._take("questions", self.questions, "id", update.get("questions", {}))
        self._take("tasks", self._pool, "id", update.get("pool", {}))
        self._take("tasks", self._in_panes, "id", update.get("queue", {}))
        if sum(self._sizes.values()) > _MOST_BYTES:
            raise MalformedError(f"over {_MOST_BYTES // 10**6} MB about its panes")

    def _take(self, what: str, items: dict[str, Item], id_key: str, changes: Mapping[str, Item | None]) -> None:
        for key, item in changes.items():
            if item is None:
                for each in (items, self._heard, self._sizes):
                    each.pop(key, None)
            else:
                items[key] = cast(Item, {**item, id_key: key, "host": self._host})
                self._heard[key], self._sizes[key] = clock.steady(), len(repr(item))
        if len(items) > MAX_ITEMS:
            raise MalformedError(f"over {MAX_ITEMS:,} {what}")

    def tally(self) -> Tally:
        asking = [each["pane"] for each in self.questions.values()]
        return tally_status(self.panes.values(), asking, self.about.get("broken", self.about["problems"]))

    def current_panes(self) -> list[PaneStatus]:
        return [self.panes[pane] | {"stale": False} for pane in self._pane_ids()]

    def stale_panes(self) -> list[PaneStatus]:
        return [_as_stale(self.panes[pane]) for pane in self._pane_ids()]

    def current_questions(self) -> list[QuestionStatus]:
        now = clock.steady()
        return [
            each | {"waited": round(each["waited"] + now - self._heard[key], 3)} for key, each in self.questions.items()
        ]

    def _pane_ids(self) -> list[str]:
        return sorted(self.panes, key=lambda pane: int(pane[1:]))


def _as_stale(pane: PaneStatus) -> PaneStatus:
    reason = f"{pane['host']} cannot be reached; the pane was last {pane['state']}"
    return pane | {
        "stale": True,
        "state": "stale",
        "confidence": 0,
        "reason": reason,
        "unwatched": reason,
        "since": None,
        "question": None,
        "needs_person": False,
        "unread": False,
        "pending": [],
    }

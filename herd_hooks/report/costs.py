"""Add to a report what each agent, task and project used in its time."""

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from herd_hooks.engine.status_types import Usage
from herd_hooks.engine.work import Task
from herd_hooks.rules.settings import Price
from herd_hooks.store import usage as stored
from herd_hooks.text.usage import total_of

Item = dict[str, Any]


class Costs:
    """Sums the stored requests of a report's period."""

    def __init__(
        self, db: Connection, prices: Mapping[str, Price], since: float | None = None, until: float | None = None
    ) -> None:
        self._db, self._prices = db, prices
        self._since, self._until = since or -math.inf, until or math.inf
        self._stays = stored.read_stays(db, self._since)
        self._of_conversation, self._of_pane = defaultdict[str, list[int]](list), defaultdict[object, list[int]](list)
        for number, stay in self._stays.items():
            self._of_conversation[stay.conversation].append(number)
            self._of_pane[stay.server, stay.pane, stay.agent].append(number)

    def of_task(self, task: Task) -> Usage | None:
        """All that its conversation used from its first key to its end, with every try."""
        if task.began_at is None or task.conversation is None:
            return None
        return self._usage(self._of_conversation[task.conversation], task.began_at, task.ended_at or math.inf)

    def add_to_panes(self, panes: list[Item]) -> None:
        """An agent's share begins when it was first seen, and ends when the next in its pane was."""
        next_began: dict[object, float] = {}
        for pane in reversed(panes):
            key, timeline = (pane["server"], pane["pane"], pane["agent"]), pane["timeline"]
            began = datetime.fromisoformat(timeline[0]["start"]).timestamp() if timeline else math.inf
            stays = self._of_pane[key]
            pane["usage"] = self._usage(stays, began, next_began.get(key, math.inf))
            pane["project"] = _project_of(pane, [self._stays[each] for each in stays])
            next_began[key] = min(began, next_began.get(key, math.inf))

    def _usage(self, stays: list[int], began: float, ended: float) -> Usage | None:
        began, ended = max(began, self._since), min(ended, self._until)
        troubled = (each for each in stays if self._stays[each].problem and self._stays[each].read_at >= began)
        is_whole = all(stored.has_request_after(self._db, each, ended) for each in troubled)
        return stored.bill_of(self._db, stays, self._prices, began, ended).as_usage(is_whole=is_whole)


def _project_of(pane: Item, stays: list[stored.Stay]) -> str | None:
    here = (stay.project for stay in stays if stay.folder == pane["folder"])
    return next(here, None) or pane["folder"]


def totals_of(panes: list[Item]) -> Item:
    """The report's `usage` and `projects`. An agent that never worked leaves nothing out."""
    worked = [
        pane
        for pane in panes
        if pane.get("usage") or (pane["agent"] and (pane["turns"] or "working" in pane["seconds"]))
    ]
    by_project: dict[tuple[str | None, str | None], list[Item]] = defaultdict(list)
    for pane in worked:
        by_project[pane.get("host"), str(pane.get("project") or pane["folder"] or "") or None].append(pane)
    projects: list[Item] = [
        {"host": host, "project": project, "usage": total_of(each.get("usage") for each in members)}
        for (host, project), members in by_project.items()
    ]
    projects.sort(key=lambda each: -(each["usage"]["cost"] or 0))
    return {"usage": total_of(pane.get("usage") for pane in worked) if worked else None, "projects": projects}

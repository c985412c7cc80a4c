"""The stretch of time that a report covers, and how much of it a daemon watched."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from herd_hooks.system.log.reader import Entry


@dataclass(slots=True)
class Period:
    since: float
    now: float = -math.inf
    watched: float = 0  # a clock that runs only after `since`, and only while a daemon does
    is_watched: bool = True  # a rotated log begins while one runs

    def advance(self, moment: float) -> None:
        """Never backwards, so that a clock that was set back counts no time twice."""
        if self.is_watched and self.now > -math.inf:
            self.watched += max(0, moment - max(self.now, self.since))
        self.now = max(self.now, moment)

    @property
    def has_begun(self) -> bool:
        return self.now >= self.since

    def span(self, start: float, end: float) -> dict[str, Any]:
        start = max(start, self.since)
        return {"start": iso(start), "end": iso(end), "seconds": round(end - start, 3)}


def iso(epoch: float) -> str:
    return datetime.fromtimestamp(epoch, UTC).astimezone().isoformat(timespec="milliseconds")


def text_of(entry: Entry, key: str) -> str:
    """Empty where the entry has no text, whatever else a damaged line holds there."""
    value = entry.get(key)
    return value if isinstance(value, str) else ""


def seconds_of(entry: Entry, key: str) -> float:
    value = entry.get(key)
    return value if isinstance(value, int | float) and 0 <= value < 1e9 else 0

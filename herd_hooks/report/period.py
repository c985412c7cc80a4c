"""The stretch of time that a report covers, and how much of it a daemon watched."""

import math
from dataclasses import dataclass
from typing import Any

from herd_hooks.log.entries import iso


@dataclass(slots=True)
class Period:
    since: float
    now: float = -math.inf
    watched: float = 0  # a clock that runs only after `since`, and only while a daemon does
    is_watched: bool = True  # a log whose start is gone begins while one runs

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

"""Named timers for each pane, on the steady clock."""

import heapq
from collections.abc import Iterator
from typing import Literal, get_args

Timer = Literal["routine", "capture", "burst", "job", "announce", "remind", "losses", "pool"]


class Timers:
    def __init__(self) -> None:
        self._due: dict[tuple[str, Timer], float] = {}
        self._heap: list[tuple[float, str, Timer]] = []

    def set(self, pane: str, timer: Timer, due: float) -> None:
        """A timer that is already set to go off sooner stays: whoever it wakes sets it again."""
        if due < self._due.get((pane, timer), float("inf")):
            self._due[pane, timer] = due
            heapq.heappush(self._heap, (due, pane, timer))
            self._shed_stale()

    def drop(self, pane: str) -> None:
        for timer in get_args(Timer):
            self._due.pop((pane, timer), None)
        self._shed_stale()

    def next_due(self) -> float | None:
        while self._heap and self._due.get(self._heap[0][1:]) != self._heap[0][0]:
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else None

    def pop_due(self, now: float) -> Iterator[tuple[str, Timer]]:
        """Timers that are set meanwhile wait for the next call."""
        ready = []
        while (due := self.next_due()) is not None and due <= now:
            ready.append(heapq.heappop(self._heap)[1:])
            del self._due[ready[-1]]
        yield from ready

    def _shed_stale(self) -> None:
        if len(self._heap) > 4 * len(self._due) + 64:
            self._heap = sorted((at, *key) for key, at in self._due.items())

"""End the modes and pauses that were set for a while."""

import asyncio
import math
import time
from collections.abc import Callable

from herd_hooks.daemon.journal import Journal
from herd_hooks.log.expiry import expiry
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.options import Timed, end_timed


class TimedOptions:
    def __init__(self, tmux: Tmux, journal: Journal) -> None:
        self.changes: list[Timed] = []
        self.on_change: Callable[[], None] = lambda: None
        self._tmux, self._journal = tmux, journal
        self._next_end = -math.inf  # one may have ended while no daemon ran
        self._one_at_a_time = asyncio.Lock()

    @property
    def is_due(self) -> bool:
        """By the wall clock, which goes on while a laptop sleeps."""
        return time.time() >= self._next_end

    @property
    def left(self) -> float:
        """Until the next one ends. One that is overdue has met an error, which is not retried at once."""
        return 1 if self.is_due else self._next_end - time.time()

    async def follow(self, shown: str) -> None:
        """Something in tmux has changed, perhaps the record or a timed option. `shown` holds the record, if any."""
        if self.changes or '"changes"' in shown:
            await self._read(only_if_due=False)

    async def end_due(self) -> None:
        """No pane may be captured before this has returned, or a mode that is over could still act."""
        if self.is_due:
            await self._read(only_if_due=True)

    async def _read(self, *, only_if_due: bool) -> None:
        async with self._one_at_a_time:
            if only_if_due and not self.is_due:
                return
            ended, self.changes = await asyncio.to_thread(end_timed, self._tmux)
            had_end, self._next_end = self._next_end, min((each.until for each in self.changes), default=math.inf)
        for each in ended:
            self._journal.log(*expiry(each.as_json()))
        if ended or -math.inf < had_end != self._next_end:
            self.on_change()

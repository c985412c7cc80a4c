"""Take turns on each channel, so that neither a silent channel nor a noisy pane holds up another."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from herd_hooks.errors import HerdError

_AT_ONCE = 8  # on one channel
_WAITING_PER_PANE = 100
_WAITING = 1_000


class Queues:
    """A pane's notices go out on a channel one at a time, and so in their order."""

    def __init__(self) -> None:
        self._slots: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE))
        self._turns: WeakValueDictionary[tuple[str, str | None], asyncio.Lock] = WeakValueDictionary()
        self._waiting: defaultdict[str, Counter[str | None]] = defaultdict(Counter)

    @asynccontextmanager
    async def turn(self, channel: str, pane: str | None) -> AsyncIterator[None]:
        """Raises HerdError if too many wait already."""
        waiting = self._waiting[channel]
        if waiting[pane] >= _WAITING_PER_PANE or waiting.total() >= _WAITING:
            raise HerdError("notifications come faster than they can go out; give the rule a cooldown")
        waiting[pane] += 1
        try:
            async with self._turns.setdefault((channel, pane), asyncio.Lock()), self._slots[channel]:
                yield
        finally:
            waiting -= Counter([pane])

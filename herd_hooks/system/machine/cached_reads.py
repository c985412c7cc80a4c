"""Remember what a blocking read gave. It runs in a thread, because a folder may be on a network that has stopped."""

import asyncio
import time
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_ANSWERS_WITHIN = 0.5
_REMEMBERED = 1024


class CachedReads(Generic[Key, Value]):
    def __init__(self, read: Callable[[Key], Value]) -> None:
        self._read = read
        self._known: dict[Key, tuple[Value, float]] = {}
        self._reading: dict[Key, tuple[asyncio.Future[None], float]] = {}

    def get(self, key: Key) -> Value | None:
        """None if it has never answered."""
        return self._known[key][0] if key in self._known else None

    def begin(self, keys: Iterable[Key], *, max_age: float) -> None:
        """Begin to read those that are unknown or older than `max_age` seconds."""
        now = time.monotonic()
        for key in keys:
            if key not in self._reading and (key not in self._known or now >= self._known[key][1] + max_age):
                self._reading[key] = (asyncio.ensure_future(self._remember(key)), now)

    async def update(self, keys: Iterable[Key], *, max_age: float) -> None:
        """As `begin`, and wait for their reads, but not again for one that hangs. Raises what a read has raised."""
        wanted = set(keys)
        self.begin(wanted, max_age=max_age)
        under_way = (self._reading[key] for key in wanted if key in self._reading)
        if awaited := [reading for reading, began in under_way if time.monotonic() < began + _ANSWERS_WITHIN]:
            for ended in (await asyncio.wait(awaited, timeout=_ANSWERS_WITHIN))[0]:
                ended.result()

    async def _remember(self, key: Key) -> None:
        try:
            value = await asyncio.to_thread(self._read, key)
        finally:
            del self._reading[key]
        self._known.pop(key, None)
        self._known[key] = (value, time.monotonic())
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]

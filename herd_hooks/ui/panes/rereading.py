"""Keep a dialog up to date with what the status does not carry."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

READ_EVERY = 2


class Rereading:
    """The pause counts from the end of a reading, so that a slow host's is not cut off by the next."""

    def __init__(self, read: Callable[[], Awaitable[None]]) -> None:
        self._read, self._is_due = read, asyncio.Event()

    def hurry(self) -> None:
        self._is_due.set()

    async def run(self) -> None:
        """Read until it is cancelled."""
        while True:
            self._is_due.clear()
            await self._read()
            with suppress(TimeoutError):
                async with asyncio.timeout(READ_EVERY):
                    await self._is_due.wait()

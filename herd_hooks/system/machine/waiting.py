"""Wait for a condition that nothing announces. Both return its first true value, or None once the time is up."""

import time
from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")


def wait_for(condition: Callable[[], Value], seconds: float, *, every: float = 0.02) -> Value | None:
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(every)
    return value or None


async def await_for(condition: Callable[[], Value], seconds: float, *, every: float = 0.02) -> Value | None:
    import asyncio  # which `start` and `stop` can do without

    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        await asyncio.sleep(every)
    return value or None

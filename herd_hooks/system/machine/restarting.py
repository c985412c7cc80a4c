"""Keep a part of the daemon running through faults of our own."""

import asyncio
from collections.abc import Awaitable, Callable

_AFTER_A_FAULT = 30


async def keep_running(run: Callable[[], Awaitable[None]], on_fault: Callable[[Exception], object]) -> None:
    """Run it until it returns. What it raises is reported, and after a pause it starts again."""
    while True:
        try:
            return await run()
        except Exception as error:
            on_fault(error)
        await asyncio.sleep(_AFTER_A_FAULT)

"""Hear of changes to the files in some folders."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from watchfiles import watch


async def watch_folders(
    folders: Iterable[Path | str], stop: threading.Event, *, debounce: int, step: int
) -> AsyncGenerator[set[str]]:
    """Yield the paths that have changed, until `stop` is set. The times are in milliseconds.

    watchfiles' own `awatch` would load anyio's event loop and OpenSSL, which take 3 MB.
    """
    changes = watch(
        *folders, watch_filter=None, recursive=False, debounce=debounce, step=step, stop_event=stop, rust_timeout=0
    )
    loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
    try:
        while batch := await loop.run_in_executor(thread, next, changes, None):
            yield {path for _, path in batch}
    finally:
        stop.set()
        thread.shutdown(wait=False)

"""Run work beside the engine. What it raises is logged, and all of it ends with the daemon."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any, TypeVar

from herd_hooks.daemon.journal import Journal

Result = TypeVar("Result")


class Background:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def spawn(self, work: Coroutine[Any, Any, Result], pane: str | None = None) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(partial(self._forget, pane))
        return task

    def _forget(self, pane: str | None, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._journal.fault(pane, error)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

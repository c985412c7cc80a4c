"""Find out whether an answer or a task, whose reply a broken link has lost, took effect here."""

import asyncio
from collections.abc import Collection
from pathlib import Path
from typing import cast

from herd_hooks.client import replies, requests
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.core import Engine
from herd_hooks.errors import HerdError
from herd_hooks.store.database import read_store
from herd_hooks.store.log_reader import find_outcome
from herd_hooks.store.work import find_task
from herd_hooks.system.machine import clock
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.system.machine.waiting import await_for
from herd_hooks.system.remote.wire import GOOD_FOR

_SETTLES_WITHIN = 15


async def look_up_outcome(
    engine: Engine, journal: Journal, socket: str, under_way: Collection[float], asked: requests.Outcome
) -> replies.Outcome:
    """Replies only once the lost request can no longer arrive, and is not at work. Its time limit names it."""
    key, limit = asked.about, asked.limit
    await asyncio.sleep(min(limit - clock.steady(), GOOD_FOR))

    def is_waiting() -> bool:
        return any(each["id"] == key for each in engine.questions())

    def is_settled() -> bool:
        return limit not in under_way and (is_waiting() or key not in engine.open_question_ids())

    if not await await_for(is_settled, _SETTLES_WITHIN):
        raise HerdError("it is still being answered")
    if is_waiting():
        return {"is_open": True, "entry": None}
    journal.flush()
    return {"is_open": False, "entry": await in_own_thread(lambda: _look_up(state_dir(socket), key))}


def _look_up(folder: Path, key: str) -> replies.Closing | None:
    """The log may have been cleared, but a task that arrived is still among the store's tasks."""
    with read_store(folder) as db:
        if find_task(db, key):
            return {}
    return cast(replies.Closing | None, find_outcome(folder, key))

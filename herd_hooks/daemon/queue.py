"""The requests behind `send`, `queue` and `wait`."""

import asyncio
import contextlib
import secrets
from collections.abc import Callable, Coroutine
from typing import Any

from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.state_saver import StateSaver
from herd_hooks.engine.events import Dequeue, Enqueue, Event
from herd_hooks.engine.queries import Queries
from herd_hooks.errors import HerdError
from herd_hooks.rules.task_text import clean_task
from herd_hooks.rules.values import STATES
from herd_hooks.store.database import StoreError

Message = dict[str, Any]


async def send(
    engine: Queries, saver: StateSaver, panes: list[str], text: str, ids: list[str] | None = None
) -> Message:
    """Queue the text for all of the panes or for none. It would outlive a power cut when this returns."""
    text = clean_task(text)
    if refusal := next(filter(None, map(engine.queue_refusal, panes)), None):
        raise HerdError(refusal)
    ids = ids or [f"m{secrets.token_hex(4)}" for _ in panes]
    saver.enqueue([Enqueue(pane, task_id, text) for pane, task_id in zip(panes, ids, strict=True)])
    queued = [each for each in engine.queue() if each["id"] in ids]
    try:
        await saver.sync()
    except StoreError as error:
        raise HerdError(f"queued {', '.join(ids)}, which a power cut could lose: {error}") from None
    return {"queue": queued}


def remove(engine: Queries, feed: Callable[[Event], object], ids: list[str]) -> Message:
    found = {each["id"]: each for each in engine.queue() if each["id"] in ids}
    if missing := [each for each in ids if each not in found]:
        raise HerdError(f"{missing[0]} is not waiting; it may have been sent, and `herd-hooks queue` lists the rest")
    for task in found.values():
        feed(Dequeue(task["pane"], task["id"]))
    return {"removed": list(found.values())}


async def wait(engine: Queries, changes: Changes, pane: str, states: list[str], seconds: float | None) -> Message:
    if unknown := [state for state in states if state not in STATES]:
        raise HerdError(f"{unknown[0]!r} is not a state; use one of {', '.join(STATES)}")
    changed = asyncio.Event()
    with changes.gathered.calling(changed.set), contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while pane in engine and not engine.has_reached(pane, states):
                changed.clear()
                await changed.wait()
    if pane not in engine:
        raise HerdError(f"{pane} has closed")
    status = engine.describe(pane)
    if not engine.has_reached(pane, states):
        raise HerdError(f"the time is up, and {pane} is still {status['state']}")
    return dict(status)


async def while_client_stays(client: asyncio.StreamReader, work: Coroutine[Any, Any, None]) -> None:
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(client.read(1))
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            working.result()
    finally:
        working.cancel()
        leaving.cancel()

"""The requests behind `send`, `queue` and `wait`."""

import asyncio
import contextlib
import secrets
from collections.abc import Coroutine
from typing import Any

from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.publisher import Publisher
from herd_hooks.engine.events import Dequeue, Enqueue
from herd_hooks.errors import HerdError
from herd_hooks.rules.templates import without_controls
from herd_hooks.rules.values import MAX_TEXT_LENGTH, STATES

Message = dict[str, Any]


def send(driver: Driver, panes: list[str], text: str, ids: list[str] | None = None) -> Message:
    """Queue the text for all of the panes or for none. It is on disk when this returns."""
    text = "\n".join(without_controls(line.expandtabs(4)).rstrip() for line in text.splitlines()).strip()
    if not text or len(text) > MAX_TEXT_LENGTH:
        fix = (
            f"has over {MAX_TEXT_LENGTH:,} characters; put it in a file, and name that"
            if text
            else "is empty; add text"
        )
        raise HerdError(f"the message {fix}")
    if refusal := next(filter(None, map(driver.engine.queue_refusal, panes)), None):
        raise HerdError(refusal)
    ids = ids or [f"m{secrets.token_hex(4)}" for _ in panes]
    for pane, message_id in zip(panes, ids, strict=True):
        driver.feed(Enqueue(pane, message_id, text))
    driver.saver.flush()
    return {"queue": [each for each in driver.engine.queue() if each["id"] in ids]}


def remove(driver: Driver, ids: list[str]) -> Message:
    found = {each["id"]: each for each in driver.engine.queue() if each["id"] in ids}
    if missing := [each for each in ids if each not in found]:
        raise HerdError(f"{missing[0]} is not waiting; it may have been sent, and `herd-hooks queue` lists the rest")
    for message in found.values():
        driver.feed(Dequeue(message["pane"], message["id"]))
    return {"removed": list(found.values())}


async def wait(driver: Driver, publisher: Publisher, pane: str, states: list[str], seconds: float | None) -> Message:
    if unknown := [state for state in states if state not in STATES]:
        raise HerdError(f"{unknown[0]!r} is not a state; use one of {', '.join(STATES)}")
    changed = asyncio.Event()
    publisher.listeners.add(changed.set)
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while pane in driver.engine and not driver.engine.has_reached(pane, states):
                    changed.clear()
                    await changed.wait()
    finally:
        publisher.listeners.discard(changed.set)
    if pane not in driver.engine:
        raise HerdError(f"{pane} has closed")
    status = driver.engine.describe(pane)
    if not driver.engine.has_reached(pane, states):
        raise HerdError(f"the time is up, and {pane} is still {status['state']}")
    return status


async def while_client_stays(client: asyncio.StreamReader, work: Coroutine[Any, Any, None]) -> None:
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(client.read(1))
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            working.result()
    finally:
        working.cancel()
        leaving.cancel()

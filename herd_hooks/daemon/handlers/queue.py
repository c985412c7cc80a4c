"""The requests behind `send`, `queue` and `wait`."""

import asyncio
import contextlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from herd_hooks.client import replies, requests
from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.handlers.finder import PaneFinder
from herd_hooks.daemon.handlers.serving import handles
from herd_hooks.daemon.state_saver import StateSaver
from herd_hooks.engine.events import Dequeue, Enqueue, Event
from herd_hooks.engine.queries import Queries
from herd_hooks.errors import HerdError
from herd_hooks.rules.task_text import clean_task
from herd_hooks.rules.values import STATES
from herd_hooks.store.database import StoreError


@dataclass(frozen=True, kw_only=True)
class QueueHandlers:
    engine: Queries
    feed: Callable[[Event], object]
    finder: PaneFinder
    saver: StateSaver
    changes: Changes

    @handles
    async def send(self, asked: requests.Send) -> replies.Queue:
        """Queue the text for all of the panes or for none. It would outlive a power cut when this returns."""
        text = clean_task(asked.text)
        captured = [await self.finder.captured(pane) for pane in dict.fromkeys(asked.panes)]
        panes = [await self.finder.known(pane) for pane in captured]  # one may have closed meanwhile
        if refusal := next(filter(None, map(self.engine.queue_refusal, panes)), None):
            raise HerdError(refusal)
        ids = asked.ids or [f"m{secrets.token_hex(4)}" for _ in panes]
        if len(ids) != len(panes):
            raise HerdError("the request is malformed; give one id for each pane")
        self.saver.enqueue([Enqueue(pane, task_id, text) for pane, task_id in zip(panes, ids, strict=True)])
        queued = [each for each in self.engine.queue() if each["id"] in ids]
        try:
            await self.saver.sync()
        except StoreError as error:
            raise HerdError(f"queued {', '.join(ids)}, which a power cut could lose: {error}") from None
        return {"queue": queued}

    @handles
    async def dequeue(self, asked: requests.Dequeue) -> replies.Removed:
        ids = asked.ids
        found = {each["id"]: each for each in self.engine.queue() if each["id"] in ids}
        if missing := [each for each in ids if each not in found]:
            raise HerdError(
                f"{missing[0]} is not waiting; it may have been sent, and `herd-hooks queue` lists the rest"
            )
        for task in found.values():
            self.feed(Dequeue(task["pane"], task["id"]))
        with contextlib.suppress(StoreError):  # they are removed all the same, and the daemon has warned
            await self.saver.sync()
        return {"removed": list(found.values())}

    @handles
    async def wait(self, asked: requests.Wait) -> replies.PaneStatus:
        pane, states = await self.finder.captured(asked.pane), list(asked.states)
        if unknown := [state for state in states if state not in STATES]:
            raise HerdError(f"{unknown[0]!r} is not a state; use one of {', '.join(STATES)}")
        changed = asyncio.Event()
        with self.changes.gathered.calling(changed.set), contextlib.suppress(TimeoutError):
            async with asyncio.timeout(asked.seconds):
                while pane in self.engine and not self.engine.has_reached(pane, states):
                    changed.clear()
                    await changed.wait()
        if pane not in self.engine:
            raise HerdError(f"{pane} has closed")
        status = self.engine.describe(pane)
        if not self.engine.has_reached(pane, states):
            raise HerdError(f"the time is up, and {pane} is still {status['state']}")
        return status

"""The requests behind `wait`."""

import asyncio
import contextlib
from collections import Counter
from dataclasses import dataclass

from herd_hooks.client import replies, requests
from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.handlers.finder import PaneFinder
from herd_hooks.daemon.handlers.serving import handles
from herd_hooks.daemon.state_saver import StateSaver
from herd_hooks.engine.queries import Queries
from herd_hooks.errors import HerdError
from herd_hooks.rules.values import STATES
from herd_hooks.system.machine import clock

_STUCK_AFTER = 5  # an agent may be starting, and a rule may be about to answer
_CHECK_EVERY = 1


@dataclass(frozen=True, kw_only=True)
class WaitHandlers:
    engine: Queries
    finder: PaneFinder
    saver: StateSaver
    changes: Changes

    @handles
    async def wait(self, asked: requests.Wait) -> replies.PaneStatus:
        pane, states, engine = await self.finder.captured(asked.pane), list(asked.states), self.engine
        if unknown := [state for state in states if state not in STATES]:
            raise HerdError(f"{unknown[0]!r} is not a state; use one of {', '.join(STATES)}")
        conversation, changed = engine.conversation_in(pane), asyncio.Event()

        def has_lost_its_agent() -> bool:
            if "exited" in states:
                return False
            has_left = conversation is not None and engine.conversation_in(pane) != conversation
            return has_left or engine.has_reached(pane, ["exited"])

        with self.changes.gathered.calling(changed.set), contextlib.suppress(TimeoutError):
            async with asyncio.timeout(asked.seconds):
                while pane in engine and not (engine.has_reached(pane, states) or has_lost_its_agent()):
                    changed.clear()
                    await changed.wait()
        if pane not in engine:
            raise HerdError(f"{pane} has closed")
        status = engine.describe(pane)
        if has_lost_its_agent():
            raise HerdError(f"the {'agent' if conversation else 'program'} in {pane} has ended")
        if not engine.has_reached(pane, states):
            raise HerdError(f"the time is up, and {pane} is still {status['state']}")
        return status

    @handles
    async def wait_for_tasks(self, asked: requests.WaitForTasks) -> replies.TasksWaited:
        ids, changed, reason = set(asked.ids), asyncio.Event(), None
        try:
            with self.changes.gathered.calling(changed.set):
                async with asyncio.timeout(asked.seconds):
                    reason = await self._until_ended_or_stuck(ids, changed)
        except TimeoutError:
            reason = "the time is up"
        found = (self.saver.find_task(each) for each in ids)
        return {"outcomes": dict(Counter(task.outcome if task else "removed" for task in found)), "reason": reason}

    async def _until_ended_or_stuck(self, ids: set[str], changed: asyncio.Event) -> str | None:
        """Returns what needs the person, or None if all have ended."""
        moved_at = clock.steady()
        while blockers := self.engine.task_blockers(ids):
            if not all(blockers):
                moved_at = clock.steady()
            elif clock.steady() >= moved_at + _STUCK_AFTER:
                return "; ".join(filter(None, blockers))
            changed.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), _CHECK_EVERY)
        return None

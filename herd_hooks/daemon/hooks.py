"""The `hook` request: tie a report to the pane whose own agent made it, and pass it to the engine."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from herd_hooks.daemon.tickets import Tickets
from herd_hooks.engine.events import Call, Ending, Event, Hooked, TurnEnded
from herd_hooks.engine.facts import Occupant
from herd_hooks.engine.queries import Queries
from herd_hooks.system.machine.lineage import agent_behind

_REPLY_TAKES = 0.3  # an approval that the hook no longer waits for would be logged, yet never given
_ID_IN_TITLE = 29  # characters of its session's id that Codex can put there


class _Report(BaseModel):
    agent: str
    pid: int
    session: str | None
    gives_up: float  # on the monotonic clock
    call: Call | None = None
    ending: Ending | None = None


async def take_report(
    engine: Queries, feed: Callable[[Event], object], tickets: Tickets, asked: dict[str, Any]
) -> bool:
    """Whether the hook is to approve."""
    report = _Report.model_validate(asked)
    left = report.gives_up - time.monotonic()
    owner = _find_owner(engine, report) if left > 0 else None
    if owner and report.ending:
        feed(TurnEnded(owner.pane, report.ending))
    if owner is None or report.call is None:
        return False
    call, within = report.call, report.gives_up - time.monotonic() - _REPLY_TAKES
    ended = tickets.submit(lambda ticket: Hooked(owner.pane, owner.program, call, ticket, within))
    await asyncio.wait([ended], timeout=left)
    return ended.done() and not ended.result().error


def _find_owner(engine: Queries, report: _Report) -> Occupant | None:
    """`TMUX_PANE` proves nothing: a nested agent inherits it, and Codex's shared daemon keeps its first pane's."""
    occupants = engine.occupants(report.agent)
    profiles, mark = engine.config.profiles.values(), (report.session or "")[:_ID_IN_TITLE]
    by_process = {each.process: each for each in occupants}
    if process := agent_behind(report.pid, report.agent, by_process, profiles):
        return by_process[process]
    titled = [each for each in occupants if len(mark) == _ID_IN_TITLE and mark in each.title]
    return titled[0] if len(titled) == 1 else None

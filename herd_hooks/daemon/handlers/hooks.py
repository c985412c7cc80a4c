"""The `hook` request: tie a report to the pane whose own agent made it, and pass it to the engine."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from herd_hooks.client import replies, requests
from herd_hooks.client.validation import read_argument
from herd_hooks.daemon.handlers.finder import PaneFinder
from herd_hooks.daemon.handlers.serving import handles
from herd_hooks.daemon.tickets import Tickets
from herd_hooks.engine.events import Call, Ending, Event, Hooked, Noticed, TurnEnded
from herd_hooks.engine.facts import Occupant
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.usage import Window
from herd_hooks.system.agents.identities import Identities
from herd_hooks.system.machine.programs import agent_behind

_REPLY_TAKES = 0.3  # an approval that the hook no longer waits for would be logged, yet never given
_ID_IN_TITLE = 29  # characters of its session's id that Codex can put there


@dataclass(frozen=True, kw_only=True)
class HookHandlers:
    engine: Queries
    feed: Callable[[Event], object]
    finder: PaneFinder
    tickets: Tickets
    take_windows: Callable[[str, list[Window]], None]
    identities: Identities

    @handles
    async def hook_table(self, asked: requests.HookTable) -> replies.HookTable:
        profile = self.engine.config.profiles.get(asked.agent)
        return {"table": profile.hooks.model_dump() if profile and profile.hooks else None}

    @handles
    async def hook(self, asked: requests.Hook) -> replies.HookVerdict:
        call, ending = read_argument(tuple[Call | None, Ending | None], (asked.call, asked.ending))
        await self.finder.meet_agent(asked.agent, asked.pane)
        left = asked.gives_up - time.monotonic()
        owner = _find_owner(self.engine, asked) if left > 0 else None
        if owner and self.identities.report(owner.pane, owner.program, asked.session) and call is None:
            self.feed(Noticed(owner.pane))
        if owner and asked.windows:
            self.take_windows(owner.pane, read_argument(list[Window], asked.windows))
        if owner and ending:
            self.feed(TurnEnded(owner.pane, ending))
        if owner is None or call is None:
            return {"approves": False}
        within = asked.gives_up - time.monotonic() - _REPLY_TAKES
        ended = self.tickets.submit(lambda ticket: Hooked(owner.pane, owner.program, call, ticket, within))
        await asyncio.wait([ended], timeout=left)
        return {"approves": ended.done() and not ended.result().error}


def _find_owner(engine: Queries, report: requests.Hook) -> Occupant | None:
    """`TMUX_PANE` proves nothing: a nested agent inherits it, and Codex's shared daemon keeps its first pane's."""
    occupants = engine.occupants(report.agent)
    profiles, mark = engine.config.profiles.values(), (report.session or "")[:_ID_IN_TITLE]
    by_process = {each.process: each for each in occupants}
    if process := agent_behind(report.pid, report.agent, by_process, profiles):
        return by_process[process]
    titled = [each for each in occupants if len(mark) == _ID_IN_TITLE and mark in each.title]
    return titled[0] if len(titled) == 1 else None

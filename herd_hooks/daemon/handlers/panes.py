"""The requests that explain or steer a pane, or all of them."""

import base64
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from herd_hooks.client import replies, requests
from herd_hooks.daemon.fifos import Fifos
from herd_hooks.daemon.handlers.finder import PaneFinder
from herd_hooks.daemon.handlers.probe import probe
from herd_hooks.daemon.handlers.serving import Client, handles
from herd_hooks.daemon.reloader import Reloader
from herd_hooks.engine.events import Cancel, Declared, Event, Rearm
from herd_hooks.engine.queries import Queries
from herd_hooks.errors import HerdError
from herd_hooks.rules.values import STATES
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.bindings import bind_keys


@dataclass(frozen=True, kw_only=True)
class PaneHandlers:
    engine: Queries
    feed: Callable[[Event], object]
    finder: PaneFinder
    batches: Batches
    fifos: Fifos
    reloader: Reloader
    unwatched: Mapping[str, str]  # why a pane has no pipe

    @handles
    async def why(self, asked: requests.Why) -> replies.Explanation:
        explanation = self.engine.explain(await self.finder.captured(asked.pane))
        explanation["unwatched"] = self.unwatched.get(asked.pane)
        return explanation

    @handles
    async def signal(self, asked: requests.Signal) -> replies.Done:
        if asked.state not in STATES:
            raise HerdError(f"{asked.state!r} is not a state; use one of {', '.join(STATES)}")
        self.feed(Declared(await self.finder.known(asked.pane), asked.state, json.dumps(asked.data or {})))
        return {}

    @handles
    async def cancel(self, asked: requests.Cancel) -> replies.Cancelled:
        cancelled: list[replies.RuleInPane] = []
        for pane in await self.finder.one_or_all(asked.pane):
            cancelled += [{"pane": pane, "rule": job["rule"]} for job in self.engine.pending(pane)]
            self.feed(Cancel(pane))
        return {"cancelled": cancelled}

    @handles
    async def rearm(self, asked: requests.Rearm) -> replies.Rearmed:
        rearmed: list[replies.RuleInPane] = []
        for pane in await self.finder.one_or_all(asked.pane):
            rearmed += [{"pane": pane, "rule": rule} for rule in self.engine.held_back(pane)]
            self.feed(Rearm(pane))
        return {"rearmed": rearmed}

    @handles
    async def record(self, asked: requests.Record, client: Client) -> None:
        if asked.pane not in self.fifos:
            raise HerdError(f"{asked.pane} has no pipe: {self.unwatched.get(asked.pane, 'see `herd-hooks doctor`')}")
        stop = self.fifos.tap(asked.pane, lambda data: client.push({"bytes": base64.b64encode(data).decode()}))
        try:
            client.push({"recording": asked.pane})
            await client.gone()
        finally:
            stop()

    @handles
    async def probe(self, asked: requests.Probe) -> replies.RoundTrip:
        return {"milliseconds": await probe(self.batches, self.fifos, asked.pane)}

    @handles
    async def refresh(self, asked: requests.Refresh) -> replies.Done:
        await self.reloader.refresh()
        await self.finder.catch_up()
        return {}

    @handles
    async def bind(self, asked: requests.Bind) -> replies.Done:
        await bind_keys(self.batches)
        return {}

"""The requests that only another host's link makes. Their modules are imported at the first one."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from herd_hooks.client import replies, requests
from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.handlers.serving import Client, handles
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.core import Engine
from herd_hooks.engine.status_types import ServerStatus

if TYPE_CHECKING:
    from herd_hooks.daemon.hosts.feed import Feed


@dataclass(frozen=True, kw_only=True)
class LinkHandlers:
    greeting: replies.Greeting
    socket: str
    engine: Engine
    journal: Journal
    changes: Changes
    own_status: Callable[[Collection[str]], ServerStatus]
    under_way: Collection[float]  # the time limits of the other hosts' requests that are at work
    feeds: list["Feed"] = field(default_factory=list)

    @handles
    async def link(self, asked: requests.Link, client: Client) -> None:
        from herd_hooks.daemon.hosts.feed import Feed

        client.push(self.greeting)
        feed = Feed(self.engine, self.journal, lambda panes: dict(self.own_status(panes)), client.push, self.feeds)
        await feed.serve(client.reader, self.changes)

    @handles
    async def outcome(self, asked: requests.Outcome) -> replies.Outcome:
        from herd_hooks.daemon.hosts.outcome import look_up_outcome

        return await look_up_outcome(self.engine, self.journal, self.socket, self.under_way, asked)

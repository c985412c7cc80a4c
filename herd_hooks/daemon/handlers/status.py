"""The requests that tell what the daemon knows, once or as it changes."""

import asyncio
import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from herd_hooks.client import replies, requests
from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.handlers.serving import Client, handles
from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.timed_options import TimedOptions
from herd_hooks.engine.events import Event, Tick
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.status_types import ServerStatus

if TYPE_CHECKING:
    from herd_hooks.daemon.hosts.hub import Hub


@dataclass(frozen=True, kw_only=True)
class StatusHandlers:
    about: replies.Daemon
    engine: Queries
    feed: Callable[[Event], object]
    journal: Journal
    changes: Changes
    timed: TimedOptions
    unwatched: Mapping[str, str]  # why a pane has no pipe
    problems: Callable[[], list[str]]
    hub: Callable[[], "Hub | None"]

    def own_status(self, only: Collection[str] | None = None) -> ServerStatus:
        """This host's status, with all of its panes or `only` those."""
        self.feed(Tick())
        panes = self.engine.status(only)
        for pane in panes:
            pane["unwatched"] = self.unwatched.get(pane["pane"])
        return {
            "summary": self.engine.summary(),
            "modes": sorted(self.engine.config.modes),
            "timed": [each.as_json() for each in self.timed.changes],
            "problems": self.problems(),
            "usage_problems": self.engine.usage_problems(),
            "budgets": self.engine.budgets(),
            "broken": list(self.engine.config.broken),
            "panes": panes,
            "questions": self.engine.questions(),
            "queue": self.engine.queue(),
        }

    @handles
    async def status(self, asked: requests.Status) -> replies.Status:
        own, hub = self.own_status(), self.hub() if asked.all else None
        status: replies.Status = {
            "daemon": self.about,
            **(hub.with_status(own) if hub else own),
            "hosts": hub.describe() if hub else [],
        }
        if not asked.all:
            del status["hosts"]
        return status

    @handles
    async def inbox(self, asked: requests.Inbox) -> replies.Inbox:
        self.feed(Tick())
        own, hub = self.engine.questions(), self.hub()
        return {"questions": hub.with_questions(own), "hosts": hub.describe()} if hub else {"questions": own}

    @handles
    async def queue(self, asked: requests.Queue) -> replies.Queue:
        own, hub = self.engine.queue(), self.hub()
        return {"queue": hub.with_queue(own), "hosts": hub.describe()} if hub and asked.all else {"queue": own}

    @handles
    async def hosts(self, asked: requests.Hosts) -> replies.Hosts:
        if (hub := self.hub()) and asked.retry:
            await hub.try_all()
        return {"hosts": hub.describe() if hub else []}

    @handles
    async def events(self, asked: requests.Events, client: Client) -> None:
        with self._pushing_entries(client, asked.all):
            client.push({})
            await client.gone()

    @handles
    async def watch(self, asked: requests.Watch, client: Client) -> None:
        """A client that is behind gets no status until it has caught up, and then only the latest."""
        changed = asyncio.Event()

        async def push_statuses() -> None:
            with self._pushing_entries(client, asked.all), self.changes.gathered.calling(changed.set):
                while True:
                    changed.clear()
                    client.push({"status": await self.status(requests.Status(asked.all))})
                    await client.caught_up()
                    await changed.wait()

        await client.while_here(push_statuses())

    @contextlib.contextmanager
    def _pushing_entries(self, client: Client, of_all_hosts: bool) -> Iterator[None]:
        def push(entry: dict[str, Any]) -> None:
            client.push({"log": entry})

        self.journal.listeners.add(push)
        try:
            with self.changes.remote_entry.calling(push) if of_all_hosts else contextlib.nullcontext():
                yield
        finally:
            self.journal.listeners.discard(push)

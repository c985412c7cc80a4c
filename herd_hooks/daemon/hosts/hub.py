"""The hosts in the settings: one link each, and all their panes beside our own."""

import asyncio
import contextlib
from collections.abc import Callable
from datetime import datetime
from typing import Any

from herd_hooks.client.replies import HostStatus
from herd_hooks.daemon.background import Background
from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.hosts.feed import outside_channels
from herd_hooks.daemon.hosts.link import CONNECTING, Link
from herd_hooks.daemon.hosts.notifications import RemoteNotifications
from herd_hooks.daemon.hosts.unconfirmed import Outcome, UnconfirmedRequests, find_outcome
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.status_types import QuestionStatus, QueuedTask, ServerStatus
from herd_hooks.engine.summary import summary_line
from herd_hooks.errors import HerdError
from herd_hooks.log import events as logged
from herd_hooks.store.unconfirmed import Unconfirmed
from herd_hooks.system.remote.ssh import RefusedError

Message = dict[str, Any]

_TRIES_WITHIN = 6


class Hub:
    """`identity` is how a link knows this daemon under any name."""

    def __init__(
        self,
        identity: str,
        engine: Queries,
        journal: Journal,
        background: Background,
        changes: Changes,
        unconfirmed: UnconfirmedRequests,
        notifications: RemoteNotifications,
        warn: Callable[[str], None],
    ) -> None:
        self.unconfirmed = unconfirmed
        self._identity, self._engine, self._journal, self._background = identity, engine, journal, background
        self._changes, self._notifications, self._warn = changes, notifications, warn
        self._links: dict[str, Link] = {}
        self._running: dict[str, asyncio.Task[None]] = {}
        self._ourselves: set[Link] = set()  # settings are shared between servers, and often between machines
        self._inquiries: dict[Unconfirmed, asyncio.Task[Outcome]] = {}

    async def run(self) -> None:
        try:
            with self._changes.config.calling(self._follow_settings):
                self._follow_settings()
                for request in self.unconfirmed.open:
                    self.notify_when_known(request)
                await asyncio.Future()
        finally:
            for task in self._inquiries.values():
                task.cancel()
            for name in list(self._links):
                self._drop(name)

    def _follow_settings(self) -> None:
        """A link whose entry has not changed stays open."""
        wanted = self._engine.config.settings.hosts
        for name in [name for name, link in self._links.items() if link.settings != wanted.get(name)]:
            self._drop(name)
        for link in self._links.values():
            link.ping()  # which names our channels for notices
        for name in sorted(wanted.keys() - self._links.keys()):
            self._links[name] = link = Link(name, wanted[name], self)
            self._running[name] = self._background.spawn(link.run())
            self.on_change()

    def _drop(self, name: str) -> None:
        self._running.pop(name).cancel()
        self._ourselves.discard(link := self._links.pop(name))
        self._notifications.forget(link)
        link.close()
        self.on_change()

    @property
    def links(self) -> list[Link]:
        return [link for _, link in sorted(self._links.items()) if link not in self._ourselves]

    def link(self, name: str) -> Link:
        if self._links.get(name) in self._ourselves:
            raise HerdError(f"{name} is this tmux server; leave out `{name}/`")
        if name not in self._links:
            raise HerdError(f"no host {name!r:.60}; `herd-hooks hosts` lists them")
        return self._links[name]

    def host_with(self, ids: list[str]) -> str | None:
        """The host of these questions or tasks. One that is away counts, so that the person is told of that."""
        found = [link.name for link in self.links if {*link.mirror.questions, *link.mirror.queue} & set(ids)]
        if found[1:]:
            raise HerdError(f"that concerns {' and '.join(found)}; name one host at a time, as in {found[0]}/{ids[0]}")
        return found[0] if found else None

    def admit(self, link: Link) -> None:
        if link.greeting["daemon"] == self._identity:
            self._ourselves.add(link)
            self._running[link.name].cancel()
            self.on_change()
            raise asyncio.CancelledError
        for other in self.links:
            if other is not link and other.is_open and other.greeting["daemon"] == link.greeting["daemon"]:
                raise RefusedError(f"it is the same tmux server as {other.name}; remove one of them")

    def channels(self) -> list[str]:
        return outside_channels(self._engine.config.settings.notify)

    def on_change(self) -> None:
        self._changes.gather()

    def on_entry(self, link: Link, entry: Message) -> None:
        if entry["event"] == "notify":
            self._notifications.pass_on(link, entry)
        self._changes.remote_entry.announce(entry)

    def on_reach(self, link: Link) -> None:
        self._notifications.follow_reach(link)
        self.on_change()

    def on_fault(self, error: Exception) -> None:
        self._journal.fault(None, error)

    async def try_all(self) -> None:
        await asyncio.gather(*(link.next_try(_TRIES_WITHIN) for link in self.links))

    def inquire(self, request: Unconfirmed) -> asyncio.Task[Outcome]:
        """Find out what became of it, and log that."""

        async def settle() -> Outcome:
            outcome = await find_outcome(self._links, request)
            self._journal.log((logged.Daemon if outcome.has_happened else logged.Warning)(outcome.words))
            self.unconfirmed.remove(request)
            del self._inquiries[request]
            return outcome

        if request not in self._inquiries:
            self._inquiries[request] = self._background.spawn(settle())
        return self._inquiries[request]

    def notify_when_known(self, request: Unconfirmed) -> None:
        def notify(inquiry: asyncio.Task[Outcome]) -> None:
            with contextlib.suppress(asyncio.CancelledError):
                self._warn(inquiry.result().words)

        self.inquire(request).add_done_callback(notify)

    def summary(self) -> str:
        reachable = {link.name: link.mirror.tally() for link in self.links if link.is_reachable}
        unreachable = [link.name for link in self.links if link.reason not in (None, CONNECTING)]
        return summary_line(self._engine.tally(), reachable, unreachable)

    def with_questions(self, own: list[QuestionStatus]) -> list[QuestionStatus]:
        remote = (each for link in self.links if link.is_reachable for each in link.mirror.current_questions())
        return sorted([*own, *remote], key=lambda each: -each["waited"])

    def with_queue(self, own: list[QueuedTask]) -> list[QueuedTask]:
        return own + [each for link in self.links if link.is_reachable for each in link.mirror.queue.values()]

    def with_status(self, own: ServerStatus) -> ServerStatus:
        panes, problems, timed = list(own["panes"]), list(own["problems"]), list(own["timed"])
        budgets = list(own.get("budgets", ()))
        for link in self.links:
            if link.is_reachable:
                budgets += [each | {"host": link.name} for each in link.mirror.about.get("budgets", ())]
                panes += link.mirror.current_panes()
                problems += [f"{link.name}: {each}" for each in link.mirror.about["problems"]]
                timed += [each | {"host": link.name} for each in link.mirror.about["timed"]]
            else:
                panes += link.mirror.stale_panes()
        return own | {
            "summary": self.summary(),
            "problems": problems,
            "timed": timed,
            "budgets": budgets,
            "panes": panes,
            "questions": self.with_questions(own["questions"]),
            "queue": self.with_queue(own["queue"]),
        }

    def describe(self) -> list[HostStatus]:
        return [
            _describe(link, [each.label for each in self._inquiries if each.host == link.name]) for link in self.links
        ]


def _describe(link: Link, unsettled: list[str]) -> HostStatus:
    at = link.last_heard
    heard = datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds") if at else None
    reason = link.reason
    return {
        "name": link.name,
        "reachable": reason is None,
        "reason": reason,
        "version": link.greeting.get("version"),
        "last_heard": heard,
        "panes": len(link.mirror.panes),
        "questions": len(link.mirror.questions),
        "modes": link.mirror.about["modes"],
        "unsettled": unsettled,
    }

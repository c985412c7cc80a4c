"""Run a part of the daemon only while the settings ask for it, and start it afresh when they change."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.events import Counted
from herd_hooks.engine.usage import Accounts, Window
from herd_hooks.log import events as logged
from herd_hooks.notify.inbox import Inbox
from herd_hooks.rules.settings import Settings
from herd_hooks.system.machine.restarting import keep_running
from herd_hooks.system.tmux.batch import Batches

if TYPE_CHECKING:
    from herd_hooks.daemon.hosts.hub import Hub
    from herd_hooks.daemon.usage.meter import Meter

Wanted = TypeVar("Wanted")


class OptionalParts:
    """Each `_run_...` imports what it needs, so a part that is off costs nothing."""

    def __init__(self, driver: Driver, batches: Batches, journal: Journal) -> None:
        self.identity = secrets.token_hex(8)  # by which a link knows this daemon under any name
        self.hub: Hub | None = None  # while the settings have hosts
        self.meter: Meter | None = None  # once there is usage to count
        self._driver, self._batches, self._journal = driver, batches, journal
        self._on_fault = partial(journal.fault, None)
        driver.feed(Counted({}, Accounts()))  # so that a budget holds from the first capture on

    def start(self) -> None:
        driver = self._driver
        driver.notifier.follow_inbox(self._open_inbox)
        driver.changes.gathered.add(driver.notifier.questions_changed)
        driver.changes.pane.add(self._meter_pane)
        driver.changes.config.add(self._meter_all)
        self._meter_all()
        self._run_while_set(lambda settings: bool(settings.hosts), self._run_hosts)

    def summary(self) -> str:
        """The status line, for this host and the linked ones."""
        return self.hub.summary() if self.hub else self._driver.engine.summary()

    def _open_inbox(self) -> Inbox:
        from herd_hooks.daemon.phone_inbox import PhoneInbox

        driver = self._driver
        return PhoneInbox(driver.engine, driver.tick, driver.tickets, self._batches, lambda: self.hub)

    def take_windows(self, pane: str, windows: list[Window]) -> None:
        if self.meter:
            self.meter.take_windows(pane, windows)

    def _meter_pane(self, pane: str) -> None:
        engine = self._driver.engine
        if self.meter:
            self.meter.note_pane(pane)
        elif (subject := engine.usage_subject(pane)) and engine.config.profile(subject.conversation.agent).usage:
            self._start_meter()

    def _meter_all(self) -> None:
        if self.meter:
            self.meter.count_all()
        elif self._driver.engine.config.settings.has_budget:
            self._start_meter()
        else:
            for pane in self._driver.engine.pane_ids():
                self._meter_pane(pane)

    def _start_meter(self) -> None:
        from herd_hooks.daemon.usage.meter import Meter

        driver = self._driver

        def warn(text: str) -> None:
            self._journal.log(logged.Warning(text))
            driver.notifier.warn(text)

        self.meter = meter = Meter(
            driver.engine, driver.feed, driver.committer, driver.background, self._batches.server.identity, warn
        )
        driver.background.spawn(keep_running(meter.run, self._on_fault))

    async def _run_hosts(self, _: bool) -> None:
        from herd_hooks.daemon.hosts.hub import Hub
        from herd_hooks.daemon.hosts.notifications import RemoteNotifications
        from herd_hooks.daemon.hosts.unconfirmed import UnconfirmedRequests

        driver, journal = self._driver, self._journal
        unconfirmed = UnconfirmedRequests(driver.committer)
        notifications = RemoteNotifications(journal, driver.notifier)
        self.hub = Hub(
            self.identity,
            driver.engine,
            journal,
            driver.background,
            driver.changes,
            unconfirmed,
            notifications,
            driver.notifier.warn,
        )
        try:
            await self.hub.run()
        finally:
            self.hub = None

    def _run_while_set(
        self, pick: Callable[[Settings], Wanted | None], run: Callable[[Wanted], Coroutine[Any, Any, None]]
    ) -> None:
        current: tuple[Wanted, asyncio.Task[None]] | None = None

        def follow_settings() -> None:
            nonlocal current
            wanted = pick(self._driver.engine.config.settings)
            if current and current[0] != wanted:
                current[1].cancel()
                current = None
            if wanted and not current:
                current = wanted, self._driver.background.spawn(keep_running(partial(run, wanted), self._on_fault))

        self._driver.changes.config.add(follow_settings)
        follow_settings()

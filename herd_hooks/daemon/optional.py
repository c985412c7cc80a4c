"""Run a part of the daemon only while the settings ask for it, and start it afresh when they change."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.journal import Journal
from herd_hooks.notify.inbox import Inbox
from herd_hooks.rules.settings import Settings
from herd_hooks.system.tmux.batch import Batches

if TYPE_CHECKING:
    from herd_hooks.daemon.hosts.hub import Hub

Wanted = TypeVar("Wanted")

_AFTER_A_FAULT = 30


class OptionalParts:
    """Each `_run_...` imports what it needs, so a part that is off costs nothing."""

    def __init__(self, driver: Driver, batches: Batches, journal: Journal) -> None:
        self.identity = secrets.token_hex(8)  # by which a link knows this daemon under any name
        self.hub: Hub | None = None  # while the settings have hosts
        self._driver, self._batches, self._journal = driver, batches, journal

    def start(self) -> None:
        driver = self._driver
        driver.notifier.follow_inbox(self._open_inbox)
        driver.changes.gathered.add(driver.notifier.questions_changed)
        self._run_while_set(lambda settings: bool(settings.hosts), self._run_hosts)

    def summary(self) -> str:
        """The status line, for this host and the linked ones."""
        return self.hub.summary() if self.hub else self._driver.engine.summary()

    def _open_inbox(self) -> Inbox:
        from herd_hooks.daemon.phone_inbox import PhoneInbox

        driver = self._driver
        return PhoneInbox(driver.engine, driver.tick, driver.tickets, self._batches, lambda: self.hub)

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

        async def keep_running(wanted: Wanted) -> None:
            while True:
                try:
                    await run(wanted)
                except Exception as error:
                    self._journal.fault(None, error)
                await asyncio.sleep(_AFTER_A_FAULT)

        def follow_settings() -> None:
            nonlocal current
            wanted = pick(self._driver.engine.config.settings)
            if current and current[0] != wanted:
                current[1].cancel()
                current = None
            if wanted and not current:
                current = wanted, self._driver.background.spawn(keep_running(wanted))

        self._driver.changes.config.add(follow_settings)
        follow_settings()

"""Run a part of the daemon only while the settings ask for it, and start it afresh when they change."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.publisher import Publisher
from herd_hooks.rules.settings import NtfySettings, Settings
from herd_hooks.system.machine.places import state_dir

Wanted = TypeVar("Wanted")

_AFTER_A_FAULT = 30


def start_optional_parts(driver: Driver, publisher: Publisher) -> None:
    async def run_phone(settings: NtfySettings) -> None:
        from herd_hooks.daemon.phone.link import PhoneLink

        await PhoneLink(driver, publisher, state_dir(driver.batches.tmux.socket), settings).run()

    async def run_hosts(_: bool) -> None:
        from herd_hooks.daemon.hosts.hub import Hub

        await Hub(driver, publisher).run()

    run_while_set(driver, lambda settings: settings.notify.ntfy, run_phone)
    run_while_set(driver, lambda settings: bool(settings.hosts), run_hosts)


def run_while_set(
    driver: Driver, pick: Callable[[Settings], Wanted | None], run: Callable[[Wanted], Coroutine[Any, Any, None]]
) -> None:
    """`run` imports what it needs, so a part that is off costs nothing."""
    current: tuple[Wanted, asyncio.Task[None]] | None = None

    async def keep_running(wanted: Wanted) -> None:
        while True:
            try:
                await run(wanted)
            except Exception as error:
                driver.journal.fault(None, error)
            await asyncio.sleep(_AFTER_A_FAULT)

    def follow_settings() -> None:
        nonlocal current
        wanted = pick(driver.engine.config.settings)
        if current and current[0] != wanted:
            current[1].cancel()
            current = None
        if wanted and not current:
            current = wanted, driver.spawn(keep_running(wanted))

    driver.reload_listeners.append(follow_settings)
    follow_settings()

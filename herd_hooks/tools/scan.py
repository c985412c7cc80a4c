"""`scan`: apply the rules once to what the panes show, with no daemon and no pipes."""

import asyncio
import time
from collections.abc import Callable

from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.journal import Entry, Journal
from herd_hooks.engine.act.waits import time_left
from herd_hooks.engine.events import Noticed
from herd_hooks.engine.state.pane import Pane
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.host.places import state_dir
from herd_hooks.system.saved_state import SavedState
from herd_hooks.system.tmux import pipes
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import Tmux

LONGEST_WAIT = 10


async def scan_once(socket: str, on_entry: Callable[[Entry], None]) -> None:
    """The caller holds the server's lock. Cooldowns and longer waits are saved for the next pass or daemon."""
    tmux = Tmux(socket)
    server, loaded, journal = tmux.server(), load_config(), Journal(state_dir(socket))
    journal.listeners.add(on_entry)
    for problem in loaded.problems:
        journal.say("warning" if problem.is_warning else "error", str(problem))
    driver = Driver(loaded.config, Batches(tmux, server), SavedState(state_dir(socket), server.identity), journal)
    deadline = time.monotonic() + 3 * LONGEST_WAIT

    def has_work(pane: Pane) -> bool:
        is_due_soon = (
            time_left(driver.engine.ctx, job) < LONGEST_WAIT for job in pane.memory.jobs if not job.held_because
        )
        return not pane.is_steady or pane.delivery is not None or any(is_due_soon)

    try:
        listing = pipes.parse_listing(await driver.batches.query([pipes.LIST_PANES]))
        driver.saver.restore(listing)
        for pane in listing:
            driver.feed(Noticed(pane, streamed=True))
        while (driver.is_busy or any(map(has_work, driver.engine.panes.values()))) and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
    finally:
        await driver.close()
        journal.close()

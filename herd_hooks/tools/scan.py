"""`scan`: apply the rules once to what the panes show, with no daemon and no pipes."""

from collections.abc import Callable

from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.events import Noticed
from herd_hooks.log import events as logged
from herd_hooks.log.entries import Entry
from herd_hooks.store.database import Store
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.machine.waiting import await_for
from herd_hooks.system.tmux import pipes
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import Tmux

LONGEST_WAIT = 10


async def scan_once(socket: str, on_entry: Callable[[Entry], None]) -> None:
    """The caller holds the server's lock. Cooldowns and longer waits are saved for the next pass or daemon."""
    tmux = Tmux(socket)
    server, loaded = tmux.server(), load_config()
    committer = Committer(Store(state_dir(socket)))
    journal = Journal(committer, server.identity)
    journal.listeners.add(on_entry)
    for problem in loaded.problems:
        journal.log((logged.Warning if problem.is_warning else logged.Error)(str(problem)))
    batches = Batches(tmux, server)
    driver = Driver(loaded.config, batches, journal, committer)
    try:
        listing = pipes.parse_listing(await batches.query([pipes.LIST_PANES]))
        driver.saver.restore(listing)
        for pane in listing:
            driver.feed(Noticed(pane, streamed=True))
        await await_for(
            lambda: (
                not (
                    driver.background.is_busy or driver.notifier.is_busy or driver.engine.has_work(within=LONGEST_WAIT)
                )
            ),
            3 * LONGEST_WAIT,
        )
    finally:
        await driver.close()
        journal.flush()
        committer.close()

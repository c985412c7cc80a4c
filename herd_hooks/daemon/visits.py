"""Notice the person coming to a pane whose turn's end is unread. A visit prints nothing, so tmux is asked."""

import asyncio
import contextlib
import time

from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.publisher import Publisher
from herd_hooks.engine.events import Noticed
from herd_hooks.system.tmux.client import TmuxError

_WHILE_PRESENT, _WHILE_AWAY = 1, 4
_AWAY_AFTER = 60


async def follow_visits(driver: Driver, publisher: Publisher) -> None:
    changed = asyncio.Event()
    publisher.listeners.add(changed.set)
    while True:
        changed.clear()
        while unread := driver.engine.unread_panes():
            idle: dict[str, float] = {}
            with contextlib.suppress(TmuxError, ValueError):
                clients = await driver.batches.query([("list-clients", "-F", "#{pane_id} #{client_activity}")])
                idle = {pane: time.time() - int(used) for pane, used in map(str.split, clients.splitlines())}
            for pane in unread:
                if idle.get(pane, _AWAY_AFTER) < _AWAY_AFTER:
                    driver.feed(Noticed(pane))
            await asyncio.sleep(
                _WHILE_PRESENT if min(idle.values(), default=_AWAY_AFTER) < _AWAY_AFTER else _WHILE_AWAY
            )
        await changed.wait()

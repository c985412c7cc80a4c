"""Notice the person coming to a pane whose turn's end is unread. A visit prints nothing, so tmux is asked."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from herd_hooks.daemon.changes import Changes
from herd_hooks.engine.events import Event, Noticed
from herd_hooks.engine.queries import Queries
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import TmuxError

_WHILE_PRESENT, _WHILE_AWAY = 1, 4
_AWAY_AFTER = 60


async def follow_visits(engine: Queries, feed: Callable[[Event], object], batches: Batches, changes: Changes) -> None:
    changed = asyncio.Event()
    changes.gathered.add(changed.set)
    while True:
        changed.clear()
        while unread := engine.unread_panes():
            idle: dict[str, float] = {}
            with contextlib.suppress(TmuxError, ValueError):
                clients = await batches.query([("list-clients", "-F", "#{pane_id} #{client_activity}")])
                idle = {pane: time.time() - int(used) for pane, used in map(str.split, clients.splitlines())}
            for pane in unread:
                if idle.get(pane, _AWAY_AFTER) < _AWAY_AFTER:
                    feed(Noticed(pane))
            await asyncio.sleep(
                _WHILE_PRESENT if min(idle.values(), default=_AWAY_AFTER) < _AWAY_AFTER else _WHILE_AWAY
            )
        await changed.wait()

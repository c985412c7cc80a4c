"""Keep the pause of everything in the store, and put it back into a new tmux server before any pane is read."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import partial

from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.timed_options import TimedOptions
from herd_hooks.engine.events import AllPaused, Event
from herd_hooks.store import pause
from herd_hooks.store.database import StoreError
from herd_hooks.system.tmux import options
from herd_hooks.system.tmux.batch import Batches

_OPTION = options.Option(options.PAUSED, "server", None)


class ServerPause:
    def __init__(
        self, committer: Committer, batches: Batches, timed: TimedOptions, feed: Callable[[Event], object]
    ) -> None:
        self._committer, self._timed, self._feed = committer, timed, feed
        self._tmux, self._server = batches.tmux, batches.server.identity
        self._stored: pause.Pause | None = None
        committer.on_loss.append(self._save)

    async def take_up(self, warn: Callable[[str], None]) -> None:
        with contextlib.suppress(StoreError), self._committer.store.reading() as db:
            self._stored = pause.read(db)
        stored = self._stored
        if stored and stored.server != self._server and (stored.until is None or stored.until > time.time()):
            await asyncio.to_thread(options.set_paused, self._tmux, None, True, stored.until)
            warn("everything is still paused, as it was when tmux ended; run `herd-hooks resume`")
        self._feed(AllPaused(stored is not None))

    def follow(self, shown: str) -> None:
        """`shown` holds the option's line, if it is set."""
        values = (line.partition(" ")[2] for line in shown.splitlines() if line.startswith(f"{options.PAUSED} "))
        is_paused = options.is_on(next(values, "").strip("\"'"))
        ends = (each.until for each in self._timed.changes if each.option == _OPTION and not each.before)
        current = pause.Pause(self._server, next(ends, None)) if is_paused else None
        if current != self._stored:
            self._stored = current
            self._save()
            self._feed(AllPaused(is_paused))

    def _save(self) -> None:
        self._committer.put("pause", partial(pause.save, pause=self._stored), self._committer.sync_soon, at_once=True)

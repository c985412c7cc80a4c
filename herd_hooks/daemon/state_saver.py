"""Keep the engine's memory of each pane on disk."""

import asyncio
from collections.abc import Callable, Collection

from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.core import Engine
from herd_hooks.engine.effects import GiveBack
from herd_hooks.engine.events import Event, Gone
from herd_hooks.errors import HerdError
from herd_hooks.log import events as logged
from herd_hooks.system.dropped import keep_dropped
from herd_hooks.system.saved_state import SavedState

_SAVE_WITHIN = 0.02


class StateSaver:
    def __init__(self, engine: Engine, state: SavedState, journal: Journal, feed: Callable[[Event], object]) -> None:
        self._feed = feed
        self._engine, self._state, self._journal = engine, state, journal
        self._unsaved: set[str] = set()

    def restore(self, living: Collection[str]) -> None:
        for pane in self._state.outdated.intersection(living):
            self._engine.distrust_saved(pane)
        for pane, content in list(self._state.read_all()):
            try:
                self._engine.load(pane, content)
            except ValueError:
                self._state.set_aside(pane)
                self._journal.log(
                    logged.Warning("its saved state is torn or from a newer version; starting afresh"), pane
                )
            if pane not in living:
                self._feed(Gone(pane))  # so that what it left open is told

    def keep_dropped(self, dropped: GiveBack) -> None:
        try:
            keep_dropped(self._state.state_dir, dropped)
        except (OSError, HerdError) as error:
            self._journal.log_once(logged.Warning(f"cannot keep a dropped message ({error}); the log has its start"))

    def save_soon(self, pane: str, *, at_once: bool = False) -> None:
        if at_once:
            asyncio.get_running_loop().call_soon(self.flush)
        elif not self._unsaved:
            asyncio.get_running_loop().call_later(_SAVE_WITHIN, self.flush)
        self._unsaved.add(pane)

    def flush(self) -> None:
        unsaved, self._unsaved = self._unsaved, set()
        for pane in unsaved:
            try:
                if pane not in self._engine:
                    self._state.remove(pane)
                elif content := self._engine.dump(pane):
                    self._state.write(pane, content)
            except (OSError, HerdError) as error:
                self._state.mark_outdated(pane)
                cause = error.strerror if isinstance(error, OSError) else error
                self._journal.log_once(
                    logged.Warning(f"cannot save state ({cause}); a restart would drop pending actions")
                )
            except Exception as error:
                self._state.mark_outdated(pane)
                self._journal.fault(pane, error)

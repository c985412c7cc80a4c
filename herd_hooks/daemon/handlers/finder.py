"""Wait until the engine knows a pane that a request names, or has a fresh capture of it."""

from collections.abc import Callable

from herd_hooks.daemon.pane_tracker import PaneTracker
from herd_hooks.engine.events import Event, Noticed
from herd_hooks.engine.queries import Queries
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.waiting import await_for

_CAPTURE_WITHIN = 2


class PaneFinder:
    def __init__(self, engine: Queries, feed: Callable[[Event], object], tracker: PaneTracker) -> None:
        self._engine, self._feed, self._tracker = engine, feed, tracker

    async def known(self, pane: str) -> str:
        """Return the pane once it has been read: an agent's first hook can run before that."""
        if pane not in self._engine:
            await self._tracker.reconcile()
        if not await await_for(lambda: self._engine.has_read(pane), 0.5):
            raise HerdError(f"no pane {pane!r}; `herd-hooks status` lists them")
        return pane

    async def one_or_all(self, pane: str | None) -> list[str]:
        return [await self.known(pane)] if pane else self._engine.pane_ids()

    async def captured(self, pane: str) -> str:
        """Return the pane once it has been captured anew."""
        self._feed(Noticed(await self.known(pane)))
        await self._until_captured([pane])
        return await self.known(pane)

    async def meet_agent(self, agent: str, pane: str | None) -> None:
        """Look for the agent of a hook, which may have only just started. Its pane may have closed long ago."""
        if pane and all(each.pane != pane for each in self._engine.occupants(agent)):
            await self._tracker.reconcile()
            if pane in self._engine:
                await self.captured(pane)

    async def catch_up(self) -> None:
        """List the panes now, and return once those that have changed are captured."""
        await self._tracker.reconcile()
        await self._until_captured(self._engine.pane_ids())

    async def _until_captured(self, panes: list[str]) -> None:
        def have_all_been_seen() -> bool:
            panes[:] = filter(self._engine.is_capturing, panes)
            return not panes

        await await_for(have_all_been_seen, _CAPTURE_WITHIN, every=0.005)

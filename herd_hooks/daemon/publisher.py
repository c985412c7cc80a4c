"""Keep `@herd-state`, `@herd-summary` and the windows' flags in tmux, so that status lines need start no process."""

import asyncio
import contextlib
from collections.abc import Callable

from herd_hooks.daemon.background import Background
from herd_hooks.daemon.changes import Changes
from herd_hooks.engine.queries import Queries
from herd_hooks.system.tmux import pipes, window_flags
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import TmuxError, command

_REST = 0.3  # in a crowd some state changes all the time, and each change redraws every client


class Publisher:
    """`summarize` gives the status line, which counts the linked hosts too."""

    def __init__(self, engine: Queries, batches: Batches, background: Background, summarize: Callable[[], str]) -> None:
        self._engine, self._batches, self._background, self._summarize = engine, batches, background, summarize
        self._changed: set[str] = set()
        self._states: dict[str, str] = {}
        self._summary: str | None = None
        self._asking: dict[str, str] | None = None  # each pane's place; None until what a dead daemon left is cleared
        self._flagging = asyncio.Lock()
        self._rests_until, self._is_due = 0.0, False

    def follow(self, changes: Changes) -> None:
        changes.pane.add(lambda pane: self._changed.add(pane))
        changes.gathered.add(self._publish_soon)

    def _publish_soon(self) -> None:
        loop = asyncio.get_running_loop()
        if loop.time() >= self._rests_until:
            self._publish()
        elif not self._is_due:
            self._is_due = True
            loop.call_at(self._rests_until, self._publish)

    def _publish(self) -> None:
        changed, self._changed, self._is_due = self._changed, set(), False
        engine, script = self._engine, []
        for pane in changed:
            before, state = self._states.pop(pane, None), engine.published_state(pane)
            if state:
                self._states[pane] = state
            if state != before and pane in engine:
                script.append(f"set -pqt {pane} @herd-state {state}" if state else pipes.unset(pane, "@herd-state"))
        summary = self._summarize()
        if summary != self._summary:
            self._summary = summary
            script.append(command("set", "-g", "@herd-summary", summary))
        if script:
            self._rests_until = asyncio.get_running_loop().time() + _REST
            self._background.spawn(self._set_options("\n".join(script)))
        if (asking := engine.asking_panes()) != self._asking:
            self._asking = asking
            self._background.spawn(self._flag_windows())

    async def _flag_windows(self) -> None:
        with contextlib.suppress(TmuxError):
            async with self._flagging:
                listing = await self._batches.query([window_flags.LIST_FLAGS])
                if script := window_flags.flag_only(self._asking or (), listing):
                    await self._batches.run("\n".join(script))

    async def _set_options(self, script: str) -> None:
        with contextlib.suppress(TmuxError):
            await self._batches.run_along(script)

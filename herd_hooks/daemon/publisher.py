"""Keep `@herd-state`, `@herd-summary` and the windows' flags in tmux, so that status lines need start no process."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from herd_hooks.daemon.driver import Driver
from herd_hooks.system.tmux import pipes, window_flags
from herd_hooks.system.tmux.client import TmuxError, command

if TYPE_CHECKING:
    from herd_hooks.daemon.hosts.hub import Hub

_GATHER = 0.1  # setting an option redraws every client


class Publisher:
    def __init__(self, driver: Driver) -> None:
        self.listeners: set[Callable[[], None]] = set()
        self.pane_listeners: set[Callable[[str], None]] = set()  # told at once, before changes are gathered
        self.remote_entry_listeners: set[Callable[[dict[str, Any]], None]] = set()
        self.hub: Hub | None = None  # while the settings have hosts
        self._driver = driver
        self._is_due = False
        self._changed: set[str] = set()
        self._states: dict[str, str] = {}
        self._summary: str | None = None
        self._asking: dict[str, str] | None = None  # each pane's place; None until what a dead daemon left is cleared
        self._flagging = asyncio.Lock()
        driver.on_change = self._note

    def _note(self, pane: str) -> None:
        self._changed.add(pane)
        self.publish_soon()
        for listener in self.pane_listeners:
            listener(pane)

    def publish_soon(self) -> None:
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_later(_GATHER, self._publish)

    def _publish(self) -> None:
        changed, self._changed, self._is_due = self._changed, set(), False
        engine, script = self._driver.engine, []
        for pane in changed:
            before, state = self._states.pop(pane, None), engine.published_state(pane)
            if state:
                self._states[pane] = state
            if state != before and pane in engine:
                script.append(f"set -pqt {pane} @herd-state {state}" if state else pipes.unset(pane, "@herd-state"))
        summary = self.hub.summary(engine.summary()) if self.hub else engine.summary()
        if summary != self._summary:
            self._summary = summary
            script.append(command("set", "-g", "@herd-summary", summary))
        if script:
            self._driver.spawn(self._run("\n".join(script)))
        if (asking := engine.asking_panes()) != self._asking:
            self._asking = asking
            self._driver.spawn(self._flag_windows())
        for listener in list(self.listeners):
            listener()

    async def _flag_windows(self) -> None:
        with contextlib.suppress(TmuxError):
            async with self._flagging:
                listing = await self._driver.batches.query([window_flags.LIST_FLAGS])
                if script := window_flags.flag_only(self._asking or (), listing):
                    await self._run("\n".join(script))

    async def _run(self, script: str) -> None:
        with contextlib.suppress(TmuxError):
            await self._driver.batches.run(script)

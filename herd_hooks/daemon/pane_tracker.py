"""Keep the engine's panes and our pipes in step with tmux.

Hooks attach new panes, but they can be wiped or hidden, and some changes have no hook. So the panes are listed at
the start, whenever a FIFO ends, and every few seconds unless tmux has slept since the last time.
"""

import asyncio
import contextlib
import os
from collections.abc import Callable, Collection, Iterator

from herd_hooks.daemon.capturer import Capturer
from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.fifos import Fifos
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.config import OFF
from herd_hooks.engine.events import Event, Gone, Noticed
from herd_hooks.engine.facts import Checkout
from herd_hooks.engine.queries import Queries
from herd_hooks.log import events as logged
from herd_hooks.system.machine import clock
from herd_hooks.system.machine.descriptors import PipeRoom
from herd_hooks.system.machine.processes import times_run
from herd_hooks.system.tmux import pipes
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import MARK, command
from herd_hooks.system.tmux.options import PAUSED, READ_TIMED
from herd_hooks.system.tmux.pipes import Listed

LIST_EVERY = 4
LIST_ASLEEP_EVERY = 28  # a program can change its name or folder without waking tmux
_FALLS_ASLEEP_WITHIN = 0.01
_RELAY_STARTS_WITHIN = 2
# A logging key bound to `pipe-pane -o` first closes our pipe, and opens its own on the second press.
_LEAVE_CLOSED_FOR = 10
_SPARE_PIPES = 8

IS_OFF = "its mode is off; set another with `herd-hooks mode`"
IS_DEAD = "it is dead; respawn it"
IS_FOREIGN = "another tool has its pipe, so it is captured once a second; close that with `tmux pipe-pane`"
WAS_CLOSED = "its pipe was just closed; it is attached again within seconds"
IS_STARTING = "its relay has not started; check that sh, mkfifo and cat are on tmux's PATH"
HAS_NO_ROOM = "descriptors are short, so it is captured once a second; raise `ulimit -n` and restart tmux"


class PaneTracker:
    def __init__(
        self,
        engine: Queries,
        feed: Callable[[Event], object],
        batches: Batches,
        capturer: Capturer,
        fifos: Fifos,
        room: PipeRoom,
        journal: Journal,
        changes: Changes,
        warn: Callable[[str], None],
    ) -> None:
        self.causes: dict[str, str] = {}  # why a pane has no pipe of ours
        self.on_options: Callable[[str], None] = lambda shown: None  # gets the lines of the server's own
        self._engine, self._feed, self._batches, self._fifos, self._room = engine, feed, batches, fifos, room
        self._journal, self._changes, self._warn = journal, changes, warn
        self._timed, self._checkouts, self._workplaces = capturer.timed, capturer.checkouts, capturer.workplaces
        self._identities = capturer.identities
        self._socket, self._server = batches.tmux.socket, batches.server
        self._listing: dict[str, Listed] = {}
        self._last_output = ""
        self._awaited_since: dict[str, float] = {}
        self._ended_at: dict[str, float] = {}
        self._attached_late: set[str] = set()  # by us, and not by a hook at their start
        self._asleep: tuple[int | None, float] = (None, 0)  # tmux's count of turns, and how long that counts
        self._is_accepting = True
        self._wanted = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()
        fifos.on_open, fifos.on_end, capturer.before_gone = self._on_open, self._on_end, fifos.drain
        capturer.timed.on_change = capturer.workplaces.on_move = self.invalidate

    async def start(self, restore: Callable[[Collection[str]], None]) -> None:
        """Attach the panes, after `restore` has been given their ids."""
        output = await self._batches.run(f"{pipes.install_hooks(self._socket)}\n{command(*pipes.LIST_PANES)}")
        listing = pipes.parse_listing(output)
        restore(listing)
        # An earlier daemon's relays write into FIFOs that are gone.
        stale = [pipes.detach(self._server, pane) for pane, listed in listing.items() if listed.own]
        await self._batches.run("\n".join(stale))
        await self.reconcile()

    async def wait_until_due(self) -> None:
        due = clock.steady() + min(1 if self._awaited_since or self._ended_at else LIST_EVERY, self._timed.left)
        while (left := due - clock.steady()) > 0 and not self._wanted.is_set():
            # No relay rings for new panes now, yet each takes a descriptor, so our pipes must make way in time.
            is_tight = not self._is_accepting and len(self._fifos) > 0
            if is_tight and self._room.left(len(self._fifos)) < 0:
                break
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), min(left, 0.1) if is_tight else left)
        await asyncio.sleep(0.02)  # panes often close together
        self._wanted.clear()

    def invalidate(self) -> None:
        self._last_output = ""
        self._wanted.set()

    def _on_open(self, pane: str) -> None:
        self.causes.pop(pane, None)
        self._stop_waiting(pane)
        listed = self._listing.get(pane)
        is_new = pane not in self._attached_late
        self._feed(Noticed(pane, streamed=True, unseen=bool(listed and listed.unseen), is_new=is_new))
        self._changes.note(pane)
        if listed is None and self._room.left(len(self._fifos)) < _SPARE_PIPES:
            self.invalidate()

    def _stop_waiting(self, pane: str) -> None:
        self._awaited_since.pop(pane, None)
        self._ended_at.pop(pane, None)

    def _on_end(self, pane: str) -> None:
        self._ended_at[pane] = clock.steady()
        self.invalidate()

    async def reconcile_unless_asleep(self) -> None:
        before, (asleep_at, trusted_until) = times_run(self._server.pid), self._asleep
        has_slept = before == asleep_at and clock.steady() < trusted_until and os.access(self._socket, os.F_OK)
        if has_slept and self._last_output and self._is_settled() and not self._timed.is_due:
            return
        await self.reconcile()
        await asyncio.sleep(_FALLS_ASLEEP_WITHIN)
        # A system that has not counted even our own listing cannot tell.
        if (after := times_run(self._server.pid)) != before:
            self._asleep = (after, clock.steady() + LIST_ASLEEP_EVERY - 1)

    def _is_settled(self) -> bool:
        is_in_step = set(self._engine.pane_ids()) == self._listing.keys()
        return is_in_step and self._is_accepting and not self._awaited_since and not self._ended_at

    async def reconcile(self) -> None:
        async with self._one_at_a_time:
            await self._timed.end_due()
            known, ended = set(self._engine.pane_ids()), set(self._ended_at)
            hooks = [("show-hooks", "-g", hook.partition("[")[0]) for hook in pipes.HOOKS]
            output = await self._batches.query([*hooks, ("show-options", "-gq", PAUSED), READ_TIMED, pipes.LIST_PANES])
            if output == self._last_output and self._is_settled():
                return
            await self._timed.follow(output.partition(MARK)[0])
            self.on_options(output.partition(MARK)[0])
            listing = pipes.parse_listing(output)
            self._last_output = output
            if self._engine.config.projects:
                folders = {self._folder_of(pane, listed) for pane, listed in listing.items()}
                await self._checkouts.update(folders, only_unknown=False)
                if None in map(self._checkouts.get, folders):
                    self._last_output = ""  # its project may turn a pane on, once the folder answers
            before, self._listing = self._listing, listing
            for pane, listed in listing.items():
                if not (listed.piped and listed.own):
                    self._fifos.drain(pane)  # its end may have woken nobody
            for pane in (known | before.keys() | ended) - self._listing.keys():
                self._forget(pane)
            script = list(self._mend(before, ended))
            if not all(hook in output.partition(MARK)[0] for hook in pipes.HOOKS):
                self._journal.log_once(logged.Warning("a `set-hook` wiped our hooks; they are back now"))
                script.insert(0, pipes.install_hooks(self._socket))
                self._is_accepting = True
            if script:
                await self._batches.run("\n".join(script))

    def _forget(self, pane: str) -> None:
        self._fifos.drain(pane)
        self._fifos.drop(pane)
        self._workplaces.forget(pane)
        self._identities.forget(pane)
        self._attached_late.discard(pane)
        self.causes.pop(pane, None)
        self._stop_waiting(pane)
        self._feed(Gone(pane))

    def _mend(self, before: dict[str, Listed], ended: set[str]) -> Iterator[str]:
        room = self._room.left(len(self._fifos))
        if not self._is_accepting and room > _SPARE_PIPES:
            self._is_accepting = True
            yield pipes.accept_pipes(self._socket, True)
        for pane, listed in self._listing.items():
            cause = None
            if self._is_off(pane, listed):
                cause = IS_OFF
                self._stop_waiting(pane)  # or the panes would be listed every second for as long as it is off
            elif room < 0 and pane in self._fifos:
                cause, room = HAS_NO_ROOM, room + 1
            if cause and listed.own:
                self._fifos.drop(pane)
                yield pipes.detach(self._server, pane)
            elif not cause and pane not in self._fifos:
                cause = self._why_not(pane, listed, has_ended=pane in ended, has_room=room > 0 and self._is_accepting)
                if cause == IS_FOREIGN and listed.own:
                    yield pipes.unset(pane, "@herd-own")
                if cause in (None, IS_STARTING) and self._is_due_for_pipe(pane, listed):
                    room -= 1
                    self._attached_late.add(pane)
                    yield pipes.attach(self._server, pane)
            if listed.unseen and pane in self._engine:
                yield pipes.unset(pane, "@herd-unseen")
            self._notify_engine(pane, listed, cause, has_changed=_differs(before.get(pane), listed))
        if self._is_accepting and room <= 0:
            self._is_accepting = False
            yield pipes.accept_pipes(self._socket, False)
            self._warn("tmux is short of descriptors, so further panes are polled; raise `ulimit -n`")

    def _folder_of(self, pane: str, listed: Listed) -> str:
        return self._workplaces.elsewhere.get(pane, listed.folder)

    def _is_off(self, pane: str, listed: Listed) -> bool:
        checkout = self._checkouts.get(folder := self._folder_of(pane, listed)) or Checkout()
        return any(self._engine.config.mode_name(mode, folder, checkout) == OFF for mode in listed.modes)

    def _why_not(self, pane: str, listed: Listed, *, has_ended: bool, has_room: bool) -> str | None:
        now = clock.steady()
        if listed.dead or (listed.piped and (has_ended or not listed.own)):
            self._stop_waiting(pane)
            return IS_DEAD if listed.dead else IS_FOREIGN
        if self.causes.get(pane) == IS_FOREIGN:
            self._ended_at[pane] = now  # their key may be a toggle too
        if pane in self._ended_at and now < self._ended_at[pane] + _LEAVE_CLOSED_FOR:
            return WAS_CLOSED
        self._ended_at.pop(pane, None)
        if not has_room and not listed.piped:
            self._awaited_since.pop(pane, None)
            return HAS_NO_ROOM
        is_late = now > self._awaited_since.get(pane, now) + _RELAY_STARTS_WITHIN
        return IS_STARTING if is_late or self.causes.get(pane) == IS_STARTING else None

    def _is_due_for_pipe(self, pane: str, listed: Listed) -> bool:
        """A hook's relay may be about to ring, and replacing it would lose the pane's first bytes."""
        now, since = clock.steady(), self._awaited_since.get(pane)
        is_overdue = since is not None and now > since + _LEAVE_CLOSED_FOR
        if since is None or is_overdue:
            self._awaited_since[pane] = now
        return is_overdue or (since is None and not listed.piped)

    def _notify_engine(self, pane: str, listed: Listed, cause: str | None, *, has_changed: bool) -> None:
        is_new_cause = cause != self.causes.get(pane)
        if cause:
            self.causes[pane] = cause
        if is_new_cause and cause in (IS_FOREIGN, IS_STARTING, HAS_NO_ROOM):
            self._journal.log(logged.Warning(cause), pane)
        is_streamed = pane in self._fifos
        is_missing = pane not in self._engine
        if (is_streamed or cause) and (has_changed or is_new_cause or is_missing):
            self._feed(Noticed(pane, streamed=is_streamed, unseen=listed.unseen and is_missing))
            self._changes.note(pane)


def _differs(old: Listed | None, new: Listed) -> bool:
    """A pane that a hook attached may have had its options set between our first capture and its first listing."""
    return old is None or (old.dead, old.modes, old.rest, old.folder) != (new.dead, new.modes, new.rest, new.folder)

"""Bring lost agents back, one after another.

Nothing that was stored is typed. A pane's shell gets only `herd-hooks restore --here ID`, which claims the agent's
words from the daemon and becomes the agent by `exec`.
"""

import asyncio
import contextlib
import json
import secrets
import sys
from collections.abc import Callable
from typing import Literal, NamedTuple

from herd_hooks.client import replies
from herd_hooks.daemon.background import Background
from herd_hooks.daemon.changes import Changes
from herd_hooks.engine.effects import Send, TakeCapture
from herd_hooks.engine.events import Captured, Claimed, Event, Restoring
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.tasks.losses import name_of
from herd_hooks.engine.work import SERVER_ENDED, Conversation
from herd_hooks.errors import HerdError
from herd_hooks.rules.steps import LITERAL
from herd_hooks.system.agents import remains
from herd_hooks.system.agents.launches import variable_names
from herd_hooks.system.machine import clock
from herd_hooks.system.machine.processes import is_running
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.tmux import continuum, seats
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.captures import capture_panes
from herd_hooks.system.tmux.client import NoServerError, TmuxError
from herd_hooks.system.tmux.keyboard import send

_POLL = 0.25
_SETTLES = 1  # for a shell to draw its prompt, and for tmux to end if that is why the agent did
_LAYOUT_WITHIN = 120
_CONTINUUM_TRIES = 2
_PROMPT_WITHIN = 5
_ENDS_WITHIN = 5  # an agent that tmux has hung up on may still be saving
_STARTS_WITHIN = 60


class _Blocker(NamedTuple):
    """Why an agent is not brought back. After `gone` it never can be."""

    step: Literal["gone", "failed"]
    reason: str


class Restorer:
    def __init__(
        self,
        engine: Queries,
        feed: Callable[[Event], object],
        batches: Batches,
        programs: Programs,
        background: Background,
        on_fault: Callable[[Exception], None],
    ) -> None:
        self._engine, self._feed, self._batches, self._programs = engine, feed, batches, programs
        self._background, self._on_fault = background, on_fault
        self._work: asyncio.Task[None] | None = None
        self._last_start = -float("inf")

    def follow(self, changes: Changes) -> None:
        changes.pane.add(lambda pane: None if pane else self.wake())
        changes.config.add(self.wake)
        self._layout = self._background.spawn(self._see_continuum_through())
        self.wake()

    def wake(self) -> None:
        if self._engine.due_for_restore() and (self._work is None or self._work.done()):
            self._work = self._background.spawn(self._restore_all())

    async def claim(self, conversation_id: str, pid: int, path: str) -> replies.Claimed:
        """Hand one process the words that it is to become. No second one gets them while it lives."""
        conversation = self._lost(conversation_id)
        if remains.is_being_started(conversation):
            raise HerdError(f"{name_of(conversation)} is being restored already")
        self._feed(Claimed(conversation_id, remains.running_process(pid)))
        profile, launch = self._engine.config.profile(conversation.agent), conversation.launch
        program = await asyncio.to_thread(remains.find_program, launch, conversation.agent, path)
        if (blocker := await self._blocker(conversation, patience=0)) or program is None:
            blocker = blocker or _Blocker("gone", "its program is gone")
            self._feed(Claimed(conversation_id, None))
            self._feed(Restoring(conversation.id, *blocker))
            raise HerdError(f"{name_of(conversation)} cannot be restored: {blocker.reason}")
        words = await asyncio.to_thread(remains.command_of, profile, conversation)
        about = {
            "file": program[0],
            "words": [*program[1], *words[len(launch.program) :]],
            "folder": remains.start_folder(conversation),
            "variables": dict(launch.variables),
            "unset": sorted(variable_names(profile)),
        }
        return {"launch": json.dumps(about)}

    def _lost(self, conversation_id: str) -> Conversation:
        if lost := self._engine.find_lost(conversation_id):
            return lost.conversation
        raise HerdError(f"{conversation_id} is not lost; `herd-hooks restore` lists those that are")

    async def _restore_all(self) -> None:
        await asyncio.sleep(_SETTLES)
        try:
            await asyncio.wait([self._layout])
            await self._await_layout()
            while due := self._engine.due_for_restore():
                if (left := self._last_start + self._engine.config.settings.stagger - clock.steady()) > 0:
                    await asyncio.sleep(min(left, 1))
                else:
                    await self._restore(due[0])
        except TmuxError:  # it did not answer in time, or its socket was deleted
            if is_running(self._batches.server.pid):  # else they stay lost, for the next server
                asyncio.get_running_loop().call_later(_SETTLES, self.wake)

    async def _await_layout(self) -> None:
        """A window of ours would take an address that tmux-resurrect is about to fill."""
        deadline, has_waited = clock.steady() + _LAYOUT_WITHIN, False
        while clock.steady() < deadline:
            if not await asyncio.to_thread(continuum.is_pending, self._batches.tmux, self._batches.server):
                break
            has_waited = True
            await asyncio.sleep(_SETTLES)
        await asyncio.sleep(_SETTLES if has_waited else 0)  # for what the layout's own hooks have started

    async def _see_continuum_through(self) -> None:
        with contextlib.suppress(TmuxError):
            for _ in range(
                _CONTINUUM_TRIES if await asyncio.to_thread(continuum.is_expected, self._batches.tmux) else 0
            ):
                await self._await_layout()
                if not await asyncio.to_thread(continuum.try_again, self._batches.tmux):
                    return
                await asyncio.sleep(_SETTLES)

    async def _restore(self, conversation: Conversation) -> None:
        try:
            if blocker := await self._blocker(conversation, patience=_ENDS_WITHIN):
                self._feed(Restoring(conversation.id, *blocker))
            elif due := [each for each in self._engine.due_for_restore() if each.id == conversation.id]:
                await self._start(due[0])  # as it is now, since the person may have run `--here` meanwhile
        except NoServerError:
            raise
        except Exception as error:  # it must not be tried for ever, nor hold up the others
            reason = str(error) if isinstance(error, HerdError) else "herd-hooks had an error"
            self._feed(Restoring(conversation.id, "failed", reason))
            if not isinstance(error, HerdError):
                self._on_fault(error)

    async def _blocker(self, conversation: Conversation, *, patience: float) -> _Blocker | None:
        profile, deadline = self._engine.config.profile(conversation.agent), clock.steady() + patience
        if gone := await asyncio.to_thread(remains.what_is_gone, profile, conversation):
            return _Blocker("gone", gone)
        while pid := await asyncio.to_thread(remains.find_process, profile, conversation):
            if clock.steady() >= deadline or self._engine.find_lost(conversation.id) is None:
                return _Blocker("failed", f"it still runs, as process {pid}; end that first")
            await asyncio.sleep(_SETTLES)
        return None

    async def _start(self, conversation: Conversation) -> None:
        tmux, seat = self._batches.tmux, conversation.seat
        words = [sys.executable, "-P", "-m", "herd_hooks", "-S", tmux.socket, "restore", "--here", conversation.id]
        self._feed(Restoring(conversation.id, "starting", "it is being restored"))
        pane = None
        if not remains.is_being_started(conversation):
            self._feed(Claimed(conversation.id, None))
            pane = await self._type_into_old_shell(conversation, words)
            if pane is None and self._engine.find_lost(conversation.id):
                pane = await asyncio.to_thread(seats.open_window, tmux, seat, words)
        if pane:  # at once, since a pane that inherits the mode `off` is not watched
            await asyncio.to_thread(seats.reinstate, tmux, pane, seat)
        self._last_start = clock.steady()
        deadline = self._last_start + _STARTS_WITHIN
        while (lost := self._engine.find_lost(conversation.id)) and lost.is_starting:
            if lost.conversation.starter and not remains.is_being_started(lost.conversation):
                await asyncio.sleep(_SETTLES)
                await asyncio.to_thread(tmux.server)  # which raises if it went with tmux, and so has not failed
                raise HerdError(f"it ended as soon as it was started; {pane or 'its terminal'} shows why")
            if clock.steady() > deadline:
                raise HerdError(f"it did not start in {_STARTS_WITHIN} s; see {pane or 'its terminal'}")
            await asyncio.sleep(_POLL)

    async def _type_into_old_shell(self, conversation: Conversation, words: list[str]) -> str | None:
        """The pane, if an idle shell was at the old address and has taken the words."""
        is_own = conversation.ended_because != SERVER_ENDED and self._is_still_its_pane(conversation)
        pane = (
            conversation.pane
            if is_own
            else await asyncio.to_thread(seats.pane_at, self._batches.tmux, conversation.seat)
        )
        deadline = clock.steady() + _PROMPT_WITHIN
        while pane and clock.steady() < deadline and self._engine.find_lost(conversation.id):
            # With colours, since only then are wrapped rows not joined.
            (seen,) = await capture_panes(self._batches, self._programs, [TakeCapture(pane, styled=True)])
            if not isinstance(seen, Captured) or not (is_own or seen.facts.path == conversation.folder):
                return None
            if seen.facts.program.agent or seen.facts.dead:
                return None
            if seats.is_idle_shell(seen):
                keys = (LITERAL + seats.line_for(seen.facts, words),)
                request = Send(pane, secrets.token_hex(6), keys, seen.facts, seen.capture.cursor, is_persons=True)
                if (await send(self._batches, self._programs, request, lambda: None)).outcome in ("sent", "unknown"):
                    return pane
            await asyncio.sleep(_POLL)
        return None

    def _is_still_its_pane(self, conversation: Conversation) -> bool:
        """Pane ids begin anew in each tmux server."""
        return conversation.seat.server == self._batches.server.identity and conversation.pane in self._engine

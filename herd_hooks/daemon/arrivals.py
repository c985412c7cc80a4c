"""Notice that a lost conversation is in a pane again. That pane is read only once its mode and pause are back."""

import asyncio
from dataclasses import replace

from herd_hooks.daemon.timed_options import TimedOptions
from herd_hooks.engine.events import Captured, CaptureFailed, Event
from herd_hooks.engine.launch import AgentIdentity, Return, Seat
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.tasks.losses import is_undecided
from herd_hooks.engine.work import Lost
from herd_hooks.system.agents import remains
from herd_hooks.system.tmux import seats
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.options import MODE, PAUSED, Timed


class Arrivals:
    def __init__(self, engine: Queries, batches: Batches, timed: TimedOptions) -> None:
        self._engine, self._batches, self._timed = engine, batches, timed
        self._reinstated: set[tuple[str, str]] = set()

    async def examine(self, seen: Event) -> Event:
        """Add to an agent's capture where it sits and, if it was lost, what is left of it."""
        if not isinstance(seen, Captured) or (identity := seen.facts.identity) is None:
            return seen
        identity = replace(identity, seat=self._seat(seen))
        if lost := self._find(seen, identity):
            conversation = lost.conversation
            if (key := (conversation.id, seen.pane)) not in self._reinstated:
                has_changed = await asyncio.to_thread(seats.reinstate, self._batches.tmux, seen.pane, conversation.seat)
                self._reinstated.add(key)
                if has_changed:
                    return CaptureFailed(seen.pane)
            is_ours = identity.launch.process.is_same(conversation.starter)
            identity = replace(identity, returns=await asyncio.to_thread(self._read, lost, is_ours))
        return seen.with_facts(seen.facts.amended(identity=identity))

    def _find(self, seen: Captured, identity: AgentIdentity) -> Lost | None:
        """Arguments name a conversation only until the agent itself does, or it has moved on to another."""
        if not (every := self._engine.lost()):
            self._reinstated.clear()
        for lost in every:
            conversation, launch = lost.conversation, identity.launch
            has_failed = launch.process.is_same(conversation.launch.process)
            is_new = not (has_failed or self._engine.has_met(seen.pane, seen.facts.program.identity))
            is_named = conversation.session in (identity.session, launch.resumed if is_new else identity.session)
            is_claimed = launch.process.is_same(conversation.starter) and not is_undecided(lost)
            if conversation.agent == seen.facts.program.agent and (is_named or is_claimed):
                return lost
        return None

    def _read(self, lost: Lost, is_ours: bool) -> Return:
        conversation = lost.conversation
        transcript = remains.transcript_of(self._engine.config.profile(conversation.agent), conversation)
        task = next((each for each in lost.tasks if each.state in ("in_flight", "running")), None)
        has_task: bool | None = False
        if transcript and task and not task.is_command and not (task.is_fresh and task.step == "begin"):
            has_task = remains.has_message(transcript, task.text, task.began_at or 0)
        return Return(conversation.id, is_ours, bool(transcript or conversation.transcript), has_task)

    def _seat(self, seen: Captured) -> Seat:
        facts = seen.facts
        mode = self._timed_change(seen.pane, MODE, facts.mode_option)
        pause = self._timed_change(seen.pane, PAUSED, "1") if facts.paused else None
        return Seat(
            server=self._batches.server.identity,
            session=facts.session,
            window=facts.window,
            is_named=facts.window != facts.command,
            index=facts.index,
            folder=facts.raw_path.decode(errors="surrogateescape") if facts.raw_path else facts.path,
            mode=facts.mode_option,
            mode_until=mode.until if mode else None,
            mode_after=mode.before or "" if mode else "",
            paused=facts.paused,
            paused_until=pause.until if pause and not pause.before else None,
        )

    def _timed_change(self, pane: str, name: str, value: str) -> Timed | None:
        """The narrowest that may have given the pane this value."""
        fitting = [each for each in self._timed.changes if (each.option.name, each.value) == (name, value)]
        own = [each for each in fitting if each.option.target == pane]
        return next(iter(own or [each for each in fitting if each.option.scope != "pane"]), None)

"""Follow how each pane's agent was started, and which conversation it is in. Only a capture makes it read anything."""

import os
from collections.abc import Iterable
from typing import NamedTuple

import psutil

from herd_hooks.engine.events import Captured
from herd_hooks.engine.facts import process_of
from herd_hooks.engine.launch import AgentIdentity
from herd_hooks.screen.conversation_profile import is_session
from herd_hooks.system.agents.launches import read_launch
from herd_hooks.system.agents.sessions import find_session, find_transcript
from herd_hooks.system.machine.cached_reads import CachedReads
from herd_hooks.system.machine.programs import Programs

_MAX_AGE = 0.25  # less than the wait before a quiet pane's last capture


class _Clues(NamedTuple):
    pane: str
    agent: str
    program: str  # its identity
    title: str  # the part that names a conversation
    reported: str | None  # by its own hook


class Identities:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs  # which has the profiles that are in force
        self._clues: dict[str, _Clues] = {}  # by pane, as are the next
        self._reported: dict[str, tuple[str, str]] = {}
        self._known: dict[str, tuple[str, AgentIdentity]] = {}
        self._reads = CachedReads(self._read)

    def report(self, pane: str, program: str, session: object) -> bool:
        """Take the id that a hook of the pane's own agent has named. True if it is news."""
        if not is_session(session) or self._reported.get(pane) == (program, session):
            return False
        self._reported[pane] = (program, str(session))
        return True

    async def update(self, seen: Iterable[Captured], *, is_urgent: bool) -> None:
        """A capture that a key waits for makes do with what is known."""
        max_age = float("inf") if is_urgent else _MAX_AGE
        await self._reads.update(filter(None, [self._note(each) for each in seen]), max_age=max_age)

    def identified(self, seen: Captured) -> Captured:
        clues = self._clues.get(seen.pane)
        if clues is None or (identity := self._reads.get(clues)) is None:
            return seen
        self._known[seen.pane] = (clues.program, identity)
        return seen.with_facts(seen.facts.amended(identity=identity))

    def forget(self, pane: str) -> None:
        for by_pane in (self._clues, self._reported, self._known):
            by_pane.pop(pane, None)

    def _note(self, seen: Captured) -> _Clues | None:
        program = seen.facts.program
        if program.agent not in self._programs.profiles:
            self.forget(seen.pane)
            return None
        shape = self._programs.profiles[program.agent].conversation
        shown = shape.title.search(seen.capture.title) if shape.title else None
        reporter, reported = self._reported.get(seen.pane, ("", None))
        is_its_own = shape.by_hook and reporter == program.identity
        self._clues[seen.pane] = _Clues(
            seen.pane, program.agent, program.identity, shown[0] if shown else "", reported if is_its_own else None
        )
        return self._clues[seen.pane]

    def _read(self, clues: _Clues) -> AgentIdentity | None:
        profile = self._programs.profiles.get(clues.agent)
        program, before = self._known.get(clues.pane, ("", None))
        before = before if program == clues.program else None
        if profile is None:
            return None
        try:
            launch = before.launch if before else read_launch(profile, psutil.Process(int(process_of(clues.program))))
            session = find_session(profile.conversation, launch, clues.title) or clues.reported
        except (psutil.Error, OSError, ValueError):
            return before  # it has just ended
        if before and before.session == session and before.transcript and os.access(before.transcript, os.F_OK):
            return before
        return AgentIdentity(
            launch, session, find_transcript(profile.conversation, launch, session) if session else None
        )

"""Capture the panes that the engine asks for, many in one batch, and feed it what they show."""

import asyncio
from collections.abc import Awaitable, Callable

from herd_hooks.daemon.background import Background
from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.timed_options import TimedOptions
from herd_hooks.engine import effects, events
from herd_hooks.log import events as logged
from herd_hooks.system.agents.identities import Identities
from herd_hooks.system.agents.workplaces import Workplaces
from herd_hooks.system.machine.checkouts import Checkouts
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.captures import capture_panes
from herd_hooks.system.tmux.client import TmuxError

# tmux serves nothing else during a batch, so a crowd is captured in parts with room for an answer in between.
_PANES_PER_BATCH = 16
_MOST_BATCHES = 8


class Capturer:
    def __init__(
        self,
        batches: Batches,
        programs: Programs,
        journal: Journal,
        background: Background,
        feed: Callable[[events.Event], object],
    ) -> None:
        self.timed = TimedOptions(batches.tmux, journal)
        self.checkouts, self.workplaces = Checkouts(), Workplaces(programs)
        self.identities = Identities(programs)
        self.examine: Callable[[events.Event], Awaitable[events.Event]] | None = None  # each capture, last of all
        self.before_gone: Callable[[str], None] = lambda pane: None
        self._batches, self._programs, self._journal = batches, programs, journal
        self._background, self._feed = background, feed
        self._loop = asyncio.get_running_loop()
        self._batch_slots = asyncio.Semaphore(_MOST_BATCHES)
        self._captures: list[effects.TakeCapture] = []

    def request(self, wanted: effects.TakeCapture) -> None:
        """Capture the pane soon, together with the others that are asked for in this turn of the loop."""
        if not self._captures:
            self._background.spawn(self._capture())
        if wanted.expects_send:
            self._batches.expect_script()  # for the capture
        self._captures.append(wanted)

    async def _capture(self) -> None:
        captures, self._captures = self._captures, []
        if any(wanted.expects_send for wanted in captures):
            self._loop.call_soon(self._batches.expect_script)  # once the capture is under way
        for start in range(0, len(captures), _PANES_PER_BATCH):
            await self._capture_part(captures[start : start + _PANES_PER_BATCH])

    async def _capture_part(self, part: list[effects.TakeCapture]) -> None:
        answers: list[events.Event] = [events.CaptureFailed(wanted.pane) for wanted in part]
        try:
            await self.timed.end_due()
            self.workplaces.refresh(wanted.pane for wanted in part if wanted.may_approve)
            async with self._batch_slots:
                seen = await capture_panes(self._batches, self._programs, part)
            captured = [each for each in seen if isinstance(each, events.Captured)]
            await self.workplaces.update(captured)
            await self.identities.update(
                captured, is_urgent=any(each.expects_send or each.may_approve for each in part)
            )
            placed = list(map(self._with_workplace, seen))
            await self._update_checkouts(part, placed)
            placed = list(map(self._with_checkout, placed))
            answers = [await self.examine(each) for each in placed] if self.examine else placed
        except TmuxError:
            pass  # the next listing tells whether the server has gone
        except Exception as error:
            self._journal.fault(part[0].pane if len(part) == 1 else None, error)
            if len(part) > 1:  # one by one, so that only the pane at fault goes unread
                await asyncio.gather(*(self._capture_part([wanted]) for wanted in part))
                return
        for answer in answers:
            if isinstance(answer, events.Gone):
                self._loop.call_soon(self.before_gone, answer.pane)
                self._loop.call_soon(self._feed, answer)
            else:
                self._feed(answer)

    async def _update_checkouts(self, part: list[effects.TakeCapture], placed: list[events.Event]) -> None:
        """The guard judges nothing in an agent's pane that shows no dialog, so there an older reading will do."""
        folders: dict[bool, list[str]] = {True: [], False: []}
        for wanted, seen in zip(part, placed, strict=True):
            if isinstance(seen, events.Captured):
                folders[wanted.may_approve or not wanted.styled].append(seen.facts.path)
        await self.checkouts.update(folders[True], only_unknown=any(wanted.expects_send for wanted in part))
        await self.checkouts.update_names(folders[False])

    def _with_workplace(self, seen: events.Captured | events.Glanced | events.Gone) -> events.Event:
        """An agent's pane is not read until its folder and its own rules are known."""
        if not isinstance(seen, events.Captured):
            return seen
        return self.workplaces.placed(self.identities.identified(seen)) or self._unanswered(seen)

    def _with_checkout(self, seen: events.Event) -> events.Event:
        """Which policy holds depends on the checkout, so a pane is not read until that is known."""
        if not isinstance(seen, events.Captured):
            return seen
        if (checkout := self.checkouts.get(seen.facts.path)) is None:
            return self._unanswered(seen)
        return seen.with_facts(seen.facts.amended(checkout=checkout))

    def _unanswered(self, seen: events.Captured) -> events.CaptureFailed:
        self._journal.log_once(logged.Warning(f"{seen.facts.path} does not answer, so its panes wait; check its mount"))
        return events.CaptureFailed(seen.pane)

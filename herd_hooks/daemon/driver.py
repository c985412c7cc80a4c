"""Feed the engine its events, carry out its effects, and wake it when a timer is due.

Each of its requests gets exactly one answer, also when the work raises or is withdrawn.
"""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import Any, assert_never

from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.outside_effects import OutsideEffects
from herd_hooks.daemon.state_saver import StateSaver
from herd_hooks.daemon.timed_options import TimedOptions
from herd_hooks.engine import effects, events
from herd_hooks.engine.config import Config
from herd_hooks.engine.core import Engine
from herd_hooks.engine.notice import Notice
from herd_hooks.rules.settings import NotifySettings
from herd_hooks.system.machine import clock
from herd_hooks.system.machine.checkouts import Checkouts
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.saved_state import SavedState
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.captures import capture_panes
from herd_hooks.system.tmux.client import TmuxError
from herd_hooks.system.tmux.keyboard import send

# tmux serves nothing else during a batch, so a crowd is captured in parts with room for an answer in between.
_PANES_PER_BATCH = 16
_MOST_BATCHES = 8


class Driver:
    def __init__(self, config: Config, batches: Batches, state: SavedState, journal: Journal) -> None:
        self.engine = Engine(config, clock.local_zone())
        self.batches, self.journal = batches, journal
        self.identity = secrets.token_hex(8)  # by which a link knows this daemon under any name
        self.saver = StateSaver(self.engine, state, journal, self.feed)
        self.timed = TimedOptions(batches.tmux, journal)
        self.on_change: Callable[[str], None] = lambda pane: None
        self.reload_listeners: list[Callable[[], None]] = []
        self.before_gone: Callable[[str], None] = lambda pane: None
        self._outside = OutsideEffects(batches, journal)
        self._programs = Programs(config.profiles.values())
        self.checkouts = Checkouts()
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._withdrawable: dict[str, asyncio.Task[Any]] = {}
        self._awaited: dict[str, asyncio.Future[effects.Answered]] = {}
        self._is_closed = False
        self._batch_slots = asyncio.Semaphore(_MOST_BATCHES)
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due = float("inf")
        self._captures: list[effects.TakeCapture] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def feed(self, event: events.Event) -> bool:
        """True if the event had any effect."""
        try:
            produced = self.engine.handle(event, clock.now())
        except Exception as error:
            produced = [effects.Fault(getattr(event, "pane", ""), error)]
        for effect in produced:
            try:
                self._carry_out(effect)
            except Exception as error:
                self.journal.fault(getattr(effect, "pane", None), error)
                if isinstance(effect, effects.Request):
                    self._loop.call_soon(self.feed, effects.failure_of(effect, effects.FAULT))
        if (due := self.engine.next_due()) is not None and due < self._timer_due:
            if self._timer:
                self._timer.cancel()
            self._timer_due, self._timer = due, self._loop.call_later(due - clock.steady(), self.tick)
        return bool(produced)

    def tick(self) -> None:
        """Also called once a second, because the event loop's own clock stops while a laptop sleeps."""
        self._timer_due = float("inf")
        self.feed(events.Tick())

    def reload(self, config: Config) -> None:
        self._programs.use_profiles(config.profiles.values())
        self.feed(events.Reloaded(config))
        for listener in self.reload_listeners:
            listener()

    def spawn(self, work: Coroutine[Any, Any, Any], pane: str | None = None) -> asyncio.Task[Any]:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(partial(self._forget, pane))
        return task

    def _forget(self, pane: str | None, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.journal.fault(pane, error)

    def tell(self, text: str) -> None:
        self._carry_out(Notice(None, None, None, None, text))

    def notify(self, notice: Notice, channels: NotifySettings) -> None:
        self.spawn(self._outside.notify(channels, notice))

    async def answer(self, question: str, by: events.Answerer, reply: events.Reply) -> effects.Answered:
        """Pass in a person's answer, and return once it has taken effect or has been refused."""
        return await asyncio.shield(self.submit(partial(events.Answer, question, by, reply)))

    def submit(self, with_ticket: Callable[[str], events.Event]) -> asyncio.Future[effects.Answered]:
        ticket = secrets.token_hex(8)
        self._awaited[ticket] = ended = asyncio.Future[effects.Answered]()
        self.feed(with_ticket(ticket))
        return ended

    async def close(self) -> None:
        self._is_closed = True
        self.saver.flush()
        if self._timer:
            self._timer.cancel()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._outside.close()

    def _carry_out(self, effect: effects.Effect) -> None:
        settings = self.engine.config.settings
        match effect:
            case effects.TakeCapture():
                if not self._captures:
                    self.spawn(self._capture())
                if effect.expects_send:
                    self.batches.start_spare()  # for the capture
                self._captures.append(effect)
            case effects.Log():
                self.journal.add(effect.entry)
            case effects.Save():
                self.saver.save_soon(effect.pane, at_once=effect.at_once)
            case effects.Changed():
                self.on_change(effect.pane)
            case effects.Send():
                self._serve(effect, send(self.batches, self._programs, effect, self.saver.flush))
            case effects.Run():
                self.saver.flush()
                running = self._outside.run(effect, on_begin=lambda: self._withdrawable.pop(effect.token, None))
                self._withdrawable[effect.token] = self._serve(effect, running)
            case effects.Menu():
                self._withdrawable[effect.token] = self._serve(effect, self._outside.ask_person(effect))
            case effects.Withdraw():
                if task := self._withdrawable.get(effect.token):
                    task.cancel()
            case effects.Answered():
                self._awaited.pop(effect.ticket).set_result(effect)
            case effects.GiveBack():
                self.saver.keep_dropped(effect)
            case effects.Fault():
                self.journal.fault(effect.pane or None, effect.error)
            case effects.AskLlm():
                self._serve(effect, self._outside.ask_llm(settings.llm, effect))
            case effects.Signal():
                self._outside.signal(settings.signal_dir, effect)
            case Notice():
                self.notify(effect, settings.notify)
            case _:
                assert_never(effect)

    def _serve(self, request: effects.Request, work: Coroutine[Any, Any, events.Event]) -> asyncio.Task[Any]:
        def answer(task: asyncio.Task[events.Event]) -> None:
            self._withdrawable.pop(getattr(request, "token", ""), None)
            failure = "it was withdrawn" if task.cancelled() else task.exception() and effects.FAULT
            if not self._is_closed:  # the next daemon finds out from the saved state
                self.feed(effects.failure_of(request, failure) if failure else task.result())

        task = self.spawn(work, request.pane)
        task.add_done_callback(answer)
        return task

    async def _capture(self) -> None:
        captures, self._captures = self._captures, []
        if any(wanted.expects_send for wanted in captures):
            self._loop.call_soon(self.batches.start_spare)  # once the capture is under way
        for start in range(0, len(captures), _PANES_PER_BATCH):
            await self._capture_part(captures[start : start + _PANES_PER_BATCH])

    async def _capture_part(self, part: list[effects.TakeCapture]) -> None:
        answers: list[events.Event] = [events.CaptureFailed(wanted.pane) for wanted in part]
        try:
            await self.timed.end_due()
            async with self._batch_slots:
                seen = await capture_panes(self.batches, self._programs, part)
            folders = (each.facts.path for each in seen if isinstance(each, events.Captured))
            await self.checkouts.update(folders, only_unknown=any(wanted.expects_send for wanted in part))
            answers = list(map(self._with_checkout, seen))
        except TmuxError:
            pass  # the next listing tells whether the server has gone
        except Exception as error:
            self.journal.fault(part[0].pane if len(part) == 1 else None, error)
            if len(part) > 1:  # one by one, so that only the pane at fault goes unread
                await asyncio.gather(*(self._capture_part([wanted]) for wanted in part))
                return
        for answer in answers:
            if isinstance(answer, events.Gone):
                self._loop.call_soon(self.before_gone, answer.pane)
                self._loop.call_soon(self.feed, answer)
            else:
                self.feed(answer)

    def _with_checkout(self, seen: events.Captured | events.Gone) -> events.Event:
        """Which policy holds depends on the checkout, so a pane is not read until that is known."""
        if isinstance(seen, events.Gone):
            return seen
        if (checkout := self.checkouts.get(seen.facts.path)) is None:
            self.journal.say_once("warning", f"{seen.facts.path} does not answer, so its panes wait; check its mount")
            return events.CaptureFailed(seen.pane)
        return replace(seen, facts=replace(seen.facts, checkout=checkout)) if checkout.root else seen

"""Feed the engine its events, carry out its effects, and wake it when a timer is due."""

import asyncio
import traceback
from collections.abc import Callable, Coroutine
from typing import Any, assert_never

from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.outside_effects import OutsideEffects
from herd_hooks.daemon.state_saver import StateSaver
from herd_hooks.engine import effects, events
from herd_hooks.engine.config import Config
from herd_hooks.engine.core import Engine
from herd_hooks.engine.notice import Notice
from herd_hooks.system.host import clock
from herd_hooks.system.host.programs import Programs
from herd_hooks.system.saved_state import SavedState
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import TmuxError
from herd_hooks.system.tmux.keyboard import send
from herd_hooks.system.tmux.looks import look_at_panes

# tmux serves nothing else during a batch, so a crowd is captured in parts with room for an answer in between.
_PANES_PER_BATCH = 16
_MOST_BATCHES = 8


class Driver:
    def __init__(self, config: Config, batches: Batches, state: SavedState, journal: Journal) -> None:
        self.engine = Engine(config, clock.local_zone())
        self.batches, self.journal = batches, journal
        self.saver = StateSaver(self.engine, state, journal)
        self.on_change: Callable[[str], None] = lambda pane: None
        self.before_gone: Callable[[str], None] = lambda pane: None
        self._outside = OutsideEffects(batches, journal)
        self._programs = Programs(config.profiles.values())
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[None]] = set()
        self._batch_slots = asyncio.Semaphore(_MOST_BATCHES)
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due = float("inf")
        self._looks: list[effects.Look] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def feed(self, event: events.Event) -> bool:
        """True if the event had any effect."""
        try:
            produced = self.engine.handle(event, clock.now())
        except Exception:  # one pane's strange screen must not stop the others
            self.journal.fault(getattr(event, "pane", None), traceback.format_exc())
            produced = []
        for effect in produced:
            self._carry_out(effect)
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

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.journal.fault(None, "".join(traceback.format_exception(error)))

    def tell(self, text: str) -> None:
        self._carry_out(Notice(None, None, None, None, text))

    async def close(self) -> None:
        self.saver.flush()
        if self._timer:
            self._timer.cancel()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._outside.close()

    def _carry_out(self, effect: effects.Effect) -> None:
        settings = self.engine.ctx.config.settings
        match effect:
            case effects.Look():
                if not self._looks:
                    self.spawn(self._look())
                self._looks.append(effect)
            case effects.Log():
                self.journal.add(effect.entry)
            case effects.Save():
                self.saver.save_soon(effect.pane)
            case effects.Changed():
                self.on_change(effect.pane)
            case effects.Send():
                self.spawn(self._answer(send(self.batches, self._programs, effect, self.saver.flush)))
            case effects.Run():
                self.saver.flush()
                self.spawn(self._answer(self._outside.run(effect)))
            case effects.Menu():
                self.spawn(self._answer(self._outside.ask_person(effect)))
            case effects.AskLlm():
                self.spawn(self._answer(self._outside.ask_llm(settings.llm, effect)))
            case effects.Signal():
                self._outside.signal(settings.signal_dir, effect)
            case Notice():
                self.spawn(self._outside.notify(settings.notify, effect))
            case _:
                assert_never(effect)

    async def _answer(self, result: Coroutine[Any, Any, events.Event]) -> None:
        self.feed(await result)

    async def _look(self) -> None:
        looks, self._looks = self._looks, []
        if any(look.expects_send for look in looks):
            self._loop.call_soon(self.batches.start_spare)  # once the capture is under way
        for start in range(0, len(looks), _PANES_PER_BATCH):
            part = looks[start : start + _PANES_PER_BATCH]
            answers: list[events.Event] = [events.LookFailed(look.pane) for look in part]
            try:
                async with self._batch_slots:
                    answers = list(await look_at_panes(self.batches, self._programs, part))
            except TmuxError:
                pass  # the next listing tells whether the server has gone
            except Exception:
                self.journal.fault(None, traceback.format_exc())
            for answer in answers:
                if isinstance(answer, events.Gone):
                    self.before_gone(answer.pane)
                self.feed(answer)

"""Feed the engine its events, carry out its effects, and wake it when a timer is due.

Each of its requests gets exactly one answer, also when the work raises or is withdrawn.
"""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any, assert_never

from herd_hooks.daemon.arrivals import Arrivals
from herd_hooks.daemon.background import Background
from herd_hooks.daemon.capturer import Capturer
from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.outside_effects import OutsideEffects
from herd_hooks.daemon.restorer import Restorer
from herd_hooks.daemon.server_pause import ServerPause
from herd_hooks.daemon.state_saver import StateSaver
from herd_hooks.daemon.task_endings import TaskEndings
from herd_hooks.daemon.tickets import Tickets
from herd_hooks.engine import effects, events
from herd_hooks.engine.config import Config
from herd_hooks.engine.core import Engine
from herd_hooks.engine.notice import Notice
from herd_hooks.engine.work import Task
from herd_hooks.log import events as logged
from herd_hooks.notify.notifier import Notifier
from herd_hooks.system.machine import clock
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.keyboard import send


class Driver:
    """Only `worker.py` and `scan` hold this. They hand each other part the pieces that it needs."""

    def __init__(self, config: Config, batches: Batches, journal: Journal, committer: Committer) -> None:
        self.committer = committer
        committer.on_warning, committer.on_fault = self._warn_of_store, partial(journal.fault, None)
        self._batches, self._journal = batches, journal
        self._programs = Programs(config.profiles.values())
        self.engine = Engine(config, clock.local_zone())
        self.background, self.changes, self.tickets = Background(journal), Changes(), Tickets(self.feed)
        self.capturer = Capturer(batches, self._programs, journal, self.background, self.feed)
        self.saver = StateSaver(self.engine, committer, batches, journal, self.feed)
        arrivals, on_fault = Arrivals(self.engine, batches, self.capturer.timed), committer.on_fault
        self.capturer.examine = arrivals.examine
        self.restorer = Restorer(self.engine, self.feed, batches, self._programs, self.background, on_fault)
        self.server_pause = ServerPause(committer, batches, self.capturer.timed, self.feed)
        self.notifier = Notifier(committer, batches, journal, partial(self.changes.note, ""))
        self.notifier.follow_settings(config.settings.notify)
        self._endings = TaskEndings(self.engine, committer, self.background, journal, self.notifier.notify)
        self._outside = OutsideEffects(batches, journal)
        self._loop = asyncio.get_running_loop()
        self._withdrawable: dict[str, asyncio.Task[Any]] = {}
        self._is_closed = False
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due = float("inf")

    def feed(self, event: events.Event) -> bool:
        """Hand the engine an event, and carry out its effects. True if there were any."""
        try:
            produced = self.engine.handle(event, clock.now())
        except Exception as error:
            produced = [effects.Fault(getattr(event, "pane", ""), error)]
        for effect in produced:
            try:
                self._carry_out(effect)
            except Exception as error:
                self._journal.fault(getattr(effect, "pane", None), error)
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
        self.notifier.follow_settings(config.settings.notify)
        self.feed(events.Reloaded(config))
        self.changes.config.announce()
        self.changes.note("")  # the summary names broken files

    async def close(self) -> None:
        self._is_closed = True
        self.saver.close()
        if self._timer:
            self._timer.cancel()
        await self.background.close()
        await self.notifier.close()
        await self._outside.close()

    def _commit(self) -> None:
        self.committer.commit()

    async def _run(self, effect: effects.Run) -> events.Event:
        self._commit()  # only now are all effects of its event pending
        self._withdrawable.pop(effect.token, None)
        return await self._outside.run(effect)

    async def _check(self, effect: effects.RunCheck) -> events.Event:
        from herd_hooks.system.checks import run_check

        self._commit()
        notify = self.engine.config.settings.notify
        return await run_check(
            effect, [each.token_env for each in (notify.ntfy, notify.telegram) if each and each.token_env]
        )

    def _warn_of_store(self, text: str) -> None:
        if self._journal.log_once(logged.Warning(text)) and not self._is_closed:
            self.notifier.warn(text)

    def _carry_out(self, effect: effects.Effect) -> None:
        settings = self.engine.config.settings
        match effect:
            case effects.TakeCapture():
                self.capturer.request(effect)
            case effects.Log():
                self._journal.add(effect.record)
            case effects.Save():
                self.saver.save_pane(effect.pane, at_once=effect.at_once)
            case effects.Changed():
                self.changes.note(effect.pane)
            case effects.Send():
                self._serve(effect, send(self._batches, self._programs, effect, self._commit))
            case effects.Run():
                self._withdrawable[effect.token] = self._serve(effect, self._run(effect))
            case effects.RunCheck():
                self._withdrawable[effect.token] = self._serve(effect, self._check(effect))
            case effects.Menu():
                self._withdrawable[effect.token] = self._serve(effect, self._outside.ask_person(effect))
            case effects.Withdraw():
                if task := self._withdrawable.get(effect.token):
                    task.cancel()
            case effects.Answered():
                self.tickets.settle(effect)
            case effects.SaveWork():
                self.saver.save_work(effect.record)
                if isinstance(effect.record, Task):
                    self._endings.take(effect.record)
            case effects.SaveStop():
                self.saver.save_stop(effect.question, effect.content)
            case effects.SaveGrant():
                self.saver.save_grant(effect.grant)
            case effects.Fault():
                self._journal.fault(effect.pane or None, effect.error)
            case effects.AskLlm():
                self._serve(effect, self._outside.ask_llm(settings.llm, effect))
            case effects.Signal():
                self._outside.signal(settings.signal_dir, effect)
            case Notice():
                self.notifier.notify(effect)
            case _:
                assert_never(effect)

    def _serve(self, request: effects.Request, work: Coroutine[Any, Any, events.Event]) -> asyncio.Task[Any]:
        def answer(task: asyncio.Task[events.Event]) -> None:
            self._withdrawable.pop(getattr(request, "token", ""), None)
            failure = "it was withdrawn" if task.cancelled() else task.exception() and effects.FAULT
            if not self._is_closed:  # the next daemon finds out from the saved state
                self.feed(effects.failure_of(request, failure) if failure else task.result())

        task = self.background.spawn(work, request.pane)
        task.add_done_callback(answer)
        return task

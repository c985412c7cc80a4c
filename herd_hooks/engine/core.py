"""The engine: `handle(event, now)` returns effects. Live panes, `test`, `replay` and the tests all use it.

A byte's way: `scan` matches it; `observe` asks for a capture, reads it, and opens incidents and questions; `decide`
turns the rules that fit into jobs; `act` runs their steps. Whatever raises in one pane goes no further than that pane.
"""

from collections.abc import Callable
from datetime import tzinfo
from random import Random
from typing import Any, assert_never

import orjson
from pydantic import TypeAdapter

from herd_hooks.engine import capture_steps, events, remedies
from herd_hooks.engine.act import answers, cancelling, runner, sending
from herd_hooks.engine.config import Config
from herd_hooks.engine.decide import firing, overspending
from herd_hooks.engine.effects import FAULT, Answered, Effect, Fault
from herd_hooks.engine.facts import Now
from herd_hooks.engine.observe import (
    agent_stops,
    capture_schedule,
    editors,
    glances,
    hook_reports,
    intake,
    questions,
    reading,
    states,
    stops,
    turns,
)
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.saved import Restart
from herd_hooks.engine.scan.stream_matches import StreamScanner
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Intake, Pane, Status
from herd_hooks.engine.state.records import Question
from herd_hooks.engine.state.timers import Timer
from herd_hooks.engine.tasks import conversations, holds, life, losses, orders, outcomes, pool, queue
from herd_hooks.engine.work import SERVER_ENDED, Conversation, Task
from herd_hooks.log import events as logged

_AFTER_FAULT = 3
_CLOSED = "its pane has closed"


class Engine(Queries):
    def __init__(self, config: Config, zone: tzinfo, *, seed: int | None = None) -> None:
        super().__init__(Context(config, zone, Random(seed)))
        self._restart = Restart()

    def load(self, pane_id: str, content: bytes) -> None:
        """Take a pane's saved state before the pane is noticed. Raises ValueError if it cannot be read."""
        self._restart.load(self._ctx, pane_id, content)

    def load_work(self, conversation: Conversation, tasks: list[Task]) -> None:
        """Take the conversation that was in a pane, and its open tasks in their order, before the pane is noticed."""
        self._restart.load_work(conversation, tasks)
        self._ctx.unseen.add(conversation.id)

    def load_stop(self, content: bytes) -> None:
        """Take a saved stop that has no pane. Raises ValueError if it cannot be read."""
        question = TypeAdapter(Question).validate_json(content)
        self._ctx.stops[question.id] = question
        self._ctx.timers.set(stops.NO_PANE, "remind", 0)

    def dump_stops(self) -> dict[str, bytes]:
        return {each.id: orjson.dumps(each) for each in self._ctx.stops.values()}

    def load_pool(self, tasks: list[Task]) -> None:
        """Take tasks that wait for any agent of their projects."""
        for project in {task.project for task in tasks}:
            life.place(self._ctx, None, [task for task in tasks if task.project == project])

    def distrust_saved(self, pane_id: str) -> None:
        """The last daemon acted in the pane while it could not save."""
        self._restart.distrust(pane_id)

    def dump(self, pane_id: str) -> bytes | None:
        """None for a pane that is gone, or whose outdated state must stay marked as such."""
        return self._restart.dump(self._ctx, self._panes[pane_id]) if pane_id in self else None

    def open_question_ids(self) -> set[str]:
        """Also those that are being answered, and those of panes that have not been read since a restart."""
        memories = self._restart.memories() | {pane.id: pane.memory for pane in self._panes.values()}
        return {*self._ctx.stops, *(question.id for memory in memories.values() for question in memory.questions)}

    def next_due(self) -> float | None:
        """When to send a `Tick`, on the steady clock."""
        return self._ctx.timers.next_due()

    def handle(self, event: events.Event, now: Now) -> list[Effect]:
        ctx = self._ctx
        ctx.now = now
        if isinstance(event, events.Output):  # by far the most frequent
            self._on_output(event)
        elif isinstance(event, events.Tick):
            for pane_id, timer in ctx.timers.pop_due(now.steady):
                if timer == "remind":
                    overspending.close_removed(ctx)  # of the stops that were loaded
                    stops.remind(ctx)
                elif timer == "losses":
                    losses.review(ctx)
                elif timer == "pool":
                    pool.wake(ctx)
                else:
                    self._in_pane(pane_id, self._on_timer, timer)
        elif isinstance(event, events.Noticed):
            self._on_noticed(event)
        elif isinstance(event, events.Counted):
            overspending.take_counts(ctx, self._panes.values(), event)
        elif isinstance(event, events.Reloaded):
            self._on_reloaded(event.config)
        elif isinstance(event, events.Enqueue):
            orders.add(ctx, event.tasks)
        elif isinstance(event, events.Dequeue):
            orders.remove(ctx, event.task)
        elif isinstance(event, events.MoveToFront):
            orders.move_to_front(ctx, event.tasks)
        elif isinstance(event, events.Answer):
            self._on_answer(event)
        elif isinstance(event, events.LossEvent):
            losses.take_event(ctx, event)
        elif isinstance(event, events.ServerEnded):
            self._on_server_ended()
        else:
            if isinstance(event, events.Gone) and event.pane in self._restart:  # it closed while no daemon ran
                self._add_pane(event.pane)
            self._in_pane(event.pane, self._on_pane_event, event)
        effects, ctx.effects = ctx.effects, []
        return effects

    def _on_output(self, event: events.Output) -> None:
        """Bytes can only ask for a capture, so no task or turn has to follow them."""
        if (pane := self._panes.get(event.pane)) is None:
            return
        try:
            intake.take_output(self._ctx, pane, event.data, event.repeats_for)
        except Exception as error:
            self._in_pane(pane.id, self._recover, error)

    def _in_pane(self, pane_id: str, handler: Callable[[Pane, Any], None], argument: object) -> None:
        if (pane := self._panes.get(pane_id)) is None:
            return
        try:
            handler(pane, argument)
        except Exception as error:
            self._recover(pane, error)
        for follow in (queue.follow_job, outcomes.tidy, conversations.follow_turn):
            try:
                follow(self._ctx, pane)
            except Exception as error:  # or the other timers of this tick would be lost
                self._ctx.effects.append(Fault(pane.id, error))
        if pane.is_closed and not pane.delivery and not any(job.phase == "running" for job in pane.memory.jobs):
            del self._panes[pane_id]
            self._restart.forget(pane_id)
            self._ctx.timers.drop(pane_id)

    def _recover(self, pane: Pane, error: Exception) -> None:
        """Drop what the pane was in the middle of, since typing on from there could be wrong, and capture it later."""
        ctx = self._ctx
        ctx.effects.append(Fault(pane.id, error))
        capture_schedule.capture_at(ctx, pane, ctx.now.steady + _AFTER_FAULT)
        reading.distrust(pane)
        hook_reports.abstain(ctx, pane)
        try:
            firing.drop_waiting(ctx, pane, FAULT)
            for job in list(pane.memory.jobs):
                if pane.is_closed or not (job.phase == "running" or (job.due or 0) > ctx.now.steady):
                    sending.cancel(ctx, pane, job, FAULT)
                    ctx.notify(pane, job.rule, f"an action of {job.author} was dropped: {FAULT}")
            questions.close_gone(ctx, pane)
        except Exception as second:
            ctx.effects.append(Fault(pane.id, second))

    def _on_pane_event(self, pane: Pane, event: events.PaneEvent) -> None:
        ctx = self._ctx
        match event:
            case events.Glanced():
                glances.take_glance(ctx, pane, event.capture)
            case events.Captured():
                capture_steps.take_capture(ctx, pane, event, self._restart)
            case events.Sent():
                sending.take_sent(ctx, pane, event)
                self._work(pane)
            case events.CaptureFailed():
                capture_schedule.end_capture(pane)
                capture_schedule.capture_at(ctx, pane, ctx.now.steady + 1)
            case events.Skipped():
                ctx.log(pane, logged.Gap(f"{event.size:,} bytes came too fast to be matched"))
                intake.take_output(ctx, pane, b"\n")
                pane.stream.skip()
            case events.Finished():
                runner.take_result(ctx, pane, event)
                self._work(pane)
            case events.LlmAnswered():
                firing.take_verdict(ctx, pane, event.key, event.verdict)
                capture_schedule.capture_now(ctx, pane)
            case events.Declared():
                states.declare(ctx, pane, event.state, event.data)
            case events.Hooked():
                hook_reports.take_call(ctx, pane, event)
            case events.TurnEnded():
                hook_reports.take_ending(ctx, pane, event.ending)
            case events.Cancel():
                firing.drop_waiting(ctx, pane, cancelling.CANCELLED)
                cancelling.cancel_all(ctx, pane)
                queue.follow_job(ctx, pane)
                holds.cancel(pane)
                outcomes.cancel_check(ctx, pane)
                questions.close_gone(ctx, pane)
            case events.Rearm():
                holds.rearm(ctx, pane)
                outcomes.skip_failed(ctx, pane)
                cancelling.rearm(ctx, pane)
            case events.Checked():
                outcomes.take_result(ctx, pane, event)
            case events.Gone():
                self._on_gone(pane)
            case _:
                assert_never(event)

    def _on_noticed(self, event: events.Noticed) -> None:
        if event.streamed is None and event.pane not in self:  # it has closed meanwhile
            return
        self._add_pane(event.pane, is_news=event.unseen, is_new=event.is_new)
        capture_schedule.notice(self._ctx, self._panes[event.pane], event.streamed)

    def _add_pane(self, pane_id: str, *, is_news: bool = False, is_new: bool = False) -> None:
        if pane_id not in self._panes:
            memory, work = self._restart.take_parts(pane_id)
            news = Intake(screen_is_news=is_news, matched_in_stream=frozenset() if is_new else None)
            status = Status(active_at=self._ctx.now.steady)
            stream = StreamScanner(self._ctx.timed(pane_id))
            self._panes[pane_id] = pane = Pane(pane_id, stream, memory, news, status=status, work=work)
            self._restart.take_up_tasks(self._ctx, pane)

    def _on_reloaded(self, config: Config) -> None:
        is_new_llm = config.settings.llm != self.config.settings.llm
        self._ctx.config = config
        overspending.take_config(self._ctx)
        stops.remind(self._ctx)
        losses.review(self._ctx)
        for pane in self._panes.values():
            firing.forget_results(pane, verdicts_too=is_new_llm)
            capture_schedule.capture_now(self._ctx, pane)

    def _on_answer(self, answer: events.Answer) -> None:
        ctx = self._ctx

        def pass_in(pane: Pane, question: Any) -> None:
            if question.stop:
                remedies.take_answer(ctx, pane, question, question.stop, answer)
            else:
                answers.take_answer(ctx, pane, question, answer)
            self._work(pane)

        if (paneless := ctx.stops.get(answer.question)) and paneless.stop:
            remedies.take_answer(ctx, None, paneless, paneless.stop, answer)
        for pane in self._read_panes():
            for question in [each for each in pane.memory.questions if each.id == answer.question]:
                self._in_pane(pane.id, pass_in, question)
        is_taken = any(job.ticket == answer.ticket for pane in self._panes.values() for job in pane.memory.jobs)
        if not is_taken and not any(
            isinstance(each, Answered) and each.ticket == answer.ticket for each in ctx.effects
        ):
            has_failed = any(isinstance(each, Fault) for each in ctx.effects)
            ctx.effects.append(Answered(answer.ticket, FAULT if has_failed else answers.CLOSED))

    def _on_timer(self, pane: Pane, timer: Timer) -> None:
        match timer:
            case "routine":
                capture_schedule.do_routine(self._ctx, pane)
            case "capture":
                capture_schedule.capture_now(self._ctx, pane, out_of_turn=True)
            case "burst":
                intake.end_burst(self._ctx, pane)
            case "job":
                self._work(pane)
            case "announce":
                states.announce_state(self._ctx, pane)

    def _work(self, pane: Pane) -> None:
        """Go on with the pane's jobs. A closed pane cannot be captured, and waits only for effects under way."""
        runner.advance_jobs(self._ctx, pane, has_captured=pane.is_closed)
        for job in list(pane.memory.jobs) if pane.is_closed else ():
            if job.phase != "running" and not (job.phase == "typing" and sending.is_in_flight(pane)):
                sending.cancel(self._ctx, pane, job, "the pane has closed")
                questions.close_gone(self._ctx, pane)

    def _on_server_ended(self) -> None:
        """tmux also ends when its last agent is quit, so a single pane is judged like any that closes."""
        reason = SERVER_ENDED if len(self._panes) > 1 else _CLOSED
        for pane_id in self.pane_ids():
            self._in_pane(pane_id, self._on_gone, reason)
        losses.end_server(self._ctx)

    def _on_gone(self, pane: Pane, reason: str = _CLOSED) -> None:
        """Wind the pane up. Its last words can still be worth a notification."""
        ctx, was_closed, pane.is_closed = self._ctx, pane.is_closed, True
        ctx.remember(pane)
        hook_reports.abstain(ctx, pane)
        if was_closed:
            return
        mode = reading.last_mode(ctx, pane)
        pane.stream.settle(for_good=True)
        rule_matches = pane.stream.take() if pane.intake.screen is None else []
        for rule_match in (seen for seen in rule_matches if seen.rule.types):
            firing.drop(ctx, pane, rule_match, "the pane has closed")
        states.close_incidents(pane)
        last_turn = pane.memory.turn
        if not conversations.is_kept_if_lost(ctx, pane):
            agent_stops.note_death(ctx, pane, _CLOSED)
        editors.forget(ctx, pane)
        turns.end_of_agent(ctx, pane)
        conversations.end(ctx, pane, reason, last_turn)
        firing.fire_rules(ctx, pane, mode, None, [seen for seen in rule_matches if not seen.rule.types])
        firing.drop_waiting(ctx, pane, "the pane has closed")
        self._work(pane)
        if pane.view.agent or pane.memory.last_action or pane.memory.declared:  # others would crowd the log
            ctx.log(pane, logged.Closed(f"the pane has closed while {pane.status.state}", state=pane.status.state))

"""All that the outside may ask of the engine. Nothing here changes a pane."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import TypeVar

from herd_hooks.engine import lost_status, prospects, usage_status
from herd_hooks.engine.act import cancelling
from herd_hooks.engine.act.waits import time_left
from herd_hooks.engine.config import Config
from herd_hooks.engine.effects import Fault
from herd_hooks.engine.explanation import explain
from herd_hooks.engine.facts import Occupant, process_of
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.status import (
    describe,
    describe_job,
    describe_pool,
    describe_question,
    describe_queue,
    describe_stop,
    describe_task,
    is_counted,
    waiting_questions,
)
from herd_hooks.engine.status_types import (
    BudgetStatus,
    Explanation,
    LostAgent,
    PaneStatus,
    PendingAction,
    QuestionStatus,
    QueuedTask,
)
from herd_hooks.engine.summary import Tally, summary_line, summary_word
from herd_hooks.engine.tasks import holds, losses, orders, queue
from herd_hooks.engine.usage import Grant, Subject
from herd_hooks.engine.work import Conversation, Lost, Task

Item = TypeVar("Item")


class PendingJob(PendingAction):
    due_in: float | None
    has_begun: bool


class Queries:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._panes = ctx.panes

    def __contains__(self, pane_id: str) -> bool:
        return pane_id in self._panes and not self._panes[pane_id].is_closed

    @property
    def config(self) -> Config:
        return self._ctx.config

    def pane_ids(self) -> list[str]:
        return [pane_id for pane_id in self._panes if pane_id in self]

    def has_read(self, pane_id: str) -> bool:
        return pane_id in self and self._panes[pane_id].view.capture.width is not None

    def occupants(self, agent: str) -> list[Occupant]:
        panes = (pane for pane in self._panes.values() if (pane.view.agent or "").lower() == agent)
        return [
            Occupant(each.id, each.facts.program.identity, each.view.capture.title) for each in panes if each.id in self
        ]

    def agent_processes(self) -> set[int]:
        """A shell is none, though its pane's option may name an agent."""
        programs = (pane.facts.program for pane in self._panes.values() if pane.view.agent)
        return {int(process_of(each.identity) or 0) for each in programs if each.kind != "shell"} - {0}

    def is_capturing(self, pane_id: str) -> bool:
        return pane_id in self and self._panes[pane_id].attention.capturing

    def has_work(self, *, within: float) -> bool:
        """Whether a screen is still being read, or a step is under way or due that soon."""
        jobs = (job for pane in self._panes.values() for job in pane.memory.jobs)
        is_due = (
            job.phase == "typing" or (not job.held_because and time_left(self._ctx, job) < within) for job in jobs
        )
        return any(is_due) or not all(pane.view.is_steady for pane in self._panes.values())

    def published_state(self, pane_id: str) -> str | None:
        pane = self._panes[pane_id] if pane_id in self else None
        return pane.status.logged_state if pane and pane.is_on else None

    def summary(self) -> str:
        return summary_line(self.tally(), {}, [])

    def tally(self) -> Tally:
        panes = self._read_panes()
        words = Counter(
            summary_word(
                pane.status.state,
                is_counted=is_counted(pane),
                is_asking=bool(waiting_questions(pane)),
                is_unread=pane.memory.turn.is_unread,
            )
            for pane in panes
        )
        words["waiting"] += len(self._ctx.stops)
        pauses = [pane.facts.paused for pane in panes if pane.is_on]
        return Tally(words, pauses, self.config.broken)

    def asking_panes(self) -> dict[str, str]:
        """Those with a question that waits for the person, each with its place."""
        asking = (pane for pane in self._read_panes() if waiting_questions(pane))
        return {pane.id: f"{pane.facts.session}:{pane.facts.index}" for pane in asking}

    def status(self, only: Container[str] | None = None) -> list[PaneStatus]:
        return self._gather(lambda pane: [describe(self._ctx, pane)] if only is None or pane.id in only else [])

    def questions(self) -> list[QuestionStatus]:
        """Those that wait for the person, oldest first."""
        ctx = self._ctx
        in_panes = self._gather(lambda pane: [describe_question(ctx, pane, each) for each in waiting_questions(pane)])
        without = [describe_stop(ctx, each) for each in ctx.stops.values()]
        return sorted([*in_panes, *without], key=lambda each: -each["waited"])

    def queue(self) -> list[QueuedTask]:
        """The tasks that wait: each pane's, those of lost agents, and then the pools'."""
        in_panes = self._gather(lambda pane: describe_queue(self._ctx, pane))
        return [*in_panes, *lost_status.describe_tasks(self._ctx), *describe_pool(self._ctx)]

    def lost(self) -> list[Lost]:
        """Also those that may have just been quit."""
        return list(self._ctx.lost.values())

    def find_lost(self, conversation: str) -> Lost | None:
        return self._ctx.lost.get(conversation)

    def describe_lost(self) -> list[LostAgent]:
        return [lost_status.describe_lost(self._ctx, each) for each in self.lost() if not losses.is_undecided(each)]

    def due_for_restore(self) -> list[Conversation]:
        """Those with tasks come first."""
        due = [each for each in self.lost() if each.is_wanted or losses.is_automatic(self._ctx, each)]
        return [each.conversation for each in sorted(due, key=lambda each: not each.tasks)]

    def is_restorable(self, conversation: Conversation, tasks: list[Task]) -> bool:
        return losses.is_restorable(self.config, conversation, has_tasks=bool(tasks))

    def has_met(self, pane_id: str, program: str) -> bool:
        """Whether that process has a conversation here, of which its id is known."""
        known = self._panes[pane_id].work.conversation if pane_id in self else None
        return known is not None and known.program == program and known.session is not None

    def begun_tasks(self) -> list[QueuedTask]:
        """Those that an agent has, with place 0. One that is being typed is left out."""
        tasks = filter(None, (pane.work.current for pane in self._read_panes()))
        return [
            describe_task(self._ctx, each, 0, None) for each in tasks if each.state != "in_flight" and each.began_at
        ]

    def open_tasks(self) -> dict[str, Task]:
        return {task.id: task for task in orders.open_tasks(self._ctx)}

    def task_blockers(self, ids: Container[str]) -> list[str | None]:
        return prospects.blockers(self._ctx, ids)

    def has_tasks_ahead(self) -> bool:
        return prospects.has_tasks_ahead(self._ctx)

    def conversation_in(self, pane_id: str) -> str | None:
        conversation = self._panes[pane_id].work.conversation
        return conversation.id if conversation else None

    def pane_of(self, conversation: str | None) -> str | None:
        return next(
            (each for each in self.pane_ids() if conversation and self.conversation_in(each) == conversation), None
        )

    def usage_subject(self, pane_id: str) -> Subject | None:
        """The conversation that is in a pane, for counting its usage."""
        return usage_status.subject_of(self._ctx, self._panes[pane_id]) if pane_id in self else None

    def usage_problems(self) -> list[str]:
        return usage_status.usage_problems(self._ctx, self._panes.values())

    def budgets(self) -> list[BudgetStatus]:
        return usage_status.describe_budgets(self._ctx)

    def grants(self) -> list[Grant]:
        return list(self._ctx.grants)

    def unread_panes(self) -> list[str]:
        return [pane.id for pane in self._panes.values() if pane.memory.turn.is_unread]

    def queue_refusal(self, pane_id: str) -> str | None:
        return holds.refusal(self._panes[pane_id])

    def placed(self, tasks: Sequence[Task], *, first: bool = False) -> list[Task]:
        """The tasks for an `Enqueue`, each with its conversation, position and check."""
        return orders.placed(self._ctx, tasks, first=first)

    def conversations(self) -> list[Conversation]:
        """Those that are in a pane, and those that are lost."""
        in_panes = filter(None, (pane.work.conversation for pane in self._panes.values()))
        return [*in_panes, *(lost.conversation for lost in self.lost())]

    def held_back(self, pane_id: str) -> list[str | None]:
        """The rules that `rearm` would let try again; None stands for the queue."""
        pane = self._panes[pane_id]
        return [*cancelling.held_back(pane), *([None] if holds.is_held(pane) else [])]

    def has_reached(self, pane_id: str, states: list[str]) -> bool:
        """An agent is idle only once its turn has ended for good, and no task is about to go."""
        pane, idle_states = self._panes[pane_id], ("idle", "finished", "stalled")
        state, memory = pane.status.state, pane.memory
        if state not in idle_states:
            return state in states
        is_busy = memory.turn.began is not None or queue.is_about_to_send(self._ctx, pane)
        return not is_busy and bool({state, "idle"} & set(states))

    def describe(self, pane_id: str) -> PaneStatus:
        return describe(self._ctx, self._panes[pane_id])

    def explain(self, pane_id: str) -> Explanation:
        return explain(self._ctx, self._panes[pane_id])

    def pending(self, pane_id: str) -> list[PendingJob]:
        """The pane's jobs, each with its next action."""
        return [
            {
                **describe_job(self._ctx, job),
                "due_in": None if job.due is None else round(time_left(self._ctx, job), 1),
                "has_begun": job.phase == "typing" and job.has_typed,
            }
            for job in self._panes[pane_id].memory.jobs
        ]

    def _read_panes(self) -> list[Pane]:
        return [self._panes[each] for each in sorted(self._panes, key=lambda id_: int(id_[1:])) if self.has_read(each)]

    def _gather(self, ask: Callable[[Pane], list[Item]]) -> list[Item]:
        reports = []
        for pane in self._read_panes():
            try:
                reports += ask(pane)
            except Exception as error:  # one pane must not hide the others
                self._ctx.effects.append(Fault(pane.id, error))
        return reports

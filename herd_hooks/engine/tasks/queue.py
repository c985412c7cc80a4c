"""A pane's queue. One task goes per turn, as a job like any other; each is sent once or given back.

A capture touches only the first task, so the length of a queue does not slow a reaction.
"""

from herd_hooks.engine.act import jobs, sending
from herd_hooks.engine.observe.capture_schedule import capture_now
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job
from herd_hooks.engine.tasks import holds, life
from herd_hooks.engine.work import Task
from herd_hooks.log import events as logged
from herd_hooks.rules.steps import TextStep

_REMOVED = "removed from the queue"


def waiting(pane: Pane) -> list[Task]:
    return [task for task in pane.work.tasks.values() if task.state == "waiting"]


def count_waiting(pane: Pane) -> int:
    first = _first(pane)
    return len(pane.work.tasks) - (first is not None and first.state != "waiting")


def _first(pane: Pane) -> Task | None:
    return next(iter(pane.work.tasks.values()), None)


def new_task(pane: Pane, task_id: str, text: str, wall: float) -> Task:
    """Make the task that would come last in the pane's queue."""
    conversation, last = pane.work.conversation, next(reversed(pane.work.tasks.values()), None)
    return Task(
        task_id, text, conversation.id if conversation else None, pane.id, last.position + 1 if last else 0, wall
    )


def add(ctx: Context, pane: Pane, task_id: str, text: str) -> None:
    if holds.refusal(pane) is None:
        life.begin(ctx, pane, new_task(pane, task_id, text, ctx.now.wall))
        holds.note_new_task(pane)
        ctx.remember(pane)
        capture_now(ctx, pane)


def remove(ctx: Context, pane: Pane, task_id: str) -> None:
    if (task := pane.work.tasks.get(task_id)) and task.state == "waiting":
        life.move(ctx, pane, task, "removed")
        ctx.log(pane, logged.Cancelled(_REMOVED, subject=None, message=task_id))
        _call_off(ctx, pane, _REMOVED, task_id)


def give_back(ctx: Context, pane: Pane, reason: str, *, may_have_arrived: bool = False) -> None:
    """Drop the tasks that wait. One in flight is settled when its job ends."""
    for task in waiting(pane):
        life.drop(ctx, pane, task, reason, may_have_arrived=may_have_arrived)
        _call_off(ctx, pane, reason, task.id)


def _call_off(ctx: Context, pane: Pane, reason: str, task_id: str) -> None:
    """End the job of a task that still waits, if it has one."""
    if (job := pane.work.job) and job.task == task_id:
        pane.work.job = None
        if job.phase != "ended":
            sending.cancel(ctx, pane, job, reason)


def send_next(ctx: Context, pane: Pane) -> None:
    """Start a job for the first task, if the agent is idle and nothing holds it back."""
    follow_job(ctx, pane)
    memory, task = pane.memory, _first(pane)
    if task is None or task.state != "waiting":
        return
    if reason := holds.held_because(pane):
        _call_off(ctx, pane, reason, task.id)
    idle = memory.incidents.get("turn")
    if idle is None or pane.reading.state != "idle" or any(job.types for job in memory.jobs):
        return
    if reason is None:
        origin = (memory.program, ctx.now.steady, idle.serial, task.text)
        pane.work.job = Job(memory.next_serial(), "", "", "state", (TextStep(task.text),), *origin, task=task.id)
        jobs.start(ctx, pane, pane.work.job)
    elif (memory.turn.ending == "interrupted" or reason == holds.DROPPED) and idle.is_first_notice():
        ctx.notify(pane, None, f"{len(pane.work.tasks)} queued for {pane.view.agent}, but {reason}", about="stop")
        ctx.remember(pane)


def follow_job(ctx: Context, pane: Pane) -> None:
    """Bring the first task into step with the job that types it. The engine does so after every event."""
    work = pane.work
    if (task := _first(pane)) is None or (work.job is None and task.state == "waiting"):
        return
    job = work.job
    if job and job.phase != "ended":
        if job.has_typed or job.phase == "typing":
            if task.state == "waiting":
                life.move(ctx, pane, task, "in_flight")
        elif task.state == "in_flight":
            work.was_interrupted = False  # tmux has told that nothing was typed
            _put_back(ctx, pane, task)
        return
    was_interrupted, work.job, work.was_interrupted = work.was_interrupted, None, False
    if job and job.has_typed and not job.ended_because:
        life.move(ctx, pane, task, "sent")
    elif job is None or job.has_typed or was_interrupted:
        reason = job.ended_because if job else "a restart interrupted it"
        life.drop(ctx, pane, task, reason, may_have_arrived=job is None or job.has_decided or was_interrupted)
        holds.note_dropped(pane)
        ctx.remember(pane)
    elif task.state == "in_flight":
        _put_back(ctx, pane, task)


def _put_back(ctx: Context, pane: Pane, task: Task) -> None:
    if pane.work.conversation and pane.work.conversation.id == task.conversation:
        life.move(ctx, pane, task, "waiting")
    else:
        reason = "its pane has closed" if pane.is_closed else "its agent has gone"
        life.drop(ctx, pane, task, reason)
        _call_off(ctx, pane, reason, task.id)


def reunite(ctx: Context, pane: Pane) -> None:
    """Join the tasks from the store with the saved job that was typing the first, after a restart."""
    task = _first(pane)
    pane.work.was_interrupted = task is not None and task.state == "in_flight"
    for job in [job for job in pane.memory.jobs if job.task]:
        if task and task.id == job.task and task.state == "in_flight":
            pane.work.job = job
            jobs.retype(job, (TextStep(task.text),))  # its own steps were saved redacted
        else:
            jobs.end(ctx, pane, job, "a restart came first")


def is_about_to_send(pane: Pane) -> bool:
    return pane.work.job is not None or bool(pane.work.tasks and not holds.held_because(pane))


def why_held(pane: Pane) -> str | None:
    """What `queue` shows as holding the first task back."""
    return holds.held_because(pane) or (pane.work.job and pane.work.job.held_because) or None

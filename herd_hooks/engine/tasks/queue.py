"""A pane's queue. One task goes per turn, as a job like any other; each is sent once or given back.

A capture touches only the first task, so the length of a queue does not slow a reaction.
"""

from dataclasses import replace

from herd_hooks.engine.act import jobs, sending
from herd_hooks.engine.hold import Hold
from herd_hooks.engine.observe import states, turns
from herd_hooks.engine.observe.capture_schedule import capture_now
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Incident
from herd_hooks.engine.tasks import holds, life, outcomes, pool
from herd_hooks.engine.work import Task
from herd_hooks.rules.steps import TextStep

NEXT, BEHIND = Hold("it is next"), Hold("the task before it has not ended")


def waiting(pane: Pane) -> list[Task]:
    return [task for task in pane.work.tasks.values() if task.is_queued]


def count_waiting(pane: Pane) -> int:
    current = pane.work.current
    return len(pane.work.tasks) - (current is not None and not current.is_queued)


def give_back(ctx: Context, pane: Pane, reason: str, *, may_have_arrived: bool = False) -> None:
    """Drop the pane's tasks. One in flight is settled when its job ends."""
    for task in [task for task in pane.work.tasks.values() if task.state != "in_flight"]:
        life.drop(ctx, pane, task, reason, may_have_arrived=may_have_arrived)
        call_off(ctx, pane, reason, task.id)


def call_off(ctx: Context, pane: Pane, reason: str, task_id: str) -> None:
    """End the job of a task that still waits, if it has one."""
    if (job := pane.work.job) and job.task == task_id:
        pane.work.job = None
        if job.phase != "ended":
            sending.cancel(ctx, pane, job, reason)


def call_off_overtaken(ctx: Context, pane: Pane) -> None:
    """End the job of a task that is no longer the first, whose keys would else be booked to the one that is."""
    job, current = pane.work.job, pane.work.current
    if job and not (current and current.id == job.task):
        call_off(ctx, pane, "another task goes first", job.task)


def send_next(ctx: Context, pane: Pane) -> None:
    """Settle the task that the agent has. Then start a job for the next, if it is idle and nothing holds it back."""
    follow_job(ctx, pane)
    outcomes.follow_capture(ctx, pane)
    outcomes.tidy(ctx, pane)
    memory = pane.memory
    idle = pane.idle_period
    if ctx.pool and idle and not pane.work.tasks and not memory.will_type:
        pool.offer(ctx, pane)
    if (task := pane.work.current) is None:
        return
    reason = holds.held_because(pane)
    blocker = pool.why_not_free(ctx, pane) if task.project and task.is_queued else None
    if blocker and blocker != pool.BEING_COUNTED:  # which follows each turn, also that of a fresh task's command
        call_off(ctx, pane, str(blocker), task.id)
        life.return_to_pool(ctx, pane, task)
        return
    if task.state == "waiting" and _begins_anew(task) and not pool.can_begin_anew(pane):
        life.drop(ctx, pane, task, f"the profile of {pane.view.agent} has no `new_conversation` command")
        capture_now(ctx, pane)
        return
    if reason and task.state == "waiting":
        call_off(ctx, pane, str(reason), task.id)
    if idle is None or memory.will_type:
        return
    if reason is None and task.state == "waiting":
        pane.work.job = jobs.start_message(ctx, pane, idle, _message(pane, task), task=task)
        return
    if reason and (memory.turn.ending == "interrupted" or reason == holds.DROPPED):
        _notify_of_hold(ctx, pane, idle, task, reason)


def _notify_of_hold(ctx: Context, pane: Pane, idle: Incident, task: Task, reason: Hold) -> None:
    """Notify the person once of a hold that has no question. The last task, or a pool's, has no queue behind it."""
    count, agent = count_waiting(pane), pane.view.agent
    if (count or (task.state == "running" and not turns.is_watched(pane))) and idle.is_first_notice():
        what = f"{count} queued for {agent}" if count else f'{agent} has the task "{task.title}"'
        ctx.notify(pane, None, f"{what}, but {reason}", about="stop")
        ctx.remember(pane)


def _message(pane: Pane, task: Task) -> str:
    if task.step == "feedback":
        return outcomes.feedback(pane, task)
    return pane.view.interface.new_conversation if _begins_anew(task) and pane.view.interface else task.text


def _begins_anew(task: Task) -> bool:
    return task.is_fresh and task.step == "begin"


def follow_job(ctx: Context, pane: Pane) -> None:
    """Bring the first task into step with the job that types it. The engine does so after every event."""
    work = pane.work
    if (task := work.current) is None or (work.job is None and task.state != "in_flight"):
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
        _note_sent(ctx, pane, task)
    elif job is None or job.has_typed or was_interrupted:
        reason = job.ended_because if job else "a restart interrupted it"
        life.drop(ctx, pane, task, reason, may_have_arrived=job is None or job.has_decided or was_interrupted)
        holds.note_dropped(pane)
        ctx.remember(pane)
    elif task.state == "in_flight":
        _put_back(ctx, pane, task)


def _note_sent(ctx: Context, pane: Pane, task: Task) -> None:
    if _begins_anew(task):
        life.move(ctx, pane, replace(task, step="text"), "waiting")
        turns.take_up(pane)  # the command leaves no reply, which reads like an interruption
    else:
        if task.step != "feedback":
            states.reset_task_caps(ctx, pane)
        life.move(ctx, pane, replace(task, checkout=pool.checkout_of(pane), reason=""), "running")
    _drop_if_agent_has_gone(ctx, pane, task)


def _drop_if_agent_has_gone(ctx: Context, pane: Pane, task: Task) -> None:
    if not (pane.work.conversation and pane.work.conversation.id == task.conversation):
        reason = "its pane has closed" if pane.is_closed else "its agent has gone"
        life.drop(ctx, pane, pane.work.tasks[task.id], reason)
        call_off(ctx, pane, reason, task.id)


def _put_back(ctx: Context, pane: Pane, task: Task) -> None:
    life.move(ctx, pane, task, "waiting")
    _drop_if_agent_has_gone(ctx, pane, task)


def reunite(ctx: Context, pane: Pane) -> None:
    """Join the tasks from the store with the saved job that was typing the first, after a restart."""
    task = pane.work.current
    pane.work.was_interrupted = task is not None and task.state == "in_flight"
    for job in [job for job in pane.memory.jobs if job.task]:
        if task and task.id == job.task and task.state == "in_flight":
            pane.work.job = job
            if not _begins_anew(task):  # its own steps were saved redacted
                jobs.retype(job, (TextStep(_message(pane, task)),))
        else:
            jobs.end(ctx, pane, job, "a restart came first")


def is_about_to_send(ctx: Context, pane: Pane) -> bool:
    """Whether a message or a check is under way, or comes next without the person."""
    if pane.work.job or pane.work.tasks:
        return pane.work.job is not None or not holds.held_because(pane)
    return any(pool.belongs_to(pane, project) for project in ctx.pool) and not pool.why_not_free(ctx, pane)


def why_held(ctx: Context, pane: Pane) -> Hold:
    """What `queue` shows as holding the first waiting task back."""
    job, current, state = pane.work.job, pane.work.current, pane.status.state
    if hold := holds.held_because(pane):
        return hold
    if job and job.held_because and not pane.facts.paused:
        return Hold(job.held_because)
    if pane.facts.paused:
        return Hold("actions are paused", "; run {}", "resume")
    if question := next((each for each in pane.memory.questions if not each.claim), None):
        return Hold("the agent waits for an answer", "; see {}", question=question.id)
    if current and current.state == "checking":
        return Hold("the check of the task before it is running")
    if state == "working" or (pane.memory.turn.began is not None and pane.reading.state == "idle"):
        return Hold("the agent is at work")
    if pane.reading.state != "idle" and not pane.work.is_typing:
        return Hold(f"the agent's state is {state}", "; see {}", "why", f"-t {pane.id}")
    return NEXT if current and current.is_queued else BEHIND

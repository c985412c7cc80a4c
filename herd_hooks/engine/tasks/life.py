"""A task's life. Every change of a task is made here, and goes to the store before any key leaves."""

from collections.abc import Sequence
from dataclasses import replace

from herd_hooks.engine.effects import Changed, SaveWork
from herd_hooks.engine.observe.stops import NO_PANE
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.work import OPEN_STATES, Task, TaskState, given_back
from herd_hooks.log import events as logged

TRANSITIONS: dict[TaskState, set[TaskState]] = {
    "waiting": {"in_flight", "done", "dropped", "removed"},  # it is done at once if it was the answer to a stop
    # It waits again if none of its keys has left, or if they only began a new conversation.
    "in_flight": {"waiting", "running", "dropped"},
    "running": {"checking", "done", "stopped", "failed", "dropped", "removed"},
    # It waits for the check's output to be typed. After a crash it is checked anew.
    "checking": {"checking", "running", "waiting", "passed", "stopped", "failed", "dropped", "removed"},
    "stopped": {"running", "waiting", "failed"},
    "passed": set(),
    "done": set(),
    "failed": set(),
    "dropped": set(),
    "removed": set(),
}


def place(ctx: Context, pane: Pane | None, tasks: Sequence[Task]) -> None:
    """Put tasks into a pane's queue or, without one, into their project's pool, each at its position."""
    for task in tasks:
        _keep(ctx, pane, task)
    queue = pane.work.tasks if pane else ctx.pool[tasks[0].project or ""]
    ordered = sorted(queue.values(), key=lambda task: task.rank)
    queue.clear()
    queue.update((task.id, task) for task in ordered)
    if pane is None:
        wake_pools(ctx)


def wake_pools(ctx: Context) -> None:
    """Have the idle agents captured, since there is a new task, or what kept one from them has ended."""
    if ctx.pool:
        ctx.timers.set(NO_PANE, "pool", ctx.now.steady)


def move(ctx: Context, pane: Pane | None, task: Task, state: TaskState) -> None:
    if state not in TRANSITIONS[task.state]:
        raise RuntimeError(f"a task that is {task.state} cannot become {state}")
    now = ctx.now.wall
    if state == "in_flight":
        task = replace(task, began_at=task.began_at or now)
    elif state == "waiting":
        task = replace(task, began_at=task.began_at if task.step == "feedback" else None)
    has_ended = state == "stopped" or state not in OPEN_STATES
    was_stopped = task.state == "stopped"
    task = replace(task, state=state, ended_at=(task.ended_at or now) if has_ended else None)
    _keep(ctx, pane, task)
    if state in ("passed", "done", "stopped", "failed") and not was_stopped:
        ended = logged.TaskEnded(task.reason or None, message=task.id, outcome=task.outcome, tries=task.tries)
        ctx.log(pane, ended)


def take_from_pool(ctx: Context, pane: Pane, task: Task) -> None:
    _leave_pool(ctx, task)
    _keep(ctx, pane, task := assigned(ctx, pane, task))
    ctx.log(pane, logged.Queued(message=task.id, text=task.text))


def return_to_pool(ctx: Context, pane: Pane, task: Task) -> None:
    """Take back a task of which no key has left, so that another agent can have it."""
    del pane.work.tasks[task.id]
    ctx.log(pane, logged.Cancelled("it is back in the pool", subject=None, message=task.id, is_returned=True))
    ctx.effects.append(Changed(pane.id))
    place(ctx, None, [task.in_pool()])


def assigned(ctx: Context, pane: Pane, task: Task) -> Task:
    """The task as one of this pane's, with its project's check if it names none."""
    conversation, check = pane.work.conversation, task.check
    if task.has_projects_check:
        check = None if task.is_command else ctx.config.check_for(pane.facts.path, pane.facts.checkout)
    return replace(task, conversation=conversation.id if conversation else None, pane=pane.id, check=check)


def drop(ctx: Context, pane: Pane, task: Task, reason: str, *, may_have_arrived: bool = False) -> None:
    """Give a task back to the person. One that the agent may have is never called unsent, lest it be sent twice."""
    after = given_back(task, reason, ctx.now.wall, may_have_arrived=may_have_arrived)
    if after.state == "waiting":
        return_to_pool(ctx, pane, task)
        return
    _keep(ctx, pane, after)
    if after.state == "failed":  # the person has been notified of that
        return
    if task.is_with_agent:
        said = f"a task was cut short ({reason}), so check its work before `herd-hooks queue --retry {task.id}`"
    elif after.may_have_arrived:
        said = f"a task may or may not have reached the agent ({reason}), so look before you send it again"
    else:
        said = f"a task was not sent ({reason})"
    ctx.notify(
        pane, None, f"{said}; `herd-hooks queue --dropped` has it: {task.text}", about="dropped", message=task.id
    )


def _keep(ctx: Context, pane: Pane | None, task: Task) -> None:
    if task.state in OPEN_STATES:
        (pane.work.tasks if pane else ctx.pool.setdefault(task.project or "", {}))[task.id] = task
    elif pane:
        del pane.work.tasks[task.id]
    else:
        _leave_pool(ctx, task)
    if pane and task.project and task.ended_at is not None:  # its checkout is free
        wake_pools(ctx)
    ctx.effects += (SaveWork(task), Changed(pane.id if pane else NO_PANE))


def _leave_pool(ctx: Context, task: Task) -> None:
    project = task.project or ""
    del ctx.pool[project][task.id]
    if not ctx.pool[project]:
        del ctx.pool[project]

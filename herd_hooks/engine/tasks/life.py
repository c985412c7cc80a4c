"""A task's life. Every change of a task is made here, and goes to the store before any key leaves."""

from dataclasses import replace

from herd_hooks.engine.effects import Changed, SaveWork
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.work import OPEN_STATES, Task, TaskState
from herd_hooks.log import events as logged

TRANSITIONS: dict[TaskState, set[TaskState]] = {
    "waiting": {"in_flight", "dropped", "removed"},
    "in_flight": {"waiting", "sent", "dropped"},  # it waits again if none of its keys has left
    "sent": set(),
    "dropped": set(),
    "removed": set(),
}


def begin(ctx: Context, pane: Pane, task: Task) -> None:
    _keep(ctx, pane, task)
    ctx.log(pane, logged.Queued(message=task.id, text=task.text))


def move(ctx: Context, pane: Pane, task: Task, state: TaskState) -> None:
    if state not in TRANSITIONS[task.state]:
        raise RuntimeError(f"a task that is {task.state} cannot become {state}")
    if state in OPEN_STATES:
        _keep(ctx, pane, replace(task, state=state, typed_at=ctx.now.wall if state == "in_flight" else None))
    else:
        _keep(ctx, pane, replace(task, state=state, ended_at=ctx.now.wall))


def drop(ctx: Context, pane: Pane, task: Task, reason: str, *, may_have_arrived: bool = False) -> None:
    """Give a task back to the person. One that the agent may have is never called unsent, lest it be sent twice."""
    move(ctx, pane, replace(task, reason=reason, may_have_arrived=may_have_arrived), "dropped")
    if may_have_arrived:
        said = f"a task may or may not have reached the agent ({reason}), so look before you send it again"
    else:
        said = f"a task was not sent ({reason})"
    ctx.notify(
        pane, None, f"{said}; `herd-hooks queue --dropped` has it: {task.text}", about="dropped", message=task.id
    )


def _keep(ctx: Context, pane: Pane, task: Task) -> None:
    if task.state in OPEN_STATES:
        pane.work.tasks[task.id] = task
    else:
        del pane.work.tasks[task.id]
    ctx.effects += (SaveWork(task), Changed(pane.id))

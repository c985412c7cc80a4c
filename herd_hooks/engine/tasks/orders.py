"""The person's orders about tasks: add, remove, retry and move to the front. They reach the pool and every pane."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from herd_hooks.engine.effects import SaveWork
from herd_hooks.engine.observe.capture_schedule import capture_now
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.tasks import holds, life, losses, outcomes, queue
from herd_hooks.engine.work import Task
from herd_hooks.log import events as logged

_REMOVED = "removed from the queue"


def open_tasks(ctx: Context) -> Iterator[Task]:
    for tasks in (*(pane.work.tasks for pane in ctx.panes.values()), *ctx.pool.values()):
        yield from tasks.values()
    for lost in ctx.lost.values():
        yield from lost.tasks


def placed(ctx: Context, tasks: Sequence[Task], *, first: bool) -> list[Task]:
    """The tasks as they would wait, in this order, behind all others or ahead of them."""
    positions = [task.position for task in open_tasks(ctx)]
    start = min(positions, default=0) - len(tasks) if first else max(positions, default=-1) + 1
    assigned = (life.assigned(ctx, ctx.panes[task.pane], task) if task.pane else task for task in tasks)
    return [replace(task, position=position) for position, task in enumerate(assigned, start)]


def add(ctx: Context, tasks: Sequence[Task]) -> None:
    """Take tasks that `placed` has made. One that is here already, having failed, is replaced."""
    for (pane_id, _), group in groupby(tasks, key=lambda task: (task.pane, task.project)):
        pane, added = ctx.panes.get(pane_id), list(group)
        for task in added:
            losses.take_task(ctx, task.id)
            if (known := _find(ctx, task.id)) and known[0] and known[0] is not pane:
                outcomes.skip_failed(ctx, known[0])
                _go_on(ctx, known[0])
            ctx.log(pane, logged.Queued(message=task.id, text=task.text))
        life.place(ctx, pane, added)
        if pane:
            holds.note_new_task(pane)
            ctx.remember(pane)
            _go_on(ctx, pane)


def remove(ctx: Context, task_id: str) -> None:
    """Remove a task that waits, or stop following one that the agent has. The agent itself is not interrupted."""
    if (of_lost := losses.take_task(ctx, task_id)) and of_lost.state == "stopped":
        ctx.effects.append(SaveWork(replace(of_lost, state="failed")))
    elif of_lost:
        ctx.effects.append(SaveWork(replace(of_lost, state="removed", ended_at=ctx.now.wall)))
        ctx.log(None, logged.Cancelled(_REMOVED, subject=None, message=task_id))
    pane, task = _find(ctx, task_id) or (None, None)
    if task is None or task.state == "in_flight":
        return
    if task.state == "stopped":
        life.move(ctx, pane, task, "failed")
    else:
        life.move(ctx, pane, task, "removed")
        ctx.log(pane, logged.Cancelled(_REMOVED, subject=None, message=task_id))
    if pane:
        queue.call_off(ctx, pane, _REMOVED, task_id)
        _go_on(ctx, pane)


def move_to_front(ctx: Context, task_ids: Sequence[str]) -> None:
    start = min((task.position for task in open_tasks(ctx)), default=0) - len(task_ids)
    for position, task_id in enumerate(task_ids, start):
        losses.move_task(ctx, task_id, position)
        pane, task = _find(ctx, task_id) or (None, None)
        if task and task.is_queued:
            life.place(ctx, pane, [replace(task, position=position)])
            if pane:
                _go_on(ctx, pane)


def _go_on(ctx: Context, pane: Pane) -> None:
    queue.call_off_overtaken(ctx, pane)
    outcomes.tidy(ctx, pane)
    capture_now(ctx, pane)


def _find(ctx: Context, task_id: str) -> tuple[Pane | None, Task] | None:
    for pane in ctx.panes.values():
        if task := pane.work.tasks.get(task_id):
            return pane, task
    return next(((None, tasks[task_id]) for tasks in ctx.pool.values() if task_id in tasks), None)

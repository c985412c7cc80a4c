"""The person's `cancel`, and `rearm`, which undoes it."""

from herd_hooks.engine.act import sending
from herd_hooks.engine.act.budgets import refund_firing
from herd_hooks.engine.observe.capture_schedule import capture_now
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Cancelled
from herd_hooks.log import events as logged

CANCELLED = "cancelled by the person"


def cancel_all(ctx: Context, pane: Pane) -> None:
    memory = pane.memory
    memory.cancelled = _still_open(pane)
    for job in list(memory.jobs):
        if job.rule and job.incident and not job.has_typed and job.phase != "running":
            memory.cancelled.append(Cancelled(job.rule, job.incident, job.started, job.serial))
        sending.cancel(ctx, pane, job, CANCELLED)
    ctx.remember(pane)


def held_back(pane: Pane) -> list[str]:
    """The rules that `rearm` would let try again."""
    return [each.rule for each in _still_open(pane)]


def rearm(ctx: Context, pane: Pane) -> None:
    for each in _still_open(pane):
        if incident := pane.memory.incident(each.incident):
            incident.reopen(each.rule)
            refund_firing(pane, each.rule, each.job, each.started)
            ctx.log(pane, logged.Action("rearmed by the person", rule=each.rule, sent="rearm", ok=True, subject=None))
    pane.memory.cancelled = []
    ctx.remember(pane)
    capture_now(ctx, pane)


def _still_open(pane: Pane) -> list[Cancelled]:
    incidents = ((each, pane.memory.incident(each.incident)) for each in pane.memory.cancelled)
    return [each for each, incident in incidents if incident and incident.answered is None]

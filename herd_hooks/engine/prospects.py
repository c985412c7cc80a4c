"""Whether anything more can happen to a task without the person. `wait --tasks` goes by this."""

from collections.abc import Container

from herd_hooks.engine.act import spending
from herd_hooks.engine.decide.conditions import Skip, examine
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.status import waiting_questions
from herd_hooks.engine.tasks import holds, losses, pool


def blockers(ctx: Context, ids: Container[str]) -> list[str | None]:
    """For each queue and pool that has one of these tasks, what it needs of the person; None if it can go on."""
    found = [_needs(ctx, pane) for pane in ctx.panes.values() if any(each in ids for each in pane.work.tasks)]
    needs_of_lost = {lost: str(losses.need_of(ctx, lost) or "") or None for lost in ctx.lost.values()}
    found += [need for lost, need in needs_of_lost.items() if any(task.id in ids for task in lost.tasks)]
    for project, tasks in ctx.pool.items():
        if any(each in ids for each in tasks):
            needs = [_needs(ctx, pane) for pane in pool.agents_of(ctx, project) if not _is_shut_out(ctx, pane)]
            nobody = str(pool.why_held(ctx, project))
            found.append(next(iter(needs), nobody) if all([*needs, *needs_of_lost.values()]) else None)
    return found


def has_tasks_ahead(ctx: Context) -> bool:
    """Whether any open task has neither failed nor waits behind failed ones."""

    def has_failed(pane: Pane) -> bool:
        return pane.work.current is not None and pane.work.current.state == "stopped"

    if any(pane.work.tasks and not has_failed(pane) for pane in ctx.panes.values()):
        return True
    if any(task.state != "stopped" for lost in ctx.lost.values() for task in lost.tasks):
        return True
    crews = [list(pool.agents_of(ctx, project)) for project in ctx.pool]
    return any(not (crew and all(map(has_failed, crew))) for crew in crews)


def _is_shut_out(ctx: Context, pane: Pane) -> bool:
    return not pane.work.tasks and pool.occupant(ctx, pane) is not None


def _has_rule_to_come(ctx: Context, pane: Pane) -> bool:
    """Whether a rule will type once its `after` is over, as the one that refuses for an absent person does."""
    if pane.mode is None or pane.mode.dry_run or pane.facts.paused:
        return False
    for slot in ("prompt", "state"):
        incident = pane.memory.incidents.get(slot)
        for active in pane.mode.by_trigger[slot] if incident and not incident.stopped_by else ():
            result = examine(ctx, pane, active, incident) if active.types and active.rule.after else None
            if isinstance(result, Skip) and result.why == "early":
                return True
    return False


def _needs(ctx: Context, pane: Pane) -> str | None:
    if pane.mode is None or pane.work.check or pane.delivery:
        return None
    if any(job.types and not job.held_because for job in pane.memory.jobs):  # a rule waits out a limit, say
        return None
    if _has_rule_to_come(ctx, pane):
        return None
    reason = holds.held_because(ctx, pane)
    if reason and reason not in (holds.BACKGROUND, holds.RESUMING):
        return f"in {pane.id}, {reason}"
    if pane.reading.state == "working" or (pane.memory.turn.began is not None and pane.reading.state == "idle"):
        return None
    if budget := spending.spent_budget(ctx, pane):
        return budget.standing
    if pane.facts.paused:
        return f"{pane.id} is paused"
    if asking := waiting_questions(pane):
        return f"{pane.id} waits for an answer; see {asking[0].id} in `herd-hooks inbox`"
    if pane.status.state in ("error", "rate-limited") and pane.reading.limit.cause != "automatic":
        return f"{pane.id} is {pane.status.state}, and no rule of its mode goes on from there"
    box = pane.reading.input_box
    return f"in {pane.id}, there is a draft in the input box" if box and box.content == "draft" else None

"""Whether anything more can happen to a task without the person. `wait --tasks` goes by this."""

from collections.abc import Container

from herd_hooks.engine.act import spending
from herd_hooks.engine.decide.conditions import Skip, examine
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.status import waiting_questions
from herd_hooks.engine.tasks import holds, losses, pool
from herd_hooks.engine.work import Lost
from herd_hooks.rules.projects import is_within


def blockers(ctx: Context, ids: Container[str]) -> list[str | None]:
    """What each agent that has one of these tasks, or could take one, needs of the person; None if it can go on."""
    found = [_needs(ctx, pane) for pane in ctx.panes.values() if any(each in ids for each in pane.work.tasks)]
    found += [_need_of_lost(ctx, lost) for lost in ctx.lost.values() if any(task.id in ids for task in lost.tasks)]
    for project, tasks in ctx.pool.items():
        if any(each in ids for each in tasks):
            found += _needs_of_pool(ctx, project)
    return list(dict.fromkeys(found))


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


def _needs_of_pool(ctx: Context, project: str) -> list[str | None]:
    is_fresh = next(iter(ctx.pool[project].values())).is_fresh
    agents = [pane for pane in pool.agents_of(ctx, project) if not is_fresh or pool.can_begin_anew(pane)]
    needs = [_needs_for_pool_task(ctx, pane) for pane in agents] or [str(pool.why_held(ctx, project))]
    for lost in ctx.lost.values():
        is_of_project = is_within(lost.conversation.folder, project) or any(
            task.project == project for task in lost.tasks
        )
        # Which project a worktree is of shows only once its agent is back.
        if (need := _need_of_lost(ctx, lost)) is None or is_of_project:
            needs.append(need)
    return needs if all(needs) else [None]


def _needs_for_pool_task(ctx: Context, pane: Pane) -> str | None:
    """An agent whose checkout is taken can go on when the one that has it can."""
    if need := _needs(ctx, pane):
        return need
    if pane.work.tasks:
        return None
    if lost := pool.lost_occupant(ctx, pane):
        return _need_of_lost(ctx, lost)
    if other := pool.occupant(ctx, pane):
        return _needs(ctx, other)
    is_unplaced = pane.reading.state == "idle" and not pane.facts.is_path_certain
    return f"in {pane.id}, {pool.NO_FOLDER}" if is_unplaced else None


def _need_of_lost(ctx: Context, lost: Lost) -> str | None:
    return str(need) if (need := losses.need_of(ctx, lost)) else None


def _has_rule_to_come(ctx: Context, pane: Pane) -> bool:
    """Whether a rule will type once its `after` is over, as the one that refuses for an absent person does."""
    if pane.mode is None or pane.mode.dry_run or pane.facts.paused:
        return False
    for slot in ("prompt", "state"):
        incident = pane.memory.incidents.get(slot)
        if incident is None or incident.stopped_by:
            continue
        for active in pane.mode.by_trigger[slot]:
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
    reason = holds.held_because(pane)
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

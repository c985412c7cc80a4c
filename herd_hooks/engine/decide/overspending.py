"""Take in each count of usage, and act on a budget that is spent: ask the person, and interrupt a turn far over it."""

from collections.abc import Iterable

from herd_hooks.engine.act import jobs, spending
from herd_hooks.engine.effects import Changed, SaveGrant
from herd_hooks.engine.events import Counted
from herd_hooks.engine.observe import stops
from herd_hooks.engine.observe.capture_schedule import capture_now
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job
from herd_hooks.engine.stop import Remedy, Stop
from herd_hooks.engine.usage import BUDGET_PERIOD, Grant
from herd_hooks.rules.steps import KeysStep, WaitStep
from herd_hooks.text.usage import dollars

BUDGET = "budget"
_BETWEEN_KEYS = WaitStep("0.2")  # two Escapes at once would be read as Alt and Escape
_WHILE_SPENT = "No task or rule starts or prolongs a turn until the sum falls, or you raise `budget` in settings.json."
_CUT_SHORT = Stop(
    "over-budget",
    "its turn was interrupted for the budget, which now has room again",
    (Remedy("Go on", ("continue",)),),
    takes_text=True,
    ends_with_work=True,
)


def take_counts(ctx: Context, panes: Iterable[Pane], counted: Counted) -> None:
    concerns_all = counted.accounts is not None or bool(ctx.budgets)
    panes = [pane for pane in panes if concerns_all or pane.id in counted.counts]
    panes = [pane for pane in panes if pane.view.agent and not pane.is_closed]
    before = [(_shown(ctx, pane), _limits(ctx, pane)) for pane in panes]
    if ctx.accounts is None:
        ctx.limited_since = ctx.now.steady
    ctx.accounts = counted.accounts or ctx.accounts
    # One that has only just been made may not have been stored when these were read.
    grants = {*ctx.grants, *(counted.accounts.grants if counted.accounts else ())}
    ctx.grants = {each for each in grants if each.time > ctx.now.wall - BUDGET_PERIOD}
    _weigh_budgets(ctx)
    for pane, (shown, limits) in zip(panes, before, strict=True):
        pane.count = counted.counts.get(pane.id, pane.count)
        if shown != _shown(ctx, pane):
            ctx.effects.append(Changed(pane.id))
        if limits != _limits(ctx, pane):
            capture_now(ctx, pane)


def take_config(ctx: Context) -> None:
    ctx.limited_since = ctx.now.steady
    close_removed(ctx)
    _weigh_budgets(ctx)


def grant(ctx: Context, pane: Pane | None, stop: Stop, label: str) -> None:
    """Let the agents spend the amount of a budget once more, on top of all that they have spent."""
    if budget := ctx.budgets.get(stop.key):
        for held in ctx.panes.values():
            if spending.spent_budget(ctx, held):
                capture_now(ctx, held)  # it is silent, so nothing else would offer its interrupted turn again
        granted = Grant(budget.key, max(0, budget.spent - budget.limit) + budget.amount, ctx.now.wall)
        ctx.grants.add(granted)
        ctx.effects.append(SaveGrant(granted))
        ctx.budgets = spending.all_budgets(ctx)


def close_removed(ctx: Context) -> None:
    """Close the question of a budget that the settings no longer have. That needs no count."""
    for question in stops.find(ctx, None, BUDGET):
        if question.stop and question.stop.key not in spending.amounts(ctx):
            stops.end(ctx, None, question, "the budget was removed")


def _weigh_budgets(ctx: Context) -> None:
    """Bring the budgets and their questions up to date."""
    before, ctx.budgets = ctx.budgets, spending.all_budgets(ctx)
    if before != ctx.budgets:
        ctx.effects.append(Changed(stops.NO_PANE))
    if ctx.config.settings.has_budget and (ctx.accounts is None or ctx.accounts.spent is None):
        return
    spent = {key: each for key, each in ctx.budgets.items() if each.spent >= each.limit}
    asked = {each.stop.key: each.stop for each in stops.find(ctx, None, BUDGET) if each.stop}
    for key in asked.keys() - spent.keys():
        stops.close_stop(ctx, None, BUDGET, key, "the budget is no longer spent")
    for key, budget in spent.items():
        more = (Remedy(f"Allow {dollars(budget.amount)} more"),)
        if key not in asked or asked[key].remedies != more:
            stops.open_stop(ctx, None, Stop(BUDGET, budget.standing, more, key, _WHILE_SPENT))


def _shown(ctx: Context, pane: Pane) -> object:
    count = spending.count_of(pane)
    return count and (count.bill, count.bad_rows, count.problem, spending.open_windows(ctx, pane))


def _limits(ctx: Context, pane: Pane) -> object:
    """What a capture would act on. A hold matters only where something waits for it."""
    is_waiting = pane.memory.jobs or pane.work.tasks
    return is_waiting and spending.hold_of(ctx, pane), bool(spending.spent_budget(ctx, pane)), _is_far_over(ctx, pane)


def _is_far_over(ctx: Context, pane: Pane) -> bool:
    budget = spending.spent_budget(ctx, pane)
    return budget is not None and budget.spent >= round(budget.limit * spending.INTERRUPT_AT, 6)


def follow(ctx: Context, pane: Pane) -> None:
    """Interrupt a turn at 120% of a budget. That is done once, so a turn that the person then starts is theirs."""
    memory, profile = pane.memory, pane.view.interface
    if not (ctx.budgets or memory.was_interrupted_for_budget or memory.jobs):
        return
    if memory.was_interrupted_for_budget and spending.has_budget_left(ctx, pane):
        spending.forget_interrupt(ctx, pane)
        if memory.turn.ending == "interrupted" and not memory.turn.is_taken_up:
            stops.open_stop(ctx, pane, _CUT_SHORT)
    is_working = pane.reading.state == "working" and not pane.reading.dialog
    is_due = is_working and _is_far_over(ctx, pane)
    may_type = pane.mode is not None and bool(pane.mode.rules) and not (pane.mode.dry_run or pane.facts.paused)
    job = next((each for each in memory.jobs if each.is_interrupt), None)
    if job and job.phase != "typing" and not (is_due and may_type):
        jobs.end(ctx, pane, job, "the turn is no longer to be interrupted")
    elif not (job or memory.was_interrupted_for_budget) and is_due and may_type and profile and profile.interrupt:
        steps = tuple(step for key in profile.interrupt for step in (_BETWEEN_KEYS, KeysStep((key,))))[1:]
        origin = (memory.program, ctx.now.steady)
        jobs.start(ctx, pane, Job(memory.next_serial(), "", "", "state", steps, *origin, is_interrupt=True))
        memory.jobs.sort(key=lambda each: not (each.is_interrupt or each.phase == "typing"))

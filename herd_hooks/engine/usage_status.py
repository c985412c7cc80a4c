"""What `status` says of usage: each pane's, the budgets, and what keeps a count or a budget from being whole."""

from collections.abc import Iterable
from dataclasses import replace

from herd_hooks.engine.act import spending
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.status_types import BudgetStatus, Quota, Usage, UsageGaps
from herd_hooks.engine.usage import Subject

_NAMED_WITHIN = 15  # an agent that is resumed shows its last reply before it has named its conversation


def subject_of(ctx: Context, pane: Pane) -> Subject | None:
    if (conversation := pane.work.conversation) is None or pane.is_closed:
        return None
    state = (pane.status.state == "working", _has_replied(pane), spending.complete_at(pane))
    if (session := spending.counted_session(conversation)) != conversation.session:
        conversation = replace(conversation, session=session)
    folder, checkout = pane.facts.path, pane.facts.checkout
    return Subject(conversation, folder, checkout, ctx.config.project_root(folder, checkout) or folder, *state)


def _has_replied(pane: Pane) -> bool:
    """Whether the model has answered in this conversation. After `/clear`, the last one's reply may still show."""
    turn = pane.memory.turn
    return turn.ending in ("done", "drifted", "asking") and (turn.idle_since or 0) > pane.session_changed_at


def describe_usage(pane: Pane) -> Usage | None:
    count = spending.count_of(pane)
    return count.bill.as_usage(is_whole=not count.problem) if count else None


def describe_gaps(pane: Pane) -> UsageGaps | None:
    count = spending.count_of(pane)
    if not (count and (count.bill.unpriced or count.bad_rows or count.problem)):
        return None
    return {"unpriced": list(count.bill.unpriced[:20]), "bad_rows": count.bad_rows, "problem": count.problem or None}


def describe_quota(ctx: Context, pane: Pane) -> Quota | None:
    if (fullest := max(spending.open_windows(ctx, pane), key=lambda each: each.used, default=None)) is None:
        return None
    return {"used": fullest.used, "resets_at": ctx.iso(fullest.resets_at)}


def describe_budgets(ctx: Context) -> list[BudgetStatus]:
    return [{"project": each.key or None, "limit": each.limit, "spent": each.spent} for each in ctx.budgets.values()]


def usage_problems(ctx: Context, panes: Iterable[Pane]) -> list[str]:
    """A line for each record that cannot be read, and for all that a budget cannot see."""
    problems = [
        f"{budget.name} leaves out {model}, which has no price; add it to `prices` in settings.json"
        for budget in ctx.budgets.values()
        for model in budget.unpriced[:20]
    ]
    for pane in (each for each in panes if each.work.conversation):
        count = spending.count_of(pane)
        if count and count.problem:
            problems.append(f"the usage of {pane.view.agent} in {pane.id} is not known: {count.problem}")
        elif ctx.budgets and (reason := _why_uncounted(ctx, pane)):
            keys = spending.budget_keys(ctx, pane.facts.path, pane.facts.checkout)
            if budget := next(filter(None, map(ctx.budgets.get, keys)), None):
                problems.append(f"{budget.name} leaves out {pane.view.agent} in {pane.id}: {reason}")
    return problems


def _why_uncounted(ctx: Context, pane: Pane) -> str | None:
    count = spending.count_of(pane)
    if ctx.config.profile(pane.view.agent or "").usage is None:
        return "it keeps no record of its usage that herd-hooks can read"
    if not (count and _has_replied(pane) and count.began_at >= spending.complete_at(pane)):
        return None
    if (conversation := pane.work.conversation) and conversation.session is None:
        if not pane.memory.turn.has_worked and ctx.now.wall < conversation.began_at + _NAMED_WITHIN:
            return None
        return "the id of its conversation is not known; `herd-hooks doctor` says how to get it"
    return None if count.bill.as_usage() else "the record of its conversation was not found"

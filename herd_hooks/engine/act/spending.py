"""The limits on what agents may use: a `budget` in dollars, and the `quota_reserve` of a plan."""

from collections.abc import Iterator
from datetime import datetime

from herd_hooks.engine.act.clearance import Blocker
from herd_hooks.engine.facts import Checkout
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job
from herd_hooks.engine.usage import RECORD_LAGS, Budget, Count, Window
from herd_hooks.engine.work import Conversation

INTERRUPT_AT = 1.2
BEING_COUNTED = "its usage is being counted"
_COUNT_WITHIN = 30  # a record on a disk that hangs must not stop the night


def budget_keys(ctx: Context, folder: str, checkout: Checkout) -> Iterator[str]:
    """The budgets that hold in a folder: that of the settings, and those of its projects."""
    if ctx.config.settings.budget is not None:
        yield ""
    held = ctx.config.memberships(folder, checkout)
    yield from dict.fromkeys(each.project.key for each in held if each.project.settings.budget is not None)


def amounts(ctx: Context) -> dict[str, float]:
    """The dollars of each budget that is set, by key."""
    settings = ctx.config.settings
    every = {"": settings.budget} | {key: project.budget for key, project in settings.projects.items()}
    return {key: amount for key, amount in every.items() if amount is not None}


def all_budgets(ctx: Context) -> dict[str, Budget]:
    """By key. There are none until the spending has been counted."""
    accounts = ctx.accounts
    if accounts is None or accounts.spent is None:
        return {}
    spent = [(set(budget_keys(ctx, each.folder, each.checkout)), each.bill) for each in accounts.spent]
    budgets = {}
    for key, amount in amounts(ctx).items():
        bills = [bill for keys, bill in spent if key in keys]
        limit = amount + sum(each.dollars for each in ctx.grants if each.budget == key)
        unpriced = tuple(sorted({model for bill in bills for model in bill.unpriced}))
        budgets[key] = Budget(key, amount, limit, round(sum(bill.priced for bill in bills), 6), unpriced)
    return budgets


def spent_budget(ctx: Context, pane: Pane) -> Budget | None:
    """Of the budgets that hold for the pane's agent and are spent, the one that is furthest over."""
    if not (ctx.budgets and pane.view.agent):
        return None
    budgets = filter(None, map(ctx.budgets.get, budget_keys(ctx, pane.facts.path, pane.facts.checkout)))
    spent = (each for each in budgets if each.spent >= each.limit)
    return max(spent, key=lambda each: each.spent / each.limit, default=None)


def has_budget_left(ctx: Context, pane: Pane) -> bool:
    """False too while the spending has not been counted, as after a restart."""
    is_known = not ctx.config.settings.has_budget or (ctx.accounts is not None and ctx.accounts.spent is not None)
    return is_known and spent_budget(ctx, pane) is None


def note_interrupt(ctx: Context, pane: Pane) -> None:
    """The keys of an interrupt have reached the pane."""
    pane.memory.was_interrupted_for_budget = True
    ctx.notify(
        pane, None, f"{pane.view.agent}'s turn was interrupted at {INTERRUPT_AT:.0%} of the budget", about="stop"
    )


def forget_interrupt(ctx: Context, pane: Pane) -> None:
    pane.memory.was_interrupted_for_budget = False
    ctx.remember(pane)


def counted_session(conversation: Conversation) -> str | None:
    """The agent's own id or, failing that, the one that it was resumed with, which it may since have left."""
    return conversation.session or conversation.launch.resumed


def count_of(pane: Pane) -> Count | None:
    """The latest count, unless it is of an earlier conversation."""
    known, count = pane.work.conversation, pane.count
    return count if known and (known.id, counted_session(known)) == (count.conversation, count.session) else None


def open_windows(ctx: Context, pane: Pane) -> list[Window]:
    """The windows of the pane's plan that have not been reset since they were seen."""
    count = count_of(pane)
    windows = ctx.accounts.windows.get(count.plan, ()) if ctx.accounts and count else ()
    return [each for each in windows if each.resets_at > ctx.now.wall]


def find_blocker(ctx: Context, pane: Pane, job: Job) -> Blocker | None:
    """What keeps a job from typing to an agent. A person's own answer always goes, and so does an interrupt."""
    if job.by != "rule" or job.is_interrupt or not pane.view.agent:
        return None
    is_new_work = bool(job.task) or job.trigger == "stall" or (job.trigger == "state" and pane.reading.state == "idle")
    return hold_of(ctx, pane, is_new_work=is_new_work)


def hold_of(ctx: Context, pane: Pane, *, is_new_work: bool = True) -> Blocker | None:
    """A budget holds back all that starts or prolongs a turn, and a reserve holds back new work."""
    settings = ctx.config.settings
    if ctx.accounts is None or not (settings.has_budget or settings.quota_reserve):
        return None
    if budget := spent_budget(ctx, pane):
        return Blocker(f"{budget.name} is spent; answer its question in the inbox, or raise `budget`", passes=True)
    reserve = settings.quota_reserve if is_new_work else 0
    if full := [each for each in open_windows(ctx, pane) if reserve and each.used >= 100 - reserve]:
        reset = datetime.fromtimestamp(max(each.resets_at for each in full), ctx.zone)
        return Blocker(f"`quota_reserve` keeps the last {reserve:g}% of the plan until {reset:%a %H:%M}", passes=True)
    has_budget = next(budget_keys(ctx, pane.facts.path, pane.facts.checkout), None) is not None
    gives_up = max(pane.status.since, ctx.limited_since) + _COUNT_WITHIN
    if (has_budget or reserve) and ctx.now.steady < gives_up and not _is_counted(ctx, pane, has_budget):
        return Blocker(BEING_COUNTED, passes=True)
    return None


def _is_counted(ctx: Context, pane: Pane, has_budget: bool) -> bool:
    """Whether the last turn is in the sums. Within a turn, an approval does not wait for the latest request."""
    if has_budget and ctx.accounts and ctx.accounts.spent is None:
        return False
    if ctx.config.profile(pane.view.agent or "").usage is None:
        return True
    count = count_of(pane)
    return bool(count and (pane.reading.dialog or count.began_at >= complete_at(pane)))


def complete_at(pane: Pane) -> float:
    """When the agent's record will have all that led to the pane's state."""
    idle_since = pane.memory.turn.idle_since
    return (pane.status.since if idle_since is None else idle_since) + RECORD_LAGS

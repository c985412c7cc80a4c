"""Cooldowns and caps."""

from herd_hooks.engine.act.clearance import Blocker
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Cooldown, Firings
from herd_hooks.rules.mode import ActiveRule
from herd_hooks.rules.model import Rule

MINUTE, HOUR = 60, 3600
NUDGES_SPENT = "`max_nudges` is reached"


def rule_limit(ctx: Context, pane: Pane, active: ActiveRule) -> Blocker | None:
    """A rule's own limits in this pane."""
    rule, memory, settings = active.rule, pane.memory, ctx.config.settings
    firings, cooldowns = memory.firings.get(rule.id) or Firings(), memory.cooldowns.get(_cooldown_key(rule))
    is_nudge = rule.on == "stall" and active.types
    if rule.max_per_pane and firings.total >= rule.max_per_pane:
        return Blocker("`max_per_pane` is reached", notify_every=366 * 24 * HOUR)
    if rule.max_per_task and firings.in_task >= rule.max_per_task:
        return Blocker("`max_per_task` is reached", notify_every=HOUR)
    if is_nudge and memory.nudges >= settings.max_nudges:
        return Blocker(NUDGES_SPENT)
    return (
        _cooling(ctx, cooldowns[-1].since if cooldowns else None, rule.cooldown, "cooldown")
        or _cooling(ctx, memory.last_nudge if is_nudge else None, settings.nudge_cooldown, "nudge_cooldown")
        or _capped(ctx, firings.recent, rule.max_per_hour, HOUR, "max_per_hour", notify_every=HOUR)
    )


def typing_limit(ctx: Context, active: ActiveRule) -> Blocker | None:
    """The limits over all panes: those of the settings, and those of the rule's file."""
    for source, limits in (("", ctx.config.settings), (active.source or "-", active.file_limits)):
        times = ctx.shared.typed.get(source, [])
        blocker = _cooling(ctx, times[-1] if times else None, limits.global_cooldown, "global_cooldown")
        if blocker := blocker or _capped(ctx, times, limits.max_actions_per_minute, MINUTE, "max_actions_per_minute"):
            return blocker
    return None


def llm_limit(ctx: Context, calls_per_hour: int) -> Blocker | None:
    return _capped(ctx, ctx.shared.llm_calls, calls_per_hour, HOUR, "llm.max_calls_per_hour")


def count_llm_call(ctx: Context) -> None:
    ctx.shared.llm_calls = _with_now(ctx, ctx.shared.llm_calls, HOUR)


def count_firing(ctx: Context, pane: Pane, rule: Rule, job: int) -> None:
    firings = pane.memory.firings.setdefault(rule.id, Firings())
    firings.total += 1
    firings.in_task += bool(rule.max_per_task)
    if rule.max_per_hour:
        firings.recent = _with_now(ctx, firings.recent, HOUR)
    begin_cooldown(ctx, pane, rule, job)


def refund_firing(pane: Pane, rule: str, job: int, started: float) -> None:
    """Take back what a job has used up, as it was cancelled before it typed. Other jobs' firings still count."""
    if firings := pane.memory.firings.get(rule):
        firings.total, firings.in_task = firings.total - 1, max(0, firings.in_task - 1)
        if started in firings.recent:
            firings.recent.remove(started)
    for cooldowns in pane.memory.cooldowns.values():
        cooldowns[:] = [each for each in cooldowns if each.job != job]


def count_typing(ctx: Context, active: ActiveRule) -> None:
    """Counted when a send begins, so that panes which are due together cannot all slip under a limit."""
    for source, limits in (("", ctx.config.settings), (active.source or "-", active.file_limits)):
        if limits.global_cooldown or limits.max_actions_per_minute:
            ctx.shared.typed[source] = _with_now(ctx, ctx.shared.typed.get(source, []), MINUTE)


def begin_cooldown(ctx: Context, pane: Pane, rule: Rule, job: int) -> None:
    """Start the rule's cooldown. Earlier starts are kept back to the last one that can no longer be refunded."""
    if not rule.cooldown:
        return
    memory, key = pane.memory, _cooldown_key(rule)
    refundable = {each.serial for each in memory.jobs} | {each.job for each in memory.cancelled}
    earlier = [each for each in memory.cooldowns.get(key, []) if each.job != job]
    settled = max((at for at, each in enumerate(earlier) if each.job not in refundable), default=0)
    memory.cooldowns[key] = [*earlier[settled:], Cooldown(job, ctx.now.steady)]


def _cooldown_key(rule: Rule) -> str:
    return f"group {rule.cooldown_group}" if rule.cooldown_group else f"rule {rule.id}"


def _with_now(ctx: Context, times: list[float], window: float) -> list[float]:
    return [at for at in times if at > ctx.now.steady - window] + [ctx.now.steady]


def _cooling(ctx: Context, since: float | None, seconds: float, name: str) -> Blocker | None:
    if since is None or ctx.now.steady >= since + seconds:
        return None
    return Blocker(f"`{name}` has not passed", passes=True, until=since + seconds)


def _capped(
    ctx: Context, times: list[float], cap: int | None, window: float, name: str, *, notify_every: float | None = None
) -> Blocker | None:
    if not cap or len(times) < cap or ctx.now.steady >= times[-cap] + window:
        return None
    return Blocker(f"`{name}` is reached", passes=True, until=times[-cap] + window, notify_every=notify_every)

"""Cooldowns and caps."""

from herd_hooks.engine.act.clearance import Blocker
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Usage
from herd_hooks.rules.mode import ActiveRule
from herd_hooks.rules.model import Rule

MINUTE, HOUR = 60, 3600
NUDGES_SPENT = "`max_nudges` is reached"
CAPS = {"`max_per_pane` is reached": 366 * 24 * HOUR, "`max_per_hour` is reached": HOUR}  # and for how long


def rule_limit(ctx: Context, pane: Pane, active: ActiveRule) -> Blocker | None:
    """A rule's own limits in this pane."""
    rule, memory, settings = active.rule, pane.memory, ctx.config.settings
    usage = memory.usage.get(rule.id) or Usage()
    is_nudge = rule.on == "stall" and active.types
    if rule.max_per_pane and usage.total >= rule.max_per_pane:
        return Blocker("`max_per_pane` is reached")
    if is_nudge and memory.nudges >= settings.max_nudges:
        return Blocker(NUDGES_SPENT)
    return (
        _cooling(ctx, memory.cooling_since.get(_cooldown_key(rule)), rule.cooldown, "cooldown")
        or _cooling(ctx, memory.last_nudge if is_nudge else None, settings.nudge_cooldown, "nudge_cooldown")
        or _capped(ctx, usage.recent, rule.max_per_hour, HOUR, "max_per_hour")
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


def count_firing(ctx: Context, pane: Pane, rule: Rule) -> None:
    usage = pane.memory.usage.setdefault(rule.id, Usage())
    usage.total += 1
    if rule.max_per_hour:
        usage.recent = _with_now(ctx, usage.recent, HOUR)
    if rule.cooldown:
        pane.memory.cooling_since[_cooldown_key(rule)] = ctx.now.steady


def refund_firing(pane: Pane, rule: str, started: float) -> None:
    """A job that was cancelled before it typed has used up nothing."""
    if usage := pane.memory.usage.get(rule):
        usage.total -= 1
        usage.recent = [at for at in usage.recent if at != started]
    pane.memory.cooling_since = {key: at for key, at in pane.memory.cooling_since.items() if at != started}


def count_typing(ctx: Context, active: ActiveRule) -> None:
    """Counted when a send begins, so that panes which are due together cannot all slip under a limit."""
    for source, limits in (("", ctx.config.settings), (active.source or "-", active.file_limits)):
        if limits.global_cooldown or limits.max_actions_per_minute:
            ctx.shared.typed[source] = _with_now(ctx, ctx.shared.typed.get(source, []), MINUTE)


def count_answer(ctx: Context, pane: Pane, rule: Rule) -> None:
    if rule.cooldown:
        pane.memory.cooling_since[_cooldown_key(rule)] = ctx.now.steady


def _cooldown_key(rule: Rule) -> str:
    return f"group {rule.cooldown_group}" if rule.cooldown_group else f"rule {rule.id}"


def _with_now(ctx: Context, times: list[float], window: float) -> list[float]:
    return [at for at in times if at > ctx.now.steady - window] + [ctx.now.steady]


def _cooling(ctx: Context, since: float | None, seconds: float, name: str) -> Blocker | None:
    if since is None or ctx.now.steady >= since + seconds:
        return None
    return Blocker(f"`{name}` has not passed", passes=True, until=since + seconds)


def _capped(ctx: Context, times: list[float], cap: int | None, window: float, name: str) -> Blocker | None:
    if not cap or len(times) < cap or ctx.now.steady >= times[-cap] + window:
        return None
    return Blocker(f"`{name}` is reached", passes=True, until=times[-cap] + window)

"""Put a waiting hook's call before the rules while the screen shows no dialog for it.

The rules are rehearsed first. A call that they would not approve at once is left to the dialog that follows, so that
it is asked, logged and notified once.
"""

from dataclasses import replace

from herd_hooks.engine.act import spending
from herd_hooks.engine.act.budgets import typing_limit
from herd_hooks.engine.act.clearance import find_block, find_option, find_passing_blocker
from herd_hooks.engine.act.protections import is_hooked
from herd_hooks.engine.decide.conditions import Plan, examine, why_unfit
from herd_hooks.engine.observe import hook_reports
from herd_hooks.engine.observe.hook_dialogs import as_asked
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.steps import ChooseStep


def offer_call(ctx: Context, pane: Pane, mode: Mode) -> None:
    waiting = hook_reports.ready_hook(ctx, pane)
    is_free = pane.view.interface and pane.reading.state in ("working", "idle") and not pane.reading.dialog
    is_busy = "prompt" in pane.memory.incidents or pane.memory.will_type
    if waiting is None or waiting.hook_call not in pane.memory.hook_calls or not is_free or is_busy or mode.dry_run:
        return
    if is_hooked(pane, waiting.hook_call.call.kind):  # only the dialog tells whether the person's own hook asks
        return
    reading = as_asked(pane, waiting.hook_call)
    status = replace(pane.status, state=reading.state)
    if _would_approve(ctx, replace(pane, view=replace(pane.view, reading=reading), status=status), mode):
        hook_reports.stand_in(pane, waiting, reading)


def _would_approve(ctx: Context, pane: Pane, mode: Mode) -> bool:
    for active in mode.rules:
        can_decide = active.types or active.stops
        if active.rule.on not in ("prompt", "output") or not can_decide or why_unfit(ctx, pane, active):
            continue
        if _needs_screen(active):
            return False
        if active.rule.on == "output" or active.rule.after:
            continue
        result = examine(ctx, pane, active, None)
        if isinstance(result, Plan):
            return _approves_at_once(ctx, pane, active, result)
        if result.why not in ("no-match", "blocked"):
            return False
    return False


def _needs_screen(active: ActiveRule) -> bool:
    """Whether words that only the real dialog has could keep a yes from being the answer."""
    if active.matcher is None or active.rule.scope == "subject":
        return False
    answer = next((action for action in active.rule.do if action.types), None)
    if answer and answer.kind in ("text", "ask"):  # these never answer a dialog
        return False
    return not (answer and answer.choose and _is_yes(answer.choose)) or active.matcher.needs_context


def _is_yes(labels: tuple[str, ...]) -> bool:
    return find_option(("Yes", "No"), labels) == 0


def _approves_at_once(ctx: Context, pane: Pane, active: ActiveRule, plan: Plan) -> bool:
    step = next((step for step in plan.steps if not step.is_instant), None)
    if not (isinstance(step, ChooseStep) and _is_yes(step.labels)):
        return False
    job = Job(0, active.id, active.digest, "prompt", plan.steps, pane.memory.program, ctx.now.steady)
    return not (
        find_block(ctx, pane, active.rule, step)
        or find_passing_blocker(pane, job)
        or spending.find_blocker(ctx, pane, job)
        or typing_limit(ctx, active)
    )

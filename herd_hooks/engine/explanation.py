"""What `why` says about one pane: its status, its question, its next task, and each rule's verdict."""

from typing import cast

from herd_hooks.engine.decide.conditions import Plan, examine, why_unfit
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Slot
from herd_hooks.engine.status import describe, describe_question, describe_reading, shown, waiting_questions
from herd_hooks.engine.status_types import Explanation, NextTask, OpenQuestion, RuleVerdict, Verdict
from herd_hooks.engine.tasks import holds, pool, queue
from herd_hooks.rules.mode import ActiveRule

_NOTHING_OPEN = {
    "prompt": "there is no prompt at the cursor",
    "state": "the pane has no state yet",
    "stall": "the pane is not stalled",
    "exit": "no command has just ended",
}


def explain(ctx: Context, pane: Pane) -> Explanation:
    rules = [_explain_rule(ctx, pane, active) for active in (pane.mode.rules if pane.mode else ())]
    return {
        **describe(ctx, pane),
        **describe_reading(ctx, pane),
        "rules": rules,
        "open_question": _open_question(ctx, pane),
        "next_task": _next_task(ctx, pane),
    }


def _open_question(ctx: Context, pane: Pane) -> OpenQuestion | None:
    if not (questions := waiting_questions(pane)):
        return None
    asked = describe_question(ctx, pane, questions[0])
    subject = None if asked["cause"] else asked["subject"]  # a stop's is only its details
    return {
        "id": asked["id"],
        "text": shown(f"{asked['text']} {subject or ''}".strip()),
        "options": [shown(label) for label in asked["options"]],
        "takes_yes": asked["yes"] is not None,
        "takes_text": asked["takes_text"],
        "needs_force": asked["needs_force"],
    }


def _next_task(ctx: Context, pane: Pane) -> NextTask | None:
    own = queue.waiting(pane)
    pools = [] if holds.refusal(pane) else [tasks for key, tasks in ctx.pool.items() if pool.belongs_to(pane, key)]
    tasks = own or sorted((task for each in pools for task in each.values()), key=lambda task: task.position)
    if not tasks:
        return None
    held = (None if own else pool.why_not_free(ctx, pane)) or queue.why_held(ctx, pane)
    if held == queue.BEHIND and pane.work.current is None:
        held = queue.NEXT
    first = tasks[0]
    return {"id": first.id, "title": first.title, "is_pooled": not own, "waiting": len(tasks), "held": shown(str(held))}


def _explain_rule(ctx: Context, pane: Pane, active: ActiveRule) -> RuleVerdict:
    def verdict(name: Verdict, reason: str) -> RuleVerdict:
        return {
            "rule": active.id,
            "on": active.rule.on,
            "source": active.source,
            "builtin": active.is_builtin,
            "verdict": name,
            "reason": shown(reason),
        }

    on, memory = active.rule.on, pane.memory
    if job := next((job for job in memory.jobs if job.rule == active.id and job.steps), None):
        return verdict("pending", job.held_because or f"next: {job.steps[0]}")
    slot: Slot = "prompt" if on == "output" else on
    incident = memory.incidents.get("unknown" if slot == "state" and pane.status.state == "unknown" else slot)
    setback, note = memory.setbacks.get(active.id), pane.decisions.last_skips.get(active.id)
    has_fired = incident is not None and active.id in incident.fired
    if setback and (has_fired or (on == "output" and not note)):
        return verdict(cast(Verdict, setback[0]), setback[1])
    if has_fired:
        return verdict("fired", f"it has already acted on this {slot}")
    if incident and active.id in incident.rehearsed and (pane.facts.paused or (pane.mode and pane.mode.dry_run)):
        return verdict("matched", "actions are paused" if pane.facts.paused or not pane.mode else pane.mode.why_dry)
    if reason := why_unfit(ctx, pane, active):
        return verdict("skipped", reason)
    if on == "output" and ctx.was_too_slow(pane.id, active):
        return verdict("skipped", "its pattern was too slow for some text here")
    if on == "output":
        fired = memory.firings[active.id].total if active.id in memory.firings else 0
        return verdict(
            "skipped", f"last time: {note}" if note else f"no new text has matched (firings so far: {fired})"
        )
    if incident is None:
        return verdict("skipped", _NOTHING_OPEN[on])
    result = examine(ctx, pane, active, incident)
    if not isinstance(result, Plan):
        return verdict("blocked" if result.why == "blocked" else "skipped", result.reason)
    stopped = f"the earlier rule {incident.stopped_by} has stopped the evaluation" if incident.stopped_by else None
    return verdict("skipped", stopped or incident.notes.get(active.id) or "it fires once the screen is still")

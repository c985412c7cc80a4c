"""Carry a job through its steps. A step that follows a wait runs only after a new look has confirmed it."""

from herd_hooks.engine.act.budgets import refund_firing
from herd_hooks.engine.act.waits import begin_wait, is_over
from herd_hooks.engine.effects import Changed, Run
from herd_hooks.engine.events import Finished
from herd_hooks.engine.observe.capture_schedule import look
from herd_hooks.engine.observe.states import declare
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job, LastAction
from herd_hooks.rules.steps import Step
from herd_hooks.rules.values import STATES

_INSTANT = ("notify", "log", "signal")


def advance_jobs(ctx: Context, pane: Pane, *, has_looked: bool) -> Job | None:
    """Run every step that needs no keyboard. Returns the job whose turn it is to type."""
    next_to_type, is_queue_taken = None, False
    for job in list(pane.memory.jobs):
        is_delivering = pane.delivery is not None and pane.delivery.job == job.serial
        if not is_delivering and (stale := _staleness(pane, job)):
            cancel(ctx, pane, job, stale, reopen=True)
            continue
        if not (job.types and is_queue_taken) and not is_delivering and _run_steps(ctx, pane, job, has_looked):
            next_to_type = job
        is_queue_taken |= job.types
        if not job.steps:
            pane.memory.jobs.remove(job)
    return next_to_type if pane.delivery is None else None


def _staleness(pane: Pane, job: Job) -> str | None:
    if job.underway or (job.steps and job.steps[0].kind in _INSTANT and job.trigger == "output"):
        return None
    active = pane.mode.by_id.get(job.rule) if pane.mode else None
    if active is None or active.digest != job.digest:
        return "the rule has changed" if active else "the rule is no longer in force"
    if pane.mode and pane.mode.dry_run and any(step.kind not in (*_INSTANT, "wait") for step in job.steps):
        return "the mode now only watches"
    if job.types and job.program != pane.memory.program:
        return "the process that it was meant for has gone"
    dialog = pane.reading.dialog if pane.is_steady and not job.has_typed else None
    if job.types and dialog and active.rule.dialogs and dialog.kind not in active.rule.dialogs:
        return "a dialog has opened"  # or the dialog's answer would queue behind a job that waits for it to close
    if job.incident is not None and job.steps and pane.memory.incident(job.incident) is None:
        return "the prompt has gone" if job.trigger in ("prompt", "output") else "the pane's state has changed"
    return None


def _run_steps(ctx: Context, pane: Pane, job: Job, has_looked: bool) -> bool:
    while job.steps and not job.underway:
        step = job.steps[0]
        if step.kind == "wait":
            if job.due is None:
                begin_wait(ctx, pane, job, step.args[0])
                ctx.remember(pane)
            if not is_over(ctx, pane, job):
                return False
            finish_step(ctx, pane, job)
            has_looked = False
        elif not has_looked and (step.types or job.incident is not None or step.kind not in _INSTANT):
            look(ctx, pane)
            return False
        elif step.types:
            return True
        elif step.kind == "tmux" or step.kind == "run":
            if pane.facts.paused:
                hold(ctx, pane, job, "actions are paused")
                return False
            job.underway = step.kind
            ctx.remember(pane)
            ctx.log("dispatch", pane, job.rule, str(step))
            ctx.effects.append(Run(pane.id, job.serial, step.kind, step.args, pane.facts.path))
        else:
            _do_at_once(ctx, pane, job, step)
            finish_step(ctx, pane, job)
    return False


def _do_at_once(ctx: Context, pane: Pane, job: Job, step: Step) -> None:
    if step.kind == "notify":
        ctx.notify(pane, job.rule, step.args[0])
    elif step.kind == "log":
        ctx.log("log", pane, job.rule, step.args[0], text=step.args[0])
    else:
        declare(ctx, pane, next(state for state in STATES if state == step.args[0]), step.args[1], job.rule)


def finish_step(ctx: Context, pane: Pane, job: Job) -> None:
    job.steps = job.steps[1:]
    job.underway, job.held_since, job.held_because, job.attempts = "", None, "", 0
    ctx.remember(pane)


def take_result(ctx: Context, pane: Pane, finished: Finished) -> None:
    job = next((job for job in pane.memory.jobs if job.serial == finished.job and job.underway), None)
    if job is None:
        return
    step = job.steps[0]
    if step.kind == "ask" and finished.answer is not None:
        finish_step(ctx, pane, job)
        job.steps = (Step("text", (finished.answer,)), *job.steps)
    elif step.kind == "ask":
        cancel(ctx, pane, job, finished.error or "the person closed the menu")
    else:
        record(ctx, pane, job, "action", finished.error or None, ok=not finished.error)
        finish_step(ctx, pane, job)
        if finished.error and job.steps:
            cancel(ctx, pane, job, "the step before it failed")


def record(ctx: Context, pane: Pane, job: Job, event: str, reason: str | None, *, ok: bool) -> None:
    action = str(job.steps[0])
    pane.memory.last_action = LastAction(ctx.now.wall, job.rule, action[:200], ok)
    ctx.log(event, pane, job.rule, reason, matched=job.matched, sent=action, ok=ok)


def hold(ctx: Context, pane: Pane, job: Job, reason: str, until: float | None = None) -> None:
    """An obstacle can end without a byte being printed, so look again, less often as time goes by."""
    now = ctx.now.steady
    job.held_since = now if job.held_since is None else job.held_since
    if reason != job.held_because:
        job.held_because = reason
        ctx.log("skip", pane, job.rule, f"held back: {reason}", ok=False)
        ctx.effects.append(Changed(pane.id))
    ctx.timers.set(pane.id, "look", until or now + min(0.25 + (now - job.held_since) / 4, 10))


def cancel(ctx: Context, pane: Pane, job: Job, reason: str, *, event: str = "cancelled", reopen: bool = False) -> None:
    """With `reopen`, rules may try its incident again, provided that nothing was typed."""
    if pane.delivery and pane.delivery.job == job.serial:
        pane.delivery = None
    pane.memory.jobs.remove(job)
    if job.steps:
        ctx.log(event, pane, job.rule, reason, matched=job.matched, ok=False)
    if reopen and job.types and not job.has_typed:
        refund_firing(pane, job)
        if incident := pane.memory.incident(job.incident):
            incident.fired.pop(job.rule, None)
            incident.stopped_by = None if incident.stopped_by == job.rule else incident.stopped_by
            look(ctx, pane)
    ctx.remember(pane)

"""A job's life. Every change of a job is made here, and each leaves through `end`, which logs what is undone."""

from herd_hooks.engine.act.budgets import refund_firing
from herd_hooks.engine.effects import Answered, Changed, Withdraw
from herd_hooks.engine.events import Answerer
from herd_hooks.engine.observe import questions
from herd_hooks.engine.observe.capture_schedule import capture_at, capture_now
from herd_hooks.engine.observe.notifying import notify_stop
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Incident, Job, LastAction, Phase
from herd_hooks.engine.work import Task
from herd_hooks.log import events as logged
from herd_hooks.rules.steps import LITERAL, Step, TextStep, WaitStep

# A job is `ready` between two steps, and `held` while something keeps its next step from beginning.
TRANSITIONS: dict[Phase, set[Phase]] = {
    "ready": {"ready", "waiting", "held", "typing", "running", "asking", "ended"},
    "held": {"ready", "held", "typing", "running", "asking", "ended"},
    "waiting": {"ready", "ended"},  # for a time
    "typing": {"ready", "typing", "ended"},  # for a send's result, or for a capture that confirms it
    "running": {"ready", "ended"},  # for a program
    "asking": {"ready", "ended"},  # for the person, who has a menu before them
    "ended": set(),
}
ANSWER_WITHIN = 4  # a person's answer is typed while they wait for it, or not at all
_REST_WITHIN = 20  # for its later steps, as the agent must first come back to its input box


def move(ctx: Context, pane: Pane, job: Job, phase: Phase, underway: str = "") -> None:
    """`underway` is the token of the effect that the job then waits for."""
    if phase not in TRANSITIONS[job.phase]:
        raise RuntimeError(f"a job that is {job.phase} cannot become {phase}")
    is_unanswered = job.phase == "asking" or (job.phase == "running" and phase == "ended")
    if is_unanswered and job.underway:
        ctx.effects.append(Withdraw(job.underway))
    ctx.programs.discard(job.underway)
    if phase == "running":
        ctx.programs.add(underway)
    job.phase, job.underway = phase, underway
    ctx.remember(pane)


def begin_send(ctx: Context, pane: Pane, job: Job, *, is_deciding: bool | None) -> None:
    """Give the job's next send its token. With that and `is_deciding`, a restart can tell how far the step came."""
    move(ctx, pane, job, "typing", ctx.new_token())
    job.is_deciding = is_deciding


def note_decided(job: Job) -> None:
    job.has_decided = True


def retype(job: Job, steps: tuple[Step, ...]) -> None:
    job.steps = steps


def start(ctx: Context, pane: Pane, job: Job) -> None:
    pane.memory.jobs.append(job)
    pane.memory.setbacks.pop(job.rule, None)
    ctx.remember(pane)


def start_message(ctx: Context, pane: Pane, idle: Incident, text: str, *, task: Task | None = None) -> Job:
    """Start a job that gives an idle agent a message of our own. Until it has typed, it ends with the idle period."""
    memory = pane.memory
    job = Job(memory.next_serial(), "", "", "state", (TextStep(text),), memory.program, ctx.now.steady, idle.serial)
    job.matched, job.task = (task.text, task.id) if task else (text, "")
    start(ctx, pane, job)
    return job


def hand_over(ctx: Context, pane: Pane, job: Job, steps: tuple[Step, ...], by: Answerer, ticket: str) -> None:
    """Put a person's answer in the place of the job's `ask`, if it has one, and first in the pane's queue."""
    move(ctx, pane, job, "ready")
    job.steps, job.held_since, job.held_because = (*steps, *job.steps[1:]), None, ""
    job.by, job.ticket, job.deadline = by, ticket, ctx.now.steady + ANSWER_WITHIN
    pane.memory.jobs.sort(key=lambda other: other is not job)
    capture_at(ctx, pane, job.deadline)


def wait(ctx: Context, pane: Pane, job: Job, seconds: float, *, until_wall: float | None, is_retry: bool) -> None:
    move(ctx, pane, job, "waiting")
    job.due, job.due_on_wall, job.is_retry = ctx.now.steady + seconds, until_wall, job.is_retry or is_retry


def hold(ctx: Context, pane: Pane, job: Job, reason: str, until: float | None = None) -> None:
    """Keep the next step back. A blocker can end without any output, so capture again, less and less often."""
    now = ctx.now.steady
    if job.phase != "held":
        move(ctx, pane, job, "held")
    job.held_since = now if job.held_since is None else job.held_since
    if reason != job.held_because:
        job.held_because = reason
        ctx.log(pane, logged.Skip(f"held back: {reason}", rule=job.rule, ok=False))
        ctx.effects.append(Changed(pane.id))
    capture_at(ctx, pane, until or now + min(0.25 + (now - job.held_since) / 4, 10))


def try_again(ctx: Context, pane: Pane, job: Job, *, after: float | None = None) -> None:
    """The program has read nothing of the step."""
    move(ctx, pane, job, "ready")
    job.attempts, job.due = job.attempts + 1, None if after is None else ctx.now.steady + after
    if job.by == "rule" and not job.has_typed:
        questions.release(ctx, pane, job)


def leave_incident(job: Job, *, has_typed: bool) -> None:
    """From now on the job goes on whatever becomes of its incident."""
    job.incident, job.has_typed = None, job.has_typed or has_typed


def record_send(ctx: Context, pane: Pane, job: Job, reason: str | None, *, ok: bool) -> None:
    """Log that the job's first step has typed."""
    step, question = job.steps[0], next((each.id for each in reversed(questions.claimed_by(pane, job))), None)
    sent = logged.Sent(
        reason,
        rule=job.rule,
        sent=_note_action(ctx, pane, job, ok=ok),
        ok=ok,
        subject=job.subject or None,
        matched=None if job.task else job.matched,
        job=job.serial,
        trigger=job.trigger,
        question=question,
        approves=True if question is None and not job.task and _is_plain_yes(step) else None,
        message=job.task or None,
        text=step.args[0] if job.task else None,
    )
    ctx.log(pane, sent)


def record_program(ctx: Context, pane: Pane, job: Job, error: str) -> None:
    """Log the end of the job's `run` or `tmux` step."""
    sent, subject = _note_action(ctx, pane, job, ok=not error), job.subject or None
    ran = logged.Action(error or None, rule=job.rule, sent=sent, ok=not error, subject=subject, matched=job.matched)
    ctx.log(pane, ran)


def _note_action(ctx: Context, pane: Pane, job: Job, *, ok: bool) -> str:
    action = str(job.steps[0])
    pane.memory.last_action = LastAction(ctx.now.wall, job.author, action[:200], ok)
    return action


def _is_plain_yes(step: Step) -> bool:
    words = [each.removeprefix(LITERAL).lower() for each in step.args if each != "Enter"]
    return words in (["y"], ["yes"])


def finish_step(ctx: Context, pane: Pane, job: Job, failure: str = "") -> None:
    """Go on to the next step. A failed step ends the job."""
    move(ctx, pane, job, "ready")
    job.steps, job.held_since, job.held_because, job.attempts = job.steps[1:], None, "", 0
    job.due = job.due_on_wall = None
    job.has_decided = job.has_decided and bool(failure)
    if not job.types or job.by != "rule":
        questions.release(ctx, pane, job, failure or None)
    if failure or not job.steps:
        _reply_to_person(ctx, job, failure)
        end(ctx, pane, job, "the step before it failed" if job.steps else failure)
    elif job.rule or isinstance(job.steps[0], WaitStep):
        _reply_to_person(ctx, job, "")  # the rest is the rule's own again, or takes longer than a person waits
    else:
        job.has_answered, job.deadline = True, ctx.now.steady + _REST_WITHIN
        capture_at(ctx, pane, job.deadline)


def end(ctx: Context, pane: Pane, job: Job, reason: str, *, event: str = "cancelled", reopen: bool = False) -> None:
    """With `reopen`, rules may try its incident again, provided that nothing was typed."""
    move(ctx, pane, job, "ended")
    pane.memory.jobs.remove(job)
    job.ended_because = reason
    if job.steps:
        ctx.log(pane, _left_undone(job, reason, is_blocked=event == "blocked"))
    if event == "blocked" and job.rule:
        notify_stop(ctx, pane, job.rule, f"the rule {job.rule} is blocked: {reason}")
    if reason and job.rule:
        pane.memory.setbacks[job.rule] = (event if job.steps else "error", reason)
    questions.release(ctx, pane, job, reason or None)
    is_half_typed = job.has_typed and job.steps and not job.has_answered
    _reply_to_person(ctx, job, f"{job.steps[0]} was left undone: {reason}" if is_half_typed else reason)
    incident = pane.memory.incident(job.incident)
    if reopen and job.types and not job.has_typed:
        refund_firing(pane, job.rule, job.serial, job.started)
        if incident:
            incident.reopen(job.rule)
            capture_now(ctx, pane)
    elif job.types and incident and incident is pane.memory.incidents.get("prompt"):
        questions.open_prompt(ctx, pane)  # it is left to the person


def _left_undone(job: Job, reason: str, *, is_blocked: bool) -> logged.Event:
    rule, matched, subject = job.rule, job.matched, job.subject or None
    if is_blocked:
        return logged.Blocked(
            reason, rule=rule, matched=matched, ok=False, subject=subject, job=job.serial, trigger=job.trigger
        )
    return logged.Cancelled(reason, rule=rule, matched=matched, subject=subject, job=job.serial)


def _reply_to_person(ctx: Context, job: Job, error: str) -> None:
    if job.ticket:
        ctx.effects.append(Answered(job.ticket, error, is_partial=bool(error) and job.has_answered))
    job.by, job.ticket, job.deadline = "rule" if job.rule else job.by, "", None

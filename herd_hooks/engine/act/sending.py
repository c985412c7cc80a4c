"""The one way to a pane's keyboard: clear a step, deliver it, and keep the books."""

from herd_hooks.engine.act.budgets import count_answer, count_typing, typing_limit
from herd_hooks.engine.act.clearance import Obstacle, find_block, find_hindrance
from herd_hooks.engine.act.delivery import Keys, Outcome, deliver
from herd_hooks.engine.act.jobs import cancel, finish_step, hold, record
from herd_hooks.engine.effects import Menu, Send
from herd_hooks.engine.events import Sent
from herd_hooks.engine.observe.capture_schedule import look, look_at
from herd_hooks.engine.observe.states import close_incident
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Delivery, Pane
from herd_hooks.engine.state.records import Job
from herd_hooks.rules.mode import ActiveRule
from herd_hooks.rules.steps import LITERAL

OUTPUT_EXPIRES = 600  # text that scrolled by has no incident that could end its job
TELL_WHEN_HELD = 60
_EXIT_GRACE = 0.15  # a program that prints and exits must be gone before we answer it
_MAX_TAKEN_BACK = 4
_AFTER_DRAFT = 2  # an agent empties its input box a moment before it shows that the draft was sent


def begin_typing(ctx: Context, pane: Pane, job: Job, active: ActiveRule) -> None:
    step, now = job.steps[0], ctx.now.steady
    if not pane.is_steady:
        return
    if job.incident is None and pane.facts.program.has_shell_behind and now < job.started + _EXIT_GRACE:
        look_at(ctx, pane, job.started + _EXIT_GRACE)
        return
    obstacle = (
        find_block(ctx, pane, active.rule, step)
        or find_hindrance(pane)
        or _own_obstacle(ctx, pane, job)
        or (None if job.attempts else typing_limit(ctx, active))
    )
    if obstacle and not obstacle.passes:
        cancel(ctx, pane, job, obstacle.reason, event="blocked")
    elif obstacle:
        _hold_back(ctx, pane, job, obstacle)
    elif step.kind == "ask":
        job.underway = step.kind
        ctx.remember(pane)
        ctx.log("dispatch", pane, job.rule, str(step))
        ctx.effects.append(Menu(pane.id, job.serial, step.args[0], tuple(zip(*[iter(step.args[1:])] * 2, strict=True))))
    else:
        if not job.attempts:
            count_typing(ctx, active)
            ctx.log("dispatch", pane, job.rule, str(step))
        pane.delivery = Delivery(job.serial, deliver(ctx, pane, job, active.rule, step))
        _resume(ctx, pane, pane.delivery, None)


def _own_obstacle(ctx: Context, pane: Pane, job: Job) -> Obstacle | None:
    prompt = pane.memory.incidents.get("prompt")
    if pane.reading.dialog and prompt and job.incident != prompt.serial:
        # Keys that were meant for something else must not land on a dialog that opened meanwhile.
        is_about_state = job.trigger == "state" and job.incident is not None and prompt.answered is None
        if not is_about_state and not (
            job.has_typed and (prompt.answered is not None or job.steps[0].kind == "choose")
        ):
            return Obstacle("a dialog has opened meanwhile", passes=True)
    if job.due is not None and ctx.now.steady < job.due:
        return Obstacle("the program is not reading its input", passes=True, until=job.due)
    settles = pane.signature_since + _AFTER_DRAFT
    if pane.interface and job.steps[0].kind == "text" and job.held_since is not None and ctx.now.steady < settles:
        return Obstacle("the input box has only just become free", passes=True, until=settles)
    if job.steps[0].kind == "ask" and not pane.facts.has_clients:
        return Obstacle("nobody is attached to answer the menu", passes=True)
    return None


def _hold_back(ctx: Context, pane: Pane, job: Job, obstacle: Obstacle) -> None:
    held_for = ctx.now.steady - (ctx.now.steady if job.held_since is None else job.held_since)
    if job.incident is None and held_for > OUTPUT_EXPIRES:
        cancel(ctx, pane, job, f"it was held back too long: {obstacle.reason}")
        return
    incident = pane.memory.incident(job.incident)
    if pane.agent and incident and held_for > TELL_WHEN_HELD and not pane.facts.paused and "" not in incident.fired:
        incident.fired[""] = ""
        ctx.notify(pane, job.rule, f"cannot {job.steps[0]} because {obstacle.reason}")
    hold(ctx, pane, job, obstacle.reason, obstacle.until)


def take_sent(ctx: Context, pane: Pane, sent: Sent) -> None:
    delivery = pane.delivery
    if delivery is None or delivery.look_after is not None:
        return
    job = _job_of(pane, delivery)
    if sent.outcome in ("sent", "unknown"):
        mark_typed(ctx, pane, job)
    else:
        job.underway = ""
        job.due = ctx.now.steady + 2**job.attempts if sent.outcome == "taken-back" else None
    _resume(ctx, pane, delivery, sent)


def take_look(ctx: Context, pane: Pane) -> None:
    delivery = pane.delivery
    if delivery is None or delivery.look_after is None:
        return
    if _job_of(pane, delivery).program != pane.memory.program:
        abandon(ctx, pane, "the program has ended since")
    elif pane.attention.began >= delivery.look_after:
        _resume(ctx, pane, delivery, None)
    else:
        look_at(ctx, pane, delivery.look_after)


def abandon(ctx: Context, pane: Pane, reason: str) -> None:
    """Keys have left, but their effect can no longer be seen. That is still a send, and the log must say so."""
    if pane.delivery:
        job, pane.delivery = _job_of(pane, pane.delivery), None
        record(ctx, pane, job, "sent", reason, ok=job.steps[0].kind != "text")
        finish_step(ctx, pane, job)


def _job_of(pane: Pane, delivery: Delivery) -> Job:
    return next(job for job in pane.memory.jobs if job.serial == delivery.job)


def _resume(ctx: Context, pane: Pane, delivery: Delivery, value: Sent | None) -> None:
    job = _job_of(pane, delivery)
    try:
        request = delivery.procedure.send(value)
    except StopIteration as ended:
        pane.delivery = None
        _conclude(ctx, pane, job, ended.value)
        return
    if not isinstance(request, Keys):
        delivery.look_after = ctx.now.steady + request
        look_at(ctx, pane, delivery.look_after)
        return
    delivery.look_after = None
    pane.stream_at_answer = (pane.stream.row, pane.stream.wipes)
    _expect_echo(ctx, pane, job)
    job.underway = f"{ctx.random.getrandbits(48):012x}"
    ctx.remember(pane)
    cursor = pane.capture.cursor if request.at_cursor else None
    ctx.effects.append(Send(pane.id, job.underway, request.keys, pane.facts, cursor, request.take_back, request.edit))


def _expect_echo(ctx: Context, pane: Pane, job: Job) -> None:
    step = job.steps[0]
    text = step.args[0] if step.kind == "text" else "".join(key[1:] for key in step.args if key.startswith(LITERAL))
    if text.strip() and step.kind != "choose":
        pane.echoes.append((" ".join(text.split()), ctx.now.steady))
    if job.trigger == "prompt":
        pane.answered_prompt = (pane.reading.prompt.strip(), ctx.now.steady)


def mark_typed(ctx: Context, pane: Pane, job: Job) -> None:
    """Keys have reached the pane. Whatever happens next, this incident has had its answer."""
    if job.has_typed:
        return
    memory = pane.memory
    job.has_typed = memory.expects_reply = True
    if active := pane.mode and pane.mode.by_id.get(job.rule):
        count_answer(ctx, pane, active.rule)
    memory.failures += job.is_retry
    prompt = memory.incidents.get("prompt")
    if prompt and (prompt.serial == job.incident or prompt.opened <= job.started or pane.reading.dialog):
        prompt.answered = ctx.now.steady
        if prompt.serial != job.incident and not pane.reading.dialog and job.incident is not None:
            prompt.stopped_by = prompt.stopped_by or job.rule
    for other in [other for other in memory.jobs if other is not job and other.types and other.incident is not None]:
        if other.incident == job.incident and not pane.reading.dialog:
            other.incident = None  # `stop` is off, so both were meant to type
        elif other.started <= job.started or other.trigger != "prompt":
            cancel(ctx, pane, other, f"the rule {job.rule} has answered first")
    job.incident = None


def _conclude(ctx: Context, pane: Pane, job: Job, outcome: Outcome) -> None:
    step = job.steps[0]
    if outcome.kind == "untyped":
        job.attempts += 1
        if job.due is not None and job.attempts >= _MAX_TAKEN_BACK:
            cancel(ctx, pane, job, outcome.reason)
        elif job.attempts < 4:
            look(ctx, pane)
        else:
            hold(ctx, pane, job, outcome.reason)
        return
    if outcome.kind == "blocked":
        cancel(ctx, pane, job, outcome.reason, event="blocked")
        return
    record(ctx, pane, job, "sent", outcome.reason or None, ok=outcome.kind == "done")
    finish_step(ctx, pane, job)
    if job.trigger == "stall":
        pane.active_at = ctx.now.steady
        close_incident(ctx, pane, "stall")
    if outcome.kind == "failed":
        ctx.notify(pane, job.rule, f"{step} did not work: {outcome.reason}")
        cancel(ctx, pane, job, "the step before it failed")
    elif pane.agent and step.kind == "text" and pane.status.state in ("error", "rate-limited"):
        close_incident(ctx, pane, "state")  # it may fail again faster than we can see it work
    look_at(ctx, pane, ctx.now.steady + 0.3)

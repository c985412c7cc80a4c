"""The one way to a pane's keyboard, for rules and people: clear a step, claim its question, deliver it, log it."""

from herd_hooks.engine.act import jobs, spending
from herd_hooks.engine.act.budgets import begin_cooldown, count_typing, typing_limit
from herd_hooks.engine.act.clearance import (
    PERSONS_RULE,
    Blocker,
    find_block,
    find_option,
    find_passing_blocker,
    judge_dialog,
    policy_of,
)
from herd_hooks.engine.act.delivery import Keys, Outcome, deliver, finish_message
from herd_hooks.engine.act.protections import commands_in
from herd_hooks.engine.act.replies import approval_in
from herd_hooks.engine.effects import Menu, Reach, Send
from herd_hooks.engine.events import Sent
from herd_hooks.engine.observe import hook_reports, prompts, questions, states
from herd_hooks.engine.observe.capture_schedule import capture_at, capture_now
from herd_hooks.engine.observe.echoes import expect_echo
from herd_hooks.engine.observe.notifying import notify_stop
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Delivery, HookDialog, Pane
from herd_hooks.engine.state.records import Incident, Job, Question
from herd_hooks.log import events as logged
from herd_hooks.rules.steps import LITERAL, AskStep, ChooseStep, FillStep, KeysStep, Step, TextStep
from herd_hooks.screen.profile import Profile

OUTPUT_EXPIRES = 600  # text that scrolled by has no incident that could end its job
NOTIFY_WHEN_HELD = 60
_EXIT_GRACE = 0.15  # a program that prints and exits must be gone before we answer it
_MAX_TAKEN_BACK = 4
_AFTER_DRAFT = 2  # an agent empties its input box a moment before it shows that the draft was sent


def begin_typing(ctx: Context, pane: Pane, job: Job) -> None:
    step, active = job.steps[0], pane.rule_of(job)
    rule, is_rules = active.rule if active else PERSONS_RULE, job.by == "rule"
    if pane.delivery or not pane.view.is_steady:
        return
    if job.incident is None and pane.facts.program.has_shell_behind and ctx.now.steady < job.started + _EXIT_GRACE:
        capture_at(ctx, pane, job.started + _EXIT_GRACE)
        return
    blocker = (
        find_block(ctx, pane, rule, step)
        or find_passing_blocker(pane, job)
        or spending.find_blocker(ctx, pane, job)
        or _own_blocker(ctx, pane, job)
        or (typing_limit(ctx, active) if active and is_rules and not job.attempts else None)
    )
    if blocker and not blocker.passes:
        jobs.end(ctx, pane, job, blocker.reason, event="blocked")
        return
    if isinstance(step, AskStep):
        questions.open_ask(ctx, pane, job, step)
    elif not blocker and not _claim_prompt(ctx, pane, job):
        blocker = Blocker("the question is being answered already", passes=True)
    if blocker:
        _hold_back(ctx, pane, job, blocker)
        return
    if not job.attempts:
        ctx.log(pane, logged.Dispatch(str(step), rule=job.rule, matched=job.matched))
    if isinstance(step, AskStep):
        jobs.move(ctx, pane, job, "asking", ctx.new_token())
        ctx.effects.append(Menu(pane.id, job.underway, step.question, step.options))
        return
    if active and is_rules and not job.attempts:
        count_typing(ctx, active)
    jobs.move(ctx, pane, job, "typing")
    pane.delivery = Delivery(job, deliver(ctx, pane, job, rule, step), ctx.now.steady)
    _resume(ctx, pane, pane.delivery, None)


def go_on_typing(ctx: Context, pane: Pane, job: Job, profile: Profile, *, may_press: bool) -> None:
    """Take up a message of which the last daemon had typed a part."""
    procedure = finish_message(ctx, pane, job, profile, may_press=may_press)
    pane.delivery = Delivery(job, procedure, ctx.now.steady, has_sent=True, has_decided=job.has_decided)
    _resume(ctx, pane, pane.delivery, None)


def _prompt_for(pane: Pane, job: Job) -> Incident | None:
    """The prompt or dialog that the job's keys would answer."""
    prompt = pane.memory.incidents.get("prompt")
    is_hit = prompt and (prompt.serial == job.incident or prompt.opened <= job.started or pane.reading.dialog)
    return prompt if is_hit else None


def _claim_prompt(ctx: Context, pane: Pane, job: Job) -> bool:
    prompt = _prompt_for(pane, job)
    if prompt and prompt.serial == job.incident and not questions.asked_by(pane, job):
        questions.open_prompt(ctx, pane)
    question = questions.at_prompt(pane) if prompt else questions.closing(pane) or questions.at_state(pane)
    return not question or questions.claim(question, job)


def _own_blocker(ctx: Context, pane: Pane, job: Job) -> Blocker | None:
    step, prompt = job.steps[0], pane.memory.incidents.get("prompt")
    if pane.reading.dialog and prompt and job.incident != prompt.serial:
        # Keys that were meant for something else must not land on a dialog that opened meanwhile.
        is_about_state = job.trigger == "state" and job.incident is not None and prompt.answered is None
        goes_on = job.has_typed and (prompt.answered is not None or isinstance(step, ChooseStep))
        if not is_about_state and not goes_on:
            return Blocker("a dialog has opened meanwhile", passes=True)
    if job.due is not None and ctx.now.steady < job.due:
        return Blocker("the program is not reading its input", passes=True, until=job.due)
    settles = pane.view.signature_since + _AFTER_DRAFT
    if pane.view.interface and isinstance(step, TextStep) and job.held_since is not None and ctx.now.steady < settles:
        return Blocker("the input box has only just become free", passes=True, until=settles)
    if isinstance(step, AskStep) and not pane.facts.has_clients:
        return Blocker("nobody is attached to answer the menu", passes=True)
    if isinstance(step, AskStep) and not pane.facts.can_use_menus:
        return Blocker("a read-only or control-mode client (iTerm2) gets no menu; see `herd-hooks inbox`", passes=True)
    return None


def _hold_back(ctx: Context, pane: Pane, job: Job, blocker: Blocker) -> None:
    held_for = ctx.now.steady - (ctx.now.steady if job.held_since is None else job.held_since)
    if job.incident is None and held_for > OUTPUT_EXPIRES:
        jobs.end(ctx, pane, job, f"it was held back too long: {blocker.reason}")
        notify_stop(ctx, pane, job.rule, f"the rule {job.rule} has given up: {blocker.reason}")
        return
    incident = pane.memory.incident(job.incident) if pane.view.agent and not pane.facts.paused else None
    if incident and held_for > NOTIFY_WHEN_HELD and incident.is_first_notice():
        ctx.notify(pane, job.rule, f"cannot {job.steps[0]} because {blocker.reason}")
    jobs.hold(ctx, pane, job, blocker.reason, blocker.until)


def is_in_flight(pane: Pane) -> bool:
    return pane.delivery is not None and pane.delivery.capture_after is None


def take_sent(ctx: Context, pane: Pane, sent: Sent) -> None:
    delivery = pane.delivery
    if delivery is None or delivery.capture_after is not None:
        return
    delivery.capture_after = ctx.now.steady
    if delivery.is_by_hook:
        sent = hook_reports.approve(ctx, pane, sent)
    if sent.outcome in ("sent", "unknown"):
        delivery.has_sent, delivery.has_decided = True, delivery.has_decided or delivery.is_deciding
        mark_typed(ctx, pane, delivery.job, has_decided=delivery.is_deciding)
    if delivery.stopping:
        cancel(ctx, pane, delivery.job, delivery.stopping)
    else:
        _resume(ctx, pane, delivery, sent)


def take_capture(ctx: Context, pane: Pane) -> None:
    delivery = pane.delivery
    if delivery is None or delivery.capture_after is None:
        return
    if delivery.job.program != pane.memory.program:
        cancel(ctx, pane, delivery.job, "the program has ended since")
    elif pane.attention.began >= delivery.capture_after or (
        not delivery.has_sent and hook_reports.can_answer(ctx, pane)
    ):
        _resume(ctx, pane, delivery, None)
    else:
        capture_at(ctx, pane, delivery.capture_after)


def cancel(ctx: Context, pane: Pane, job: Job, reason: str) -> None:
    """End a job in any phase. Keys that have left are still a send, and the log says so."""
    delivery = pane.delivery if pane.delivery and pane.delivery.job is job else None
    if delivery and is_in_flight(pane):
        delivery.stopping = reason
        return
    pane.delivery = None if delivery else pane.delivery
    if delivery and delivery.has_sent:
        jobs.record_send(ctx, pane, job, reason, ok=delivery.has_decided)
        if delivery.has_decided:
            jobs.finish_step(ctx, pane, job)
        elif isinstance(job.steps[0], TextStep) and not pane.is_closed:
            ctx.notify(
                pane, job.rule, f"{job.steps[0]} was typed but not sent ({reason}); it is still in the input box"
            )
    if job.phase != "ended":
        jobs.end(ctx, pane, job, reason)


def _resume(ctx: Context, pane: Pane, delivery: Delivery, sent: Sent | None) -> None:
    job = delivery.job
    try:
        request = delivery.procedure.send(sent)
    except StopIteration as ended:
        pane.delivery = None
        _conclude(ctx, pane, job, ended.value, was_taken_back=sent is not None and sent.outcome == "taken-back")
        return
    if not isinstance(request, Keys):
        delivery.capture_after = ctx.now.steady + request
        capture_at(ctx, pane, delivery.capture_after)
        return
    prompts.note_send(pane)
    if not delivery.has_sent:
        expect_echo(ctx, pane, job, _typed_text(job.steps[0]))
    jobs.begin_send(ctx, pane, job, is_deciding=request.decides if request.keys else None)  # a hook is told later
    if request.decides and (claimed := questions.claimed_by(pane, job)):
        questions.log_answering(ctx, pane, job, claimed[-1], *_answer_in(pane, claimed[-1], job.steps[0]))
    checks = (pane.facts, pane.view.capture.cursor if request.at_cursor else None, request.take_back, request.edit)
    reach = _reach(ctx, pane, job) if request.decides else None
    ctx.effects.append(Send(pane.id, job.underway, request.keys, *checks, is_persons=job.by != "rule", reach=reach))
    delivery.capture_after, delivery.is_deciding = None, request.decides
    delivery.is_by_hook = not request.keys


def _reach(ctx: Context, pane: Pane, job: Job) -> Reach | None:
    """What a rule is about to approve on the guard's word."""
    active, dialog = pane.rule_of(job), pane.reading.dialog
    if not (active and active.rule.needs_allow and job.by == "rule" and dialog and dialog.kind == "permission"):
        return None
    dialogs, policy = (dialog, *(dialog.rivals if isinstance(dialog, HookDialog) else ())), policy_of(ctx, pane)
    leaves_sandbox = pane.view.interface is not None and pane.view.interface.permissions.leaves_sandbox
    bars_hooks = leaves_sandbox and judge_dialog(ctx, pane, dialog).runs_git_hooks
    return Reach(commands_in(tuple(text for each in dialogs for text in each.readings), policy), policy, bars_hooks)


def _typed_text(step: Step) -> str:
    match step:
        case TextStep(text) | FillStep(text):
            return text
        case KeysStep(keys):
            return "".join(key[1:] for key in keys if key.startswith(LITERAL))
    return ""


def _answer_in(pane: Pane, question: Question, step: Step) -> tuple[str, bool | None]:
    """The words with which a step answers the question, and whether they approve."""
    if isinstance(step, ChooseStep) and (at := find_option(question.options, step.labels)) is not None:
        step = ChooseStep((question.options[at],))
    return " ".join(step.args), approval_in(pane, question, step)


def mark_typed(ctx: Context, pane: Pane, job: Job, *, has_decided: bool) -> None:
    """Keys have reached the pane. Whatever happens next, rules do not answer this incident again."""
    if has_decided:
        jobs.note_decided(job)
        for question in questions.claimed_by(pane, job)[-1:]:
            questions.note_answer(pane, job, *_answer_in(pane, question, job.steps[0]))
    if job.has_typed:
        return
    if active := pane.rule_of(job):
        begin_cooldown(ctx, pane, active.rule, job.serial)
    states.note_typing(ctx, pane, job)
    if job.is_interrupt:
        spending.note_interrupt(ctx, pane)
    if prompt := _prompt_for(pane, job):
        prompts.note_answer(ctx, prompt)
        if not job.rule or (prompt.serial != job.incident and not pane.reading.dialog and job.incident is not None):
            prompt.stop(job.author)
    for other in [each for each in pane.memory.jobs if each is not job and each.types and each.incident is not None]:
        if other.incident == job.incident and job.rule and other.rule and not pane.reading.dialog:
            jobs.leave_incident(other, has_typed=False)  # `stop` is off, so both were meant to type
        elif other.started <= job.started or other.trigger != "prompt" or other.incident == job.incident:
            first = f"the rule {job.rule}" if job.rule else job.author
            jobs.end(ctx, pane, other, f"{first} has answered first")
    jobs.leave_incident(job, has_typed=True)


def _conclude(ctx: Context, pane: Pane, job: Job, outcome: Outcome, *, was_taken_back: bool) -> None:
    step = job.steps[0]
    is_for_agent = was_taken_back and pane.view.interface is not None
    if is_for_agent and job.attempts >= _MAX_TAKEN_BACK:  # it has hung, so the person hears of it and gets a task back
        jobs.leave_incident(job, has_typed=True)
        outcome = Outcome("failed", outcome.reason)
    if outcome.kind == "untyped":
        jobs.try_again(ctx, pane, job, after=2**job.attempts if was_taken_back else None)
        if job.attempts < _MAX_TAKEN_BACK or is_for_agent:
            capture_now(ctx, pane)
        elif was_taken_back:
            jobs.end(ctx, pane, job, outcome.reason)
        else:
            jobs.hold(ctx, pane, job, outcome.reason)
        return
    if outcome.kind == "blocked":
        jobs.end(ctx, pane, job, outcome.reason, event="blocked")
        return
    is_done = outcome.kind == "done"
    jobs.record_send(ctx, pane, job, outcome.reason or None, ok=is_done)
    if not is_done:
        ctx.notify(pane, job.rule, f"{step} did not work: {outcome.reason}")
    jobs.finish_step(ctx, pane, job, "" if is_done else outcome.reason or "it did not work")
    states.note_step_typed(ctx, pane, job, is_message=is_done and isinstance(step, TextStep))
    capture_at(ctx, pane, ctx.now.steady + 0.3)

"""Open, claim and close questions.

A question has at most one claim, and only the job that holds it may type. It closes exactly once, in `close`:
answered by its claim, or else gone.
"""

import re

from herd_hooks.engine.observe import repeats, turns
from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.observe.prompts import REPEATED_DIALOG_AFTER, digest
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane, as_seen
from herd_hooks.engine.state.records import Claim, Incident, Job, Question
from herd_hooks.engine.stop import Stop
from herd_hooks.log import events as logged
from herd_hooks.rules.steps import AskStep
from herd_hooks.screen.model import Dialog

_YES_OR_NO = re.compile(r"\by(?:es)?\]? ?(?:[/|,]|or) ?\[?no?\b", re.IGNORECASE)
_DRAWN_WITHIN = 1
_CLOSED_QUESTION = re.compile(r"(?:^|[.!:] )(?:Should|Shall|Do|Can|May|Would|Want|Is|Are)\b(?:(?! or )[^?])*\?[^?]*\Z")


def at_prompt(pane: Pane) -> Question | None:
    """The question of the dialog or prompt that is on the screen."""
    prompt = pane.memory.incidents.get("prompt")
    return next((each for each in pane.memory.questions if prompt and each.incident == prompt.serial), None)


def follow_dialog(ctx: Context, pane: Pane, incident: Incident, dialog: Dialog) -> None:
    """A dialog on the screen always has a question, unless its answer is still taking effect."""
    question, wording, labels = at_prompt(pane), _wording(dialog), tuple(each.label for each in dialog.options)
    if question and question.wording != wording and not _is_being_typed(pane, question):
        close(ctx, pane, question, "its words have changed")
        question = None
    is_announced = not (dialog.question or dialog.options)  # by a title, which may run ahead of the screen
    if question is None and is_announced and ctx.now.steady < incident.opened + _DRAWN_WITHIN:
        capture_at(ctx, pane, incident.opened + _DRAWN_WITHIN)
    elif question is None and pane.is_on and _awaits_answer(ctx, pane, incident):
        question = Question("", dialog.kind, 0, dialog.question, dialog.subject, dialog.truncated, labels)
        question.incident, question.wording = incident.serial, wording
        question.takes_text = dialog.field is not None and dialog.kind in ("question", "plan")  # else only beside a no
        begin(ctx, pane, question)
    elif question and question.wording == wording:  # it may be wrapped anew, saved redacted, or told whole
        question.truncated = dialog.truncated
        question.text, question.subject, question.options = dialog.question, dialog.subject, labels


def _wording(dialog: Dialog) -> str:
    """Of all above the options, whose hints follow the highlight. Only in a diff are digits no timer."""
    dialog = as_seen(dialog)
    head = dialog.text.rpartition(dialog.options[0].label or "\n")[0] if dialog.options else dialog.text
    words = "".join([dialog.question, dialog.subject, str(dialog.truncated), *(each.label for each in dialog.options)])
    return digest(words, keep_digits=True) + digest(re.sub(r"\W", "", head), keep_digits=dialog.kind == "edit")


def _awaits_answer(ctx: Context, pane: Pane, incident: Incident) -> bool:
    if incident.answered is None:
        return True
    due = incident.answered + REPEATED_DIALOG_AFTER
    if ctx.now.steady >= due and pane.delivery is None and not pane.facts.has_unread_input:
        return True
    capture_at(ctx, pane, due if ctx.now.steady < due else ctx.now.steady + REPEATED_DIALOG_AFTER)
    return False


def open_prompt(ctx: Context, pane: Pane) -> None:
    """A plain prompt becomes a question once a rule answers it, tells of it or is blocked at it."""
    incident = pane.memory.incidents.get("prompt")
    if incident and incident.answered is None and pane.view.interface is None and at_prompt(pane) is None:
        is_open = not pane.facts.hides_input
        options = ("Yes", "No") if is_open and _YES_OR_NO.search(incident.key) else ()
        begin(ctx, pane, Question("", "prompt", 0, incident.key, "", False, options, is_open, incident.serial))


def follow_idle_period(ctx: Context, pane: Pane) -> None:
    """A turn that ends by asking is a question, which takes a message as its answer."""
    idle, turn = pane.memory.incidents.get("turn"), pane.memory.turn
    if idle and turn.ending == "asking" and not closing(pane) and pane.is_on:
        options = ("Yes", "No") if _CLOSED_QUESTION.search(turn.words) else ()
        begin(ctx, pane, question := Question("", "closing", 0, turn.words, "", False, options, True, idle.serial))
        if not turns.is_watched(pane):
            ctx.notify(pane, None, f"{pane.view.agent} asks: {turn.words}", about="question", question=question.id)


def closing(pane: Pane) -> Question | None:
    idle = pane.memory.incidents.get("turn")
    return next((each for each in pane.memory.questions if idle and each.incident == idle.serial), None)


def at_state(pane: Pane) -> Question | None:
    """The stop that the pane's state stands for, such as a login."""
    state = pane.memory.incidents.get("state")
    return next((each for each in pane.memory.questions if state and each.incident == state.serial), None)


def open_ask(ctx: Context, pane: Pane, job: Job, step: AskStep) -> None:
    if asked_by(pane, job) is None:
        labels = tuple(label for label, _ in step.options)
        begin(ctx, pane, Question("", "ask", 0, step.question, "", False, labels, not labels, asker=job.serial))


def asked_by(pane: Pane, job: Job) -> Question | None:
    return next((each for each in pane.memory.questions if each.asker == job.serial), None)


def begin(ctx: Context, pane: Pane | None, question: Question) -> None:
    question.id, question.since = f"q{ctx.new_token()[:8]}", ctx.now.wall
    subject = question.subject or None
    ctx.log(pane, logged.Asked(question=question.id, kind=question.kind, text=question.text, subject=subject))
    if pane:
        pane.memory.questions.append(question)
        ctx.remember(pane, at_once=question.kind != "prompt")


def word_as(question: Question, stop: Stop) -> None:
    question.stop, question.text, question.subject = stop, stop.text, stop.details
    question.options, question.takes_text = tuple(each.label for each in stop.remedies), stop.takes_text


def claim(question: Question, job: Job) -> bool:
    """False if another job has it."""
    question.claim = question.claim or Claim(job.serial, job.by, job.rule)
    return question.claim.job == job.serial


def claimed_by(pane: Pane, job: Job) -> list[Question]:
    return [each for each in pane.memory.questions if each.claim and each.claim.job == job.serial]


def log_answering(ctx: Context, pane: Pane, job: Job, question: Question, answer: str, approves: bool | None) -> None:
    """Put an answer on record before its deciding key leaves, in the send that the job has under way."""
    if question.claim and question.claim.answer is None:
        question.claim.approves = approves  # after a crash, the dialog that tells this may have gone
        answering = logged.Answering(
            rule=job.rule,
            question=question.id,
            kind=question.kind,
            text=question.text,
            subject=question.subject or None,
            by=job.by,
            answer=answer,
            approves=approves,
            job=job.serial,
        )
        ctx.log(pane, answering)


def note_answer(pane: Pane, job: Job, answer: str, approves: bool | None) -> None:
    """The job's deciding key has left."""
    for held in (question.claim for question in claimed_by(pane, job)):
        if held and held.answer is None:
            approves = held.approves if approves is None else approves
            held.answer, held.approves = answer, approves
    if pane.memory.turn.is_at_approval:
        turns.note_approval(pane, approves)


def release(ctx: Context, pane: Pane, job: Job, reason: str | None = None) -> None:
    """The job types no more for now. What it has answered closes, and the rest is open to others again."""
    for question in claimed_by(pane, job):
        if question.claim and question.claim.answer is not None:
            close(ctx, pane, question, reason)
        elif question.asker is None:
            question.claim = None


def close_gone(ctx: Context, pane: Pane) -> None:
    """Close those that nothing waits for any more. One that is being typed into waits for the result of that."""
    memory, is_off = pane.memory, pane.is_off
    for question in list(memory.questions):
        if (pane.is_closed or is_off or not _lasts(pane, question)) and not _is_being_typed(pane, question):
            reason = "the pane has closed" if pane.is_closed else "the mode is off" if is_off else None
            close(ctx, pane, question, reason or ("its rule has ended" if question.asker else None))


def _lasts(pane: Pane, question: Question) -> bool:
    memory = pane.memory
    if question.asker:
        return memory.job(question.asker) is not None
    if question.stop and question.incident is None:
        is_working = pane.view.is_steady and pane.reading.state == "working"
        return question.program == memory.program and not (question.stop.ends_with_work and is_working)
    return memory.incident(question.incident) is not None


def _is_being_typed(pane: Pane, question: Question) -> bool:
    return bool(question.claim and pane.delivery and pane.delivery.job.serial == question.claim.job)


def close(ctx: Context, pane: Pane, question: Question, reason: str | None, answer: Claim | None = None) -> None:
    pane.memory.questions.remove(question)
    given = answer or question.claim
    if given is None or given.answer is None:
        given = Claim(0, "pane", "", None if reason else _typed_at_pane(pane, question))
    project = ctx.config.project_root(pane.facts.path, pane.facts.checkout)
    answered = answered_event(ctx, question, given, reason, project=project)
    if not answered.is_gone:
        repeats.count_answer(pane, question, given)
    ctx.log(pane, answered)
    ctx.remember(pane, at_once=True)


def answered_event(
    ctx: Context, question: Question, given: Claim, reason: str | None, *, project: str | None
) -> logged.Answered:
    return logged.Answered(
        reason,
        rule=given.rule,
        question=question.id,
        kind=question.kind,
        text=question.text,
        subject=question.subject or None,
        truncated=question.truncated,
        project=project,
        by=given.by,
        answer=given.answer,
        approves=given.approves,
        waited=round(max(0, ctx.now.wall - question.since), 3),
        job=given.job or None,
        is_gone=(given.by == "pane" and bool(reason)) or None,
    )


def _typed_at_pane(pane: Pane, question: Question) -> str | None:
    """A terminal's echo leaves the person's words behind a plain prompt."""
    lines = reversed(pane.reading.above) if question.kind == "prompt" and question.takes_text else ()
    line = next((line.strip() for line in lines if line.strip().startswith(question.text)), "")
    return line.removeprefix(question.text).strip() or None

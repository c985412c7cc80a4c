"""The door for a person's answer, from wherever it comes. Behind it the answer is a job like a rule's."""

from herd_hooks.engine.act import jobs
from herd_hooks.engine.act.clearance import judge_dialog, judge_question, policy_of
from herd_hooks.engine.act.protections import Reserved
from herd_hooks.engine.act.replies import ReplyError, approval_in, plan_reply
from herd_hooks.engine.config import allowing
from herd_hooks.engine.effects import Answered
from herd_hooks.engine.events import Answer, Answerer
from herd_hooks.engine.observe import questions
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job, Question
from herd_hooks.guard.commands import judge
from herd_hooks.guard.secrets import redact
from herd_hooks.guard.verdict import Judgement
from herd_hooks.rules.steps import Step, TextStep

CLOSED = "the question has closed or changed"


def needs_force(question: Question, judgement: Judgement) -> bool:
    """For any answer but no."""
    return judgement.verdict == "deny" or (question.truncated and question.kind in ("permission", "edit"))


def why_not_always(ctx: Context, pane: Pane, question: Question) -> str | None:
    """Why an entry for just this command would not make the guard allow this very question."""
    if question.kind != "permission":
        return "only an agent's command can be allowed for good"
    if ctx.config.project_root(pane.facts.path, pane.facts.checkout) is None:
        return "the pane is in / or a home folder, not in a project"
    dialog, policy = pane.reading.dialog, allowing(policy_of(ctx, pane), question.subject)
    then = judge_dialog(ctx, pane, dialog, policy) if dialog else judge_question(ctx, pane, question)
    if then.verdict == "allow":
        return "the command holds a secret" if redact(question.subject) != question.subject else None
    is_ambiguous = dialog and len(dialog.readings) > 1 and not (dialog.widens_sandbox or isinstance(then, Reserved))
    if then.verdict == "ask" and is_ambiguous and judge(question.subject, policy).verdict == "allow":
        return "the screen wraps the command, so it may be several (a wider pane would tell)"
    return f"the guard would still say {then.verdict}: {then.reason}"


def take_answer(ctx: Context, pane: Pane, question: Question, answer: Answer) -> None:
    try:
        if question.claim:
            raise ReplyError("the question is being answered already")
        if answer.reply.always and answer.reply.yes is not True:
            raise ReplyError("`always` goes only with yes")
        if answer.reply.always and (reason := why_not_always(ctx, pane, question)):
            raise ReplyError(f"it cannot be allowed for good, so no key was sent: {reason}; answer for this once")
        steps = plan_reply(pane, question, answer.reply)
    except ReplyError as error:
        ctx.effects.append(Answered(answer.ticket, str(error)))
        return
    judgement = judge_question(ctx, pane, question)
    is_risky = needs_force(question, judgement) and approval_in(pane, question, steps[0]) is not False
    if is_risky and not answer.reply.force:
        ctx.effects.append(Answered(answer.ticket, f"the guard says {judgement.verdict}: {judgement.reason}", True))
    else:
        _begin(ctx, pane, question, steps, answer.by, answer.ticket)


def take_menu_answer(ctx: Context, pane: Pane, job: Job, value: str) -> None:
    if question := questions.asked_by(pane, job):
        _begin(ctx, pane, question, (TextStep(value),), "pane", "")


def _begin(ctx: Context, pane: Pane, question: Question, steps: tuple[Step, ...], by: Answerer, ticket: str) -> None:
    memory = pane.memory
    if (job := memory.job(question.asker)) is None:
        origin = (memory.program, ctx.now.steady, question.incident, question.text)
        jobs.start(ctx, pane, job := Job(memory.next_serial(), "", "", "prompt", (), *origin, subject=question.subject))
    jobs.hand_over(ctx, pane, job, steps, by, ticket)
    questions.claim(question, job)

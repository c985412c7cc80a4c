"""Tell the person what would else wait or stop in silence, without saying it over and over."""

from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Question
from herd_hooks.rules.values import format_duration

_NOTIFY_STOP_EVERY = 600
_DOUBLINGS = 5


def notify_stop(ctx: Context, pane: Pane, rule: str, text: str, *, every: float = _NOTIFY_STOP_EVERY) -> None:
    """A rule could not do what it was written for."""
    until, now = pane.memory.stop_notified_until, ctx.now.steady
    if until.get(rule, now) <= now and not pane.facts.paused and not (pane.mode and pane.mode.dry_run):
        until[rule] = now + every
        ctx.notify(pane, rule, text, about="stop")
        ctx.remember(pane)


def remind(ctx: Context, pane: Pane, questions: list[Question]) -> None:
    """Tell each open question again, each time after twice as long."""
    for question in questions:
        if take_reminder(ctx, question):
            text = reminder_text(ctx, question, pane.view.agent or pane.facts.program.name)
            ctx.notify(pane, None, text, about="reminder", question=question.id)
            ctx.remember(pane)
        if (left := until_reminder(ctx, question)) is not None:
            capture_at(ctx, pane, ctx.now.steady + left)


def until_reminder(ctx: Context, question: Question) -> float | None:
    """The seconds until just after the next reminder is due; None if reminders are off."""
    due = _reminder_due(ctx, question)
    return None if due is None else max(0, due - ctx.now.wall) + 0.001


def take_reminder(ctx: Context, question: Question) -> bool:
    """Count a reminder, if one is due."""
    due = _reminder_due(ctx, question)
    if due is None or ctx.now.wall < due:
        return False
    question.reminders, question.reminded_at = question.reminders + 1, ctx.now.wall
    return True


def reminder_text(ctx: Context, question: Question, who: str) -> str:
    waited = format_duration(ctx.now.wall - question.since)
    if question.stop:
        return f"this has waited {waited} for you: {question.text}. {question.subject[:200]}".strip()
    return f"{who} has waited {waited} for an answer: {question.text} {question.subject}".strip()


def _reminder_due(ctx: Context, question: Question) -> float | None:
    first = ctx.config.settings.remind_after
    return (
        (question.reminded_at or question.since) + first * (1 << min(question.reminders, _DOUBLINGS)) if first else None
    )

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
    first = ctx.config.settings.remind_after
    for question in questions if first else ():
        due = (question.reminded_at or question.since) + first * 2 ** min(question.reminders, _DOUBLINGS)
        if ctx.now.wall < due:
            capture_at(ctx, pane, ctx.now.steady + due - ctx.now.wall + 0.001)
            continue
        question.reminders, question.reminded_at = question.reminders + 1, ctx.now.wall
        who, waited = pane.view.agent or pane.facts.program.name, format_duration(ctx.now.wall - question.since)
        text = f"{who} has waited {waited} for an answer: {question.text} {question.subject}".strip()
        ctx.notify(pane, None, text, about="reminder", question=question.id)
        ctx.remember(pane)
        capture_at(ctx, pane, ctx.now.steady + first)

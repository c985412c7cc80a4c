"""Carry out a person's answer to a stop.

A typed reply, or a remedy with messages, becomes a job like any other answer. Any other remedy closes the stop, and
runs its cause's row of `REMEDIES`.
"""

from collections.abc import Callable

from herd_hooks.engine.act import answers
from herd_hooks.engine.act.replies import ReplyError, remedy_in
from herd_hooks.engine.decide import overspending
from herd_hooks.engine.effects import Answered
from herd_hooks.engine.events import Answer
from herd_hooks.engine.observe import stops
from herd_hooks.engine.observe.capture_schedule import capture_now
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Claim, Question
from herd_hooks.engine.stop import Stop
from herd_hooks.engine.tasks import life, losses, outcomes
from herd_hooks.engine.work import FAILED_TASK

# By cause. A row gets the remedy's label. It may raise ReplyError, which leaves the stop open and tells the person why.
REMEDIES: dict[str, Callable[[Context, Pane | None, Stop, str], None]] = {
    overspending.BUDGET: overspending.grant,
    FAILED_TASK: outcomes.take_remedy,
    losses.CAUSE_ALL: losses.take_remedy,
    losses.CAUSE_ONE: losses.take_remedy,
}


def take_answer(ctx: Context, pane: Pane | None, question: Question, stop: Stop, answer: Answer) -> None:
    try:
        remedy = None if question.claim else remedy_in(question, answer.reply)
        if pane and (remedy is None or remedy.messages):
            answers.take_answer(ctx, pane, question, answer)
            return
        label = remedy.label if remedy else ""
        if carry_out := REMEDIES.get(stop.cause):
            carry_out(ctx, pane, stop, label)
    except ReplyError as error:
        ctx.effects.append(Answered(answer.ticket, str(error)))
        return
    if question in stops.find(ctx, pane, stop.cause, stop.key):  # the row may have closed it
        stops.end(ctx, pane, question, None, Claim(0, answer.by, "", label))
    ctx.effects.append(Answered(answer.ticket))
    if pane:
        capture_now(ctx, pane)
    else:
        life.wake_pools(ctx)  # a budget may have room again

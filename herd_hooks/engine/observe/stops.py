"""Open and close stops.

A stop in a pane is one of that pane's questions: it holds the queue, and ends with the pane's agent at the latest.
A stop without a pane is kept in `ctx.stops`, has a row of its own in the store, and so outlives tmux.
"""

from dataclasses import replace

import orjson

from herd_hooks.engine.effects import Changed, SaveStop
from herd_hooks.engine.hold import Hold
from herd_hooks.engine.observe import notifying, questions
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Claim, Question
from herd_hooks.engine.stop import STOPPED, Stop
from herd_hooks.guard.secrets import redact

NO_PANE = ""


def find(ctx: Context, pane: Pane | None, cause: str, key: str | None = None) -> list[Question]:
    """The open stops of a cause in a pane or, for None, without one."""
    every = pane.memory.questions if pane else ctx.stops.values()
    return [each for each in every if each.stop and each.stop.cause == cause and key in (None, each.stop.key)]


def open_stop(
    ctx: Context, pane: Pane | None, stop: Stop, *, notifies: bool = True, incident: int | None = None
) -> None:
    """Put a stop into the inbox. If one with this cause and key is open, it keeps its id and takes the new words."""
    if pane and (pane.is_closed or not pane.is_on):
        return
    stop = replace(
        stop, text=redact(stop.text), details=redact(stop.details), takes_text=stop.takes_text and bool(pane)
    )
    known = next(iter(find(ctx, pane, stop.cause, stop.key)), None)
    if known and (known.stop == stop or known.claim):
        return
    question = known or Question("", STOPPED, 0, "", incident=incident, program=pane.memory.program if pane else "")
    questions.word_as(question, stop)
    if known is None:
        questions.begin(ctx, pane, question)
    if pane:
        ctx.remember(pane, at_once=True)
    else:
        ctx.stops[question.id] = question
        _save(ctx, question)
    if known is None and notifies:
        ctx.notify(pane, None, stop.text, about="question", question=question.id)


def close_stop(ctx: Context, pane: Pane | None, cause: str, key: str | None = None, reason: str = "") -> None:
    """Close the stops whose cause has gone. One that is being answered closes with its answer."""
    for question in find(ctx, pane, cause, key):
        if question.claim is None:
            end(ctx, pane, question, reason or "its cause has gone")


def end(ctx: Context, pane: Pane | None, question: Question, reason: str | None, answer: Claim | None = None) -> None:
    if pane:
        questions.close(ctx, pane, question, reason, answer)
        return
    del ctx.stops[question.id]
    ctx.log(None, questions.answered_event(ctx, question, answer or Claim(0, "pane", ""), reason, project=None))
    ctx.effects += (SaveStop(question.id, None), Changed(NO_PANE))


def holding(pane: Pane) -> Hold | None:
    """Why a stop holds the pane's queue, if one does."""
    question = next((each for each in pane.memory.questions if each.stop), None)
    return Hold(question.text.rstrip("."), "; answer {}", question=question.id) if question else None


def follow_agent(ctx: Context, pane: Pane) -> None:
    """Close the stops of an agent that is back in its pane."""
    for question in list(ctx.stops.values()):
        stop, agent = question.stop, None if pane.facts.dead else pane.view.agent
        if stop and (stop.last_pane, stop.agent, stop.folder) == (pane.id, agent, pane.facts.path):
            end(ctx, None, question, f"{stop.agent} runs there again")


def remind(ctx: Context) -> None:
    """Remind the person of the stops without a pane. The others get their reminders with their pane's questions."""
    for question in ctx.stops.values():
        if notifying.take_reminder(ctx, question):
            ctx.notify(None, None, notifying.reminder_text(ctx, question, ""), about="reminder", question=question.id)
            _save(ctx, question)
        _plan_reminder(ctx, question)


def _save(ctx: Context, question: Question) -> None:
    ctx.effects += (SaveStop(question.id, orjson.dumps(question)), Changed(NO_PANE))
    _plan_reminder(ctx, question)


def _plan_reminder(ctx: Context, question: Question) -> None:
    if (left := notifying.until_reminder(ctx, question)) is not None:
        ctx.timers.set(NO_PANE, "remind", ctx.now.steady + left)

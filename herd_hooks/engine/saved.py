"""The saved form of a pane's memory, and what becomes of it after a restart."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

import orjson
from pydantic import TypeAdapter

from herd_hooks.engine.act import jobs
from herd_hooks.engine.act.queue import give_back
from herd_hooks.engine.act.sending import mark_typed
from herd_hooks.engine.decide.firing import take_verdict
from herd_hooks.engine.observe.questions import claimed_by, open_prompt
from herd_hooks.engine.observe.states import resume_activity
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Echo, Pane
from herd_hooks.engine.state.records import PERSON, HookCall, Job, Memory, Question, SharedMemory
from herd_hooks.guard.secrets import redact
from herd_hooks.log import events as logged
from herd_hooks.rules.llm_verdict import LlmVerdict


@dataclass(slots=True)
class SavedPane:
    version: Literal[1]
    memory: Memory
    shared: SharedMemory = field(default_factory=SharedMemory)
    saved_at: float = 0
    screen: int = 0  # if the screen is still the same, the pane has been still since `active_at`
    activity: str = ""
    active_at: float = 0
    echoes: list[tuple[str, float]] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)  # screens that an LLM has already said no to


def encode(ctx: Context, pane: Pane, unrestored: SavedPane | None) -> bytes:
    memory = pane.memory
    incidents = {
        slot: replace(
            incident,
            key=redact(incident.key),
            fired={rule: redact(text) for rule, text in incident.fired.items()},
            notes={},
        )
        for slot, incident in memory.incidents.items()
    }
    last_action = memory.last_action and replace(memory.last_action, action=redact(memory.last_action.action))
    private = replace(
        memory,
        incidents=incidents,
        jobs=list(map(_private_job, memory.jobs)),
        last_action=last_action,
        questions=list(map(_private_question, memory.questions)),
        told=list(map(_private_hook_call, memory.told)),
        setbacks={rule: (how, redact(why)) for rule, (how, why) in memory.setbacks.items()},
    )
    if unrestored:  # the pane has not been captured yet, but a job may have been cancelled
        return orjson.dumps(replace(unrestored, memory=private))
    echoes = [(redact(echo.text), echo.at) for echo in pane.echoes]
    declined = [
        key for key, verdict in pane.decisions.verdicts.items() if isinstance(verdict, LlmVerdict) and not verdict.match
    ]
    stillness = (_screen_digest(pane), pane.status.activity, pane.status.active_at)
    return orjson.dumps(SavedPane(1, private, ctx.shared, ctx.now.steady, *stillness, echoes, declined))


def _private_job(job: Job) -> Job:
    steps: Any = [{"kind": step.kind, "args": tuple(map(redact, step.args))} for step in job.steps]
    # Steps that held a secret cannot be restored; an unknown digest makes the rule start over instead.
    digest = job.digest if [step["args"] for step in steps] == [step.args for step in job.steps] else ""
    return replace(job, steps=steps, matched=redact(job.matched), subject=redact(job.subject), digest=digest, ticket="")


def _private_question(question: Question) -> Question:
    held, options = question.claim, tuple(map(redact, question.options))
    claim = held and replace(held, answer=held.answer and redact(held.answer))
    return replace(question, text=redact(question.text), subject=redact(question.subject), options=options, claim=claim)


def _private_hook_call(told: HookCall) -> HookCall:
    subject = redact(told.call.subject)
    if subject == told.call.subject:
        return told
    return replace(told, call=replace(told.call, subject=subject, is_whole=False), is_doubtful=True)


@cache
def _adapter() -> TypeAdapter[SavedPane]:
    return TypeAdapter(SavedPane)


def decode(content: bytes) -> SavedPane:
    """Raises ValueError for a torn file or a version that is not known."""
    return _adapter().validate_json(content)


def _screen_digest(pane: Pane) -> int:
    return zlib.crc32("\n".join(pane.reading.transcript).encode(errors="replace"))


def restore(ctx: Context, pane: Pane, saved: SavedPane) -> None:
    """Take up the saved state at the first capture."""
    if saved.screen == _screen_digest(pane):
        resume_activity(pane, saved.activity, saved.active_at)
    pane.echoes.extend(Echo(*each) for each in saved.echoes)
    for key in saved.declined:
        take_verdict(ctx, pane, key, LlmVerdict(match=False))
    for job in list(pane.memory.jobs):
        if job.phase != "ended" and (job.underway or job.phase == "typing"):
            _settle(ctx, pane, job)
        if job.phase != "ended" and job.message and not job.has_typed:  # the queue has its text unredacted
            jobs.end(ctx, pane, job, "a restart came first; the message is still queued")
        if job.phase != "ended" and job.by != "rule":  # they were told that the daemon had gone
            jobs.end(ctx, pane, job, "a restart interrupted the person's answer", reopen=True)


def start_over(ctx: Context, pane: Pane) -> None:
    """Leave all that is open to the person, since any of it may have been acted on already."""
    for job in list(pane.memory.jobs):
        jobs.end(ctx, pane, job, "the state could not be saved, so it may have been done already")
    give_back(ctx, pane, "the state could not be saved, so it may have gone already")
    for incident in pane.memory.incidents.values():
        incident.stop(PERSON)
    if pane.status.state == "needs-input":
        open_prompt(ctx, pane)
    ctx.notify(pane, None, "the state could not be saved before the restart, so what is open here is left to you")
    ctx.remember(pane)


def _settle(ctx: Context, pane: Pane, job: Job) -> None:
    """Decide about a step that was under way. tmux itself tells whether its send took place."""
    step, box = job.steps[0], pane.reading.input_box
    is_unsent = step.types and (not job.underway or job.underway != pane.facts.last_send)
    takes_several_sends = job.underway and job.has_typed and pane.view.interface and job.phase != "asking"
    if is_unsent and not takes_several_sends:
        jobs.move(ctx, pane, job, "ready")
        return
    is_half_done = bool(step.types and (pane.reading.dialog or (box and box.content == "draft")))
    if step.types:
        # The dialog on the screen may well be the next one.
        was_answer = any(each.claim and each.claim.deciding == pane.facts.last_send for each in claimed_by(pane, job))
        mark_typed(ctx, pane, job, has_decided=not is_half_done or (was_answer and bool(pane.facts.last_send)))
    if is_half_done:
        ctx.notify(pane, job.rule, f"a restart interrupted {step}; it is not repeated")
        jobs.end(ctx, pane, job, "a restart interrupted it")
    else:
        ctx.log(pane, logged.Warning(f"a restart came during {step}; it is not repeated", rule=job.rule))
        if step.types:
            jobs.record_send(ctx, pane, job, None, ok=True)
        jobs.finish_step(ctx, pane, job)

"""The saved form of a pane's memory, and what becomes of it after a restart."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

import orjson
from pydantic import TypeAdapter

from herd_hooks.engine.act import jobs
from herd_hooks.engine.act.sending import go_on_typing, mark_typed
from herd_hooks.engine.decide.firing import take_verdict
from herd_hooks.engine.observe.questions import open_prompt
from herd_hooks.engine.observe.states import resume_activity
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Echo, Pane, Work
from herd_hooks.engine.state.records import PERSON, HookCall, Job, Memory, Question, SharedMemory
from herd_hooks.engine.tasks import queue
from herd_hooks.engine.work import UNSAVED, Conversation, Task
from herd_hooks.guard.secrets import redact
from herd_hooks.log import events as logged
from herd_hooks.rules.llm_verdict import LlmVerdict
from herd_hooks.rules.steps import TextStep
from herd_hooks.text.checksum import checksum

_GOES_ON_WITHIN = 90  # after a longer gap, a draft in the input box is the person's to send


@dataclass(slots=True)
class SavedPane:
    version: Literal[2]
    memory: Memory
    shared: SharedMemory = field(default_factory=SharedMemory)
    saved_at: float = 0
    screen: int = 0  # if the screen is still the same, the pane has been still since `active_at`
    activity: str = ""
    active_at: float = 0
    echoes: list[tuple[str, float]] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)  # screens that an LLM has already said no to


class Restart:
    """What the last daemon has left of each pane, until that pane has been captured."""

    def __init__(self) -> None:
        self._saved: dict[str, SavedPane] = {}
        self._work: dict[str, Work] = {}
        self._outdated: set[str] = set()

    def __contains__(self, pane_id: str) -> bool:
        return pane_id in self._saved or pane_id in self._work

    def load(self, ctx: Context, pane_id: str, content: bytes) -> None:
        self._saved[pane_id] = found = _adapter().validate_json(content)
        if found.saved_at >= max(other.saved_at for other in self._saved.values()):
            ctx.shared = found.shared

    def load_work(self, conversation: Conversation, tasks: list[Task]) -> None:
        still_there = conversation if conversation.ended_at is None else None
        self._work[conversation.pane] = Work(still_there, {task.id: task for task in tasks})

    def distrust(self, pane_id: str) -> None:
        self._outdated.add(pane_id)

    def memories(self) -> dict[str, Memory]:
        return {pane_id: saved.memory for pane_id, saved in self._saved.items()}

    def take_parts(self, pane_id: str) -> tuple[Memory, Work]:
        saved = self._saved.get(pane_id)
        return saved.memory if saved else Memory(), self._work.pop(pane_id, None) or Work()

    def dump(self, ctx: Context, pane: Pane) -> bytes | None:
        return None if pane.id in self._outdated else _encode(ctx, pane, self._saved.get(pane.id))

    def restore(self, ctx: Context, pane: Pane) -> None:
        if saved := self._saved.pop(pane.id, None):
            _restore(ctx, pane, saved, is_outdated=pane.id in self._outdated)

    def start_over_if_outdated(self, ctx: Context, pane: Pane) -> None:
        """Leave all that is open to the person, since any of it may have been acted on already."""
        if pane.id not in self._outdated:
            return
        self._outdated.remove(pane.id)
        for job in list(pane.memory.jobs):
            jobs.end(ctx, pane, job, "the state could not be saved, so it may have been done already")
        for incident in pane.memory.incidents.values():
            incident.stop(PERSON)
        if pane.status.state == "needs-input":
            open_prompt(ctx, pane)
        ctx.notify(pane, None, "the state could not be saved before the restart, so what is open here is left to you")
        ctx.remember(pane)

    def take_up_tasks(self, ctx: Context, pane: Pane) -> None:
        """Join a new pane's tasks with its saved job, or give them back if any may have been sent unrecorded."""
        queue.reunite(ctx, pane)
        if pane.id in self._outdated:
            queue.give_back(ctx, pane, UNSAVED, may_have_arrived=True)

    def forget(self, pane_id: str) -> None:
        self._saved.pop(pane_id, None)
        self._outdated.discard(pane_id)


def _encode(ctx: Context, pane: Pane, unrestored: SavedPane | None) -> bytes:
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
        hook_calls=list(map(_private_hook_call, memory.hook_calls)),
        setbacks={rule: (how, redact(why)) for rule, (how, why) in memory.setbacks.items()},
    )
    if unrestored:  # the pane has not been captured yet, but a job may have been cancelled
        return orjson.dumps(replace(unrestored, memory=private))
    echoes = [(redact(echo.text), echo.at) for echo in pane.echoes]
    declined = [
        key for key, verdict in pane.decisions.verdicts.items() if isinstance(verdict, LlmVerdict) and not verdict.match
    ]
    stillness = (_screen_digest(pane), pane.status.activity, pane.status.active_at)
    return orjson.dumps(SavedPane(2, private, ctx.shared, ctx.now.steady, *stillness, echoes, declined))


def _private_job(job: Job) -> Job:
    steps: Any = [{"kind": step.kind, "args": tuple(map(redact, step.args))} for step in job.steps]
    # Steps that held a secret cannot be restored; an unknown digest makes the rule start over instead.
    digest = job.digest if [step["args"] for step in steps] == [step.args for step in job.steps] else ""
    return replace(job, steps=steps, matched=redact(job.matched), subject=redact(job.subject), digest=digest, ticket="")


def _private_question(question: Question) -> Question:
    held, options = question.claim, tuple(map(redact, question.options))
    claim = held and replace(held, answer=held.answer and redact(held.answer))
    return replace(question, text=redact(question.text), subject=redact(question.subject), options=options, claim=claim)


def _private_hook_call(hook_call: HookCall) -> HookCall:
    subject = redact(hook_call.call.subject)
    if subject == hook_call.call.subject:
        return hook_call
    return replace(hook_call, call=replace(hook_call.call, subject=subject, is_whole=False), is_doubtful=True)


@cache
def _adapter() -> TypeAdapter[SavedPane]:
    return TypeAdapter(SavedPane)


def _screen_digest(pane: Pane) -> int:
    return checksum("\n".join(pane.reading.transcript))


def _restore(ctx: Context, pane: Pane, saved: SavedPane, *, is_outdated: bool) -> None:
    """Take up the saved state at the first capture."""
    if saved.screen == _screen_digest(pane):
        resume_activity(pane, saved.activity, saved.active_at)
    pane.echoes.extend(Echo(*each) for each in saved.echoes)
    for key in saved.declined:
        take_verdict(ctx, pane, key, LlmVerdict(match=False))
    for job in list(pane.memory.jobs):
        if job.phase != "ended" and job.task and is_outdated:
            jobs.end(ctx, pane, job, UNSAVED)
        if job.phase != "ended" and (job.underway or job.phase == "typing"):
            _settle(ctx, pane, job, is_recent=ctx.now.steady < saved.saved_at + _GOES_ON_WITHIN)
        if job.phase != "ended" and job.by != "rule":  # they know that the daemon had gone
            jobs.end(ctx, pane, job, "a restart interrupted the person's answer", reopen=True)
    queue.follow_job(ctx, pane)


def _settle(ctx: Context, pane: Pane, job: Job, *, is_recent: bool) -> None:
    """Decide about a step that was under way. tmux itself tells whether its last send took place."""
    step = job.steps[0]
    if not step.types:
        ctx.log(pane, logged.Warning(f"a restart came during {step}; it is not repeated", rule=job.rule))
        jobs.finish_step(ctx, pane, job)
        return
    has_left = bool(job.underway) and job.underway == pane.facts.last_send
    had_begun = job.underway and job.has_typed and pane.view.interface and job.phase != "asking"
    if not has_left and not had_begun:
        jobs.move(ctx, pane, job, "ready")
        return
    box = pane.reading.input_box
    has_draft = box is not None and box.content == "draft" and pane.reading.dialog is None
    is_deciding = job.is_deciding
    if is_deciding is None:  # a dialog about something else is the next one
        is_deciding = not (has_draft or (pane.reading.dialog and redact(pane.subject) == job.subject))
    mark_typed(ctx, pane, job, has_decided=job.has_decided or (has_left and is_deciding))
    if job.task and pane.view.interface:
        go_on_typing(ctx, pane, job, pane.view.interface, may_press=is_recent)
    elif job.has_decided and not (has_draft and isinstance(step, TextStep)):
        ctx.log(pane, logged.Warning(f"a restart came during {step}; it is not repeated", rule=job.rule))
        jobs.record_send(ctx, pane, job, None, ok=True)
        jobs.finish_step(ctx, pane, job)
    else:
        ctx.notify(pane, job.rule, f"a restart interrupted {step}; it is not repeated")
        jobs.end(ctx, pane, job, "a restart interrupted it")

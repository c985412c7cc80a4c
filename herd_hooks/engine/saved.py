"""The saved form of a pane's memory, and what becomes of it after a restart."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

import orjson
from pydantic import TypeAdapter

from herd_hooks.engine.act.jobs import cancel, finish_step
from herd_hooks.engine.act.sending import mark_typed
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job, Memory, SharedMemory
from herd_hooks.guard.secrets import redact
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


def encode(ctx: Context, pane: Pane) -> bytes:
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
    private = replace(memory, incidents=incidents, jobs=list(map(_private, memory.jobs)), last_action=last_action)
    echoes = [(redact(text), at) for text, at in pane.echoes]
    declined = [key for key, verdict in pane.verdicts.items() if isinstance(verdict, LlmVerdict) and not verdict.match]
    stillness = (_screen_digest(pane), pane.activity, pane.active_at)
    return orjson.dumps(SavedPane(1, private, ctx.shared, ctx.now.steady, *stillness, echoes, declined))


def _private(job: Job) -> Job:
    steps = tuple(replace(step, args=tuple(map(redact, step.args))) for step in job.steps)
    # Steps that held a secret cannot be restored; an unknown digest makes the rule start over instead.
    return replace(job, steps=steps, matched=redact(job.matched), digest=job.digest if steps == job.steps else "")


@cache
def _adapter() -> TypeAdapter[SavedPane]:
    return TypeAdapter(SavedPane)


def decode(content: bytes) -> SavedPane:
    """Raises ValueError for a torn file or a version that is not known."""
    return _adapter().validate_json(content)


def _screen_digest(pane: Pane) -> int:
    return zlib.crc32("\n".join(pane.reading.transcript).encode(errors="replace"))


def restore(ctx: Context, pane: Pane, saved: SavedPane) -> None:
    """Called with the first look. tmux itself tells whether a send that was under way took place."""
    if saved.screen == _screen_digest(pane):
        pane.activity, pane.active_at = saved.activity, saved.active_at
    pane.echoes.extend(saved.echoes)
    pane.verdicts |= dict.fromkeys(saved.declined, LlmVerdict(match=False))
    for job in list(pane.memory.jobs):
        if not job.underway or job not in pane.memory.jobs:
            continue
        step = job.steps[0]
        is_unsent = step.types and job.underway != pane.facts.last_send
        if is_unsent and not (job.has_typed and pane.interface):  # an agent's step takes several sends
            job.underway = ""
            continue
        if step.types:
            mark_typed(ctx, pane, job)
        box = pane.reading.input_box
        if step.types and (pane.reading.dialog or (box and box.content == "draft")):
            ctx.notify(pane, job.rule, f"a restart interrupted {step}; it is not repeated")
            cancel(ctx, pane, job, "a restart interrupted it")
        else:
            ctx.log("warning", pane, job.rule, f"a restart came during {step}; it is not repeated")
            finish_step(ctx, pane, job)

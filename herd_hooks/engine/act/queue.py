"""The person's messages for an agent. One goes per turn, as a job like any other; each is sent once or given back."""

from herd_hooks.engine.act import jobs
from herd_hooks.engine.config import OFF
from herd_hooks.engine.facts import process_of
from herd_hooks.engine.observe import turns
from herd_hooks.engine.observe.notifying import give_message_back
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job, Message, Turn
from herd_hooks.log import events as logged
from herd_hooks.rules.steps import TextStep

MAX_QUEUED = 100
_WAITS_FOR = {
    "asking": "the agent has asked a question; answer it, or run `herd-hooks rearm`",
    "interrupted": "the last turn was interrupted or refused; tell the agent what to do, or run `herd-hooks rearm`",
    "background": "the agent waits for background work",
}
_CANCELLED = "it was cancelled; run `herd-hooks rearm`"
_DROPPED = "the message before it was not sent; send that at the pane, or run `herd-hooks rearm`"


def refusal(pane: Pane) -> str | None:
    """Why the pane takes no message."""
    if pane.view.agent is None or pane.facts.dead:
        return f"{pane.id} holds no agent; start one, or name it in @herd-agent"
    if pane.view.interface is None:
        return f"there is no profile for {pane.view.agent}, so its input box cannot be seen; add one"
    if pane.mode and pane.mode.name == OFF:
        return f"the mode of {pane.id} is off; set another with `herd-hooks mode`"
    if len(pane.memory.queue) >= MAX_QUEUED:
        return f"{pane.id} has {MAX_QUEUED} messages waiting; remove some with `herd-hooks queue --remove`"
    return None


def add(ctx: Context, pane: Pane, message_id: str, text: str) -> None:
    """A new message is the person's word after an interruption, so the queue goes on."""
    if refusal(pane) is None:
        pane.memory.queue.append(Message(message_id, text, pane.memory.program, ctx.now.wall))
        ctx.log(pane, logged.Queued(message=message_id, text=text))
        if pane.memory.turn.ending == "interrupted" or _has_dropped(pane):
            turns.take_up(pane)
        set_cancelled(pane, False)
        ctx.remember(pane, at_once=True)


def follow_launcher(ctx: Context, pane: Pane) -> None:
    """A launcher that becomes its agent by `exec`, as Codex's does, passes on what was queued while it started."""
    before, program = pane.memory.program, pane.facts.program
    if program.identity == before or not program.agent or pane.memory.turn != Turn():  # it has worked or rested
        return
    if process_of(program.identity) == process_of(before):
        for message in (each for each in pane.memory.queue if each.program == before):
            message.program = program.identity
            ctx.remember(pane)


def set_cancelled(pane: Pane, is_cancelled: bool) -> None:
    pane.memory.is_queue_cancelled = is_cancelled and bool(pane.memory.queue)


def waits_for(pane: Pane) -> str | None:
    """What keeps the first message back, beyond the agent's own work."""
    turn = pane.memory.turn
    if pane.memory.is_queue_cancelled:
        return _CANCELLED
    if pane.mode and pane.mode.name == OFF:
        return "the pane's mode is off"
    if _has_dropped(pane) and not turn.is_taken_up:
        return _DROPPED
    return None if turn.is_taken_up or turn.began is not None else _WAITS_FOR.get(turn.ending or "")


def _has_dropped(pane: Pane) -> bool:
    """The next message would be out of order, and a stalled agent may yet show the text that failed."""
    idle = pane.memory.incidents.get("turn")
    return idle is not None and idle.serial == pane.memory.dropped_during


def send_next(ctx: Context, pane: Pane) -> None:
    memory, idle = pane.memory, pane.memory.incidents.get("turn")
    if memory.queue and (memory.queue[0].program != memory.program or pane.view.interface is None):
        give_back(ctx, pane, "its agent has gone", keep=memory.program if pane.view.interface else "")
    if not memory.queue or idle is None or pane.reading.state != "idle" or any(job.types for job in memory.jobs):
        return
    if (reason := waits_for(pane)) is None:
        steps, message = (TextStep(memory.queue[0].text),), memory.queue[0].id
        origin = (memory.program, ctx.now.steady, idle.serial, steps[0].text)
        jobs.start(ctx, pane, Job(memory.next_serial(), "", "", "state", steps, *origin, message=message))
    elif (memory.turn.ending == "interrupted" or reason == _DROPPED) and idle.is_first_notice():
        ctx.notify(pane, None, f"{len(memory.queue)} queued for {pane.view.agent}, but {reason}", about="stop")
        ctx.remember(pane)


def remove(ctx: Context, pane: Pane, message_id: str) -> Message | None:
    message = next((each for each in pane.memory.queue if each.id == message_id), None)
    if message:
        pane.memory.queue.remove(message)
        ctx.remember(pane, at_once=True)
    return message


def give_back(ctx: Context, pane: Pane, reason: str, *, keep: str = "") -> None:
    """Drop all messages but those for the process `keep`."""
    for message in [each for each in pane.memory.queue if each.program != keep]:
        remove(ctx, pane, message.id)
        give_message_back(ctx, pane, message.id, message.text, reason)

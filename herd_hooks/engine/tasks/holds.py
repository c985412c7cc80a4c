"""What keeps a pane from taking a task, and what holds its first task back."""

from herd_hooks.engine.act.clearance import find_keyboard_blocker
from herd_hooks.engine.hold import Hold
from herd_hooks.engine.observe import stops, turns
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane

DROPPED = Hold("the task before it was given back; send that at the pane", ", or run {}", "rearm")
RESUMING = Hold("the agent is being resumed")
_CANCELLED = Hold("it was cancelled", "; run {}", "rearm")
BACKGROUND = Hold("the agent waits for background work")
_BY_ENDING = {
    "asking": Hold("the agent has asked a question; answer it", ", or run {}", "rearm"),
    "interrupted": Hold("the last turn was interrupted or refused; tell the agent what to do", ", or run {}", "rearm"),
    "background": BACKGROUND,
}


def refusal(pane: Pane) -> str | None:
    """Why the pane takes no task."""
    if pane.work.conversation is None or pane.view.agent is None or pane.is_closed:
        return f"{pane.id} holds no agent; start one, or name it in @herd-agent"
    if pane.view.interface is None:
        return f"there is no profile for {pane.view.agent}, so its input box cannot be seen; add one"
    if pane.is_off:
        return f"the mode of {pane.id} is off; set another with `herd-hooks mode`"
    return None


def held_because(pane: Pane) -> Hold | None:
    """What keeps the next message back, beyond the agent's own work. It keeps the pool's tasks away too."""
    if reason := keeps_open(pane):
        return reason
    return DROPPED if _has_dropped(pane) and not pane.memory.turn.is_taken_up else None


def keeps_open(pane: Pane) -> Hold | None:
    """What also keeps the task that the agent has from being checked or called done."""
    turn = pane.memory.turn
    if reason := stops.holding(pane):
        return reason
    if pane.memory.is_queue_cancelled:
        return _CANCELLED
    if pane.is_off:
        return Hold("the pane's mode is off")
    if pane.work.conversation and pane.work.conversation.is_resuming:
        return RESUMING
    return None if turn.is_taken_up or turn.began is not None else _BY_ENDING.get(turn.ending or "")


def keyboard_blocker(pane: Pane) -> str | None:
    """What would keep a task from being typed just now."""
    if blocker := find_keyboard_blocker(pane, is_persons=False):
        return blocker.reason
    box = pane.reading.input_box
    return "there is a draft in the input box" if box and box.content == "draft" else None


def is_held(pane: Pane) -> bool:
    return bool(pane.work.tasks and held_because(pane))


def cancel(pane: Pane) -> None:
    pane.memory.is_queue_cancelled = bool(pane.work.tasks)


def rearm(ctx: Context, pane: Pane) -> None:
    pane.memory.is_queue_cancelled = False
    if pane.work.tasks or ctx.pool:
        turns.take_up(pane)


def note_new_task(pane: Pane) -> None:
    """Let the queue go on, since a new task is the person's word after an interruption."""
    pane.memory.is_queue_cancelled = False
    if pane.memory.turn.ending == "interrupted" or _has_dropped(pane):
        turns.take_up(pane)


def note_dropped(pane: Pane) -> None:
    """Hold the rest for this idle period: they would be out of order, and a stalled agent may yet show the text."""
    idle = pane.memory.incidents.get("turn")
    pane.memory.dropped_during = idle.serial if idle else None


def _has_dropped(pane: Pane) -> bool:
    idle = pane.memory.incidents.get("turn")
    return idle is not None and idle.serial == pane.memory.dropped_during

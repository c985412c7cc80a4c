"""What keeps a pane from taking a task, and what holds its first task back."""

from herd_hooks.engine.config import OFF
from herd_hooks.engine.observe import turns
from herd_hooks.engine.state.pane import Pane

MAX_QUEUED = 100
DROPPED = "the task before it was given back; send that at the pane, or run `herd-hooks rearm`"
_CANCELLED = "it was cancelled; run `herd-hooks rearm`"
_BY_ENDING = {
    "asking": "the agent has asked a question; answer it, or run `herd-hooks rearm`",
    "interrupted": "the last turn was interrupted or refused; tell the agent what to do, or run `herd-hooks rearm`",
    "background": "the agent waits for background work",
}


def refusal(pane: Pane) -> str | None:
    """Why the pane takes no task."""
    if pane.work.conversation is None or pane.view.agent is None or pane.is_closed:
        return f"{pane.id} holds no agent; start one, or name it in @herd-agent"
    if pane.view.interface is None:
        return f"there is no profile for {pane.view.agent}, so its input box cannot be seen; add one"
    if pane.mode and pane.mode.name == OFF:
        return f"the mode of {pane.id} is off; set another with `herd-hooks mode`"
    if len(pane.work.tasks) >= MAX_QUEUED:
        return f"{pane.id} has {MAX_QUEUED} tasks waiting; remove some with `herd-hooks queue --remove`"
    return None


def held_because(pane: Pane) -> str | None:
    """What keeps the first task back, beyond the agent's own work."""
    turn = pane.memory.turn
    if pane.memory.is_queue_cancelled:
        return _CANCELLED
    if pane.mode and pane.mode.name == OFF:
        return "the pane's mode is off"
    if _has_dropped(pane) and not turn.is_taken_up:
        return DROPPED
    return None if turn.is_taken_up or turn.began is not None else _BY_ENDING.get(turn.ending or "")


def is_held(pane: Pane) -> bool:
    return bool(pane.work.tasks and held_because(pane))


def cancel(pane: Pane) -> None:
    pane.memory.is_queue_cancelled = bool(pane.work.tasks)


def rearm(pane: Pane) -> None:
    pane.memory.is_queue_cancelled = False
    if pane.work.tasks:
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

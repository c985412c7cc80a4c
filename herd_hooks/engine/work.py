"""Conversations and their tasks. Each is a row of the store, and outlives its pane; all times are on the wall clock."""

from dataclasses import dataclass
from typing import Literal

TaskState = Literal["waiting", "in_flight", "sent", "dropped", "removed"]
OPEN_STATES: tuple[TaskState, ...] = ("waiting", "in_flight")


@dataclass(frozen=True, slots=True)
class Conversation:
    """An agent and its own session, which is in a pane for a while."""

    id: str  # our own, as the agent's may be learnt late or never
    agent: str
    folder: str
    pane: str
    program: str  # the identity of the agent's process there
    began_at: float
    session: str | None = None  # the agent's own id, if it is known for certain
    ended_at: float | None = None
    ended_because: str = ""


@dataclass(frozen=True, slots=True)
class Task:
    """What `send` has queued. Its text is kept as it was written, since it must be typed so."""

    id: str
    text: str
    conversation: str | None  # None for one that no conversation is known for
    pane: str  # where it last waited
    position: int  # of a conversation's tasks, the lowest goes first
    queued_at: float
    state: TaskState = "waiting"
    typed_at: float | None = None  # when its first keys were about to leave
    ended_at: float | None = None
    reason: str = ""  # why it was dropped
    may_have_arrived: bool = False  # it was dropped, yet the agent may have it

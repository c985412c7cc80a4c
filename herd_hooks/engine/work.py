"""Conversations and their tasks. Each is a row of the store, and outlives its pane; all times are on the wall clock."""

from dataclasses import dataclass, field
from typing import Literal

from herd_hooks.engine.launch import Launch, Seat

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
    transcript: str | None = None  # its path, once that file has been seen
    launch: Launch = field(default_factory=Launch)  # empty if the agent is not a process of this machine
    seat: Seat = field(default_factory=Seat)
    is_in_turn: bool = False
    is_lost: bool = False  # it has ended against the person's will, and keeps its tasks
    is_resuming: bool = False  # it was lost, and has not gone on yet
    deaths: int = 0  # since its last whole turn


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

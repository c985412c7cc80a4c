"""Conversations and their tasks. Each is a row of the store, and outlives its pane; all times are on the wall clock."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from herd_hooks.engine.launch import Launch, Process, Seat
from herd_hooks.guard.secrets import redact

# A task is `stopped` while it has failed and still holds its pane's queue.
TaskState = Literal[
    "waiting", "in_flight", "running", "checking", "stopped", "passed", "done", "failed", "dropped", "removed"
]
OPEN_STATES: tuple[TaskState, ...] = ("waiting", "in_flight", "running", "checking", "stopped")
DEFAULT_TRIES, MOST_TRIES = 3, 100
FAILED_TASK, DEAD_AGENT = "task", "died"  # the causes of their stops
SERVER_ENDED = "its tmux server has ended"
FORGOTTEN = "you chose to forget the lost agent"
UNSAVED = "the state could not be saved before a restart"

_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")
_LONGEST_TITLE = 60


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
    # While it is lost:
    starter: Process | None = None  # the last that was to become its agent. Only this tells one without a history.
    trouble: str = ""  # why it is not back

    @property
    def can_resume(self) -> bool:
        return bool(self.session and self.launch.program) and not self.seat.is_off


@dataclass(frozen=True, slots=True)
class Task:
    """What `send` has queued. Its text is kept as it was written, since it must be typed so."""

    id: str
    text: str
    conversation: str | None  # None in the pool, and for one that no conversation is known for
    pane: str  # where it last waited; empty in the pool
    position: int  # of a queue's or a pool's tasks, the lowest goes first
    queued_at: float
    state: TaskState = "waiting"
    ended_at: float | None = None
    reason: str = ""  # why it was dropped or has failed
    may_have_arrived: bool = False  # it was dropped, yet the agent may have it
    project: str | None = None  # the folder whose pool it was sent to
    checkout: str = ""  # the working tree of its agent, or else its folder
    check: str | None = None
    has_projects_check: bool = True  # it takes its check from the project of the agent that gets it
    max_tries: int = DEFAULT_TRIES
    tries: int = 0  # checks that have ended or, without a check, turns that were judged
    is_fresh: bool = False
    step: Literal["begin", "text", "feedback"] = "begin"  # what is typed next; a fresh one begins with a command
    began_at: float | None = None  # when the first keys of its text were about to leave
    output: str = ""  # the end of what its last failed check printed
    last_words: str = ""  # the agent's

    @property
    def is_queued(self) -> bool:
        """Whether it waits, and no agent has seen it."""
        return self.state == "waiting" and self.began_at is None

    @property
    def is_with_agent(self) -> bool:
        return self.state in ("running", "checking", "stopped") or self.step == "feedback"

    @property
    def is_command(self) -> bool:
        """Whether it is one of the agent's own commands, such as /compact."""
        return _COMMAND.match(self.text) is not None

    @property
    def rank(self) -> tuple[bool, int]:
        """The key of a queue's order. Nothing overtakes a task that has begun."""
        return self.is_queued and self.step == "begin", self.position

    @property
    def outcome(self) -> str:
        """The state in the report's words."""
        if self.state == "stopped":
            return "failed"
        return "running" if self.state in OPEN_STATES and not self.is_queued else self.state

    @property
    def title(self) -> str:
        line = redact(self.text).strip().partition("\n")[0]
        return line if len(line) <= _LONGEST_TITLE else f"{line[: _LONGEST_TITLE - 1]}…"

    def anew(self, now: float) -> "Task":
        """The task with all its tries again. Its state is left for the caller to change."""
        kept = {name: getattr(self, name) for name in ("check", "has_projects_check", "max_tries", "is_fresh")}
        where = (self.conversation, self.pane, self.position)
        return Task(self.id, self.text, *where, now, self.state, project=self.project, checkout=self.checkout, **kept)

    def in_pool(self) -> "Task":
        check = None if self.has_projects_check else self.check
        return replace(self.anew(self.queued_at), state="waiting", conversation=None, pane="", checkout="", check=check)


@dataclass(slots=True, eq=False)
class Lost:
    """A conversation that is in no pane, with its open tasks. Written by `tasks/losses.py`."""

    conversation: Conversation
    tasks: list[Task]
    decided_at: float  # on the steady clock: until then it may turn out to have been quit
    is_wanted: bool = False  # the person has asked for it
    is_starting: bool = False
    back_in: str | None = None  # a pane


def given_back(task: Task, reason: str, now: float, *, may_have_arrived: bool = False) -> Task:
    """What becomes of an open task whose agent has gone. A pool gets back only what no agent can have seen."""
    if task.state == "stopped":
        return replace(task, state="failed")
    if task.project and task.is_queued and not may_have_arrived:
        return task.in_pool()
    may_have_arrived = may_have_arrived or task.is_with_agent
    return replace(task, state="dropped", ended_at=now, reason=reason, may_have_arrived=may_have_arrived)

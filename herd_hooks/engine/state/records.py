"""What a pane must remember across a restart. These dataclasses are also the saved format."""

from dataclasses import dataclass, field
from typing import Literal

from herd_hooks.rules.model import Trigger
from herd_hooks.rules.steps import Step
from herd_hooks.rules.values import State

# `unknown` has a slot of its own, so that an unreadable screen does not end the state around it.
Slot = Literal["prompt", "state", "unknown", "stall"]


@dataclass(slots=True)
class Incident:
    """One prompt, one stay in a state or one stall. Each rule acts on it at most once."""

    serial: int
    key: str
    opened: float
    context: str = ""  # a digest of the lines over a dialog
    row: int = 0  # counted from the top of the history
    width: int = 0
    reset_at: float | None = None  # on the wall clock
    fired: dict[str, str] = field(default_factory=dict)  # rule: the text that it matched
    rehearsed: list[str] = field(default_factory=list)  # rules that fired without acting, in `watch` or paused
    stopped_by: str | None = None
    answered: float | None = None
    was_blocked: bool = False
    notes: dict[str, str] = field(default_factory=dict)  # rule: the last reason logged


@dataclass(slots=True)
class Job:
    """One rule's steps, under way."""

    serial: int
    rule: str
    digest: str
    trigger: Trigger
    steps: tuple[Step, ...]  # those that are left
    program: str
    started: float
    incident: int | None = None  # it ends with this incident, until it has typed
    matched: str = ""
    is_retry: bool = False  # it waits out a failure, so the next wait is longer
    has_typed: bool = False
    due: float | None = None
    due_on_wall: float | None = None
    held_since: float | None = None
    held_because: str = ""
    underway: str = ""  # the token of a step whose effect may already have happened
    attempts: int = 0

    @property
    def types(self) -> bool:
        return any(step.types for step in self.steps)


@dataclass(slots=True)
class Usage:
    """One rule's firings in one pane."""

    recent: list[float] = field(default_factory=list)
    total: int = 0


@dataclass(slots=True)
class LastAction:
    time: float  # on the wall clock
    rule: str
    action: str
    ok: bool


@dataclass(slots=True)
class Memory:
    program: str = ""
    serial: int = 0
    incidents: dict[Slot, Incident] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    usage: dict[str, Usage] = field(default_factory=dict)
    cooling_since: dict[str, float] = field(default_factory=dict)  # by rule or group
    nudges: int = 0
    last_nudge: float | None = None
    expects_reply: bool = False  # the next work is the answer to what we typed
    failures: int = 0
    declared: State | None = None
    declared_at: float = 0
    last_action: LastAction | None = None

    def next_serial(self) -> int:
        self.serial += 1
        return self.serial

    def incident(self, serial: int | None) -> Incident | None:
        return next((incident for incident in self.incidents.values() if incident.serial == serial), None)


@dataclass(slots=True)
class SharedMemory:
    """The limits that hold over all panes."""

    typed: dict[str, list[float]] = field(default_factory=dict)  # times by rule file; "" is every file
    llm_calls: list[float] = field(default_factory=list)
    last_resume: float | None = None

"""What a pane must remember across a restart. These dataclasses are also the saved format."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import PlainValidator

from herd_hooks.engine.events import Answerer, Call
from herd_hooks.engine.stop import Stop
from herd_hooks.rules.model import Trigger
from herd_hooks.rules.steps import Step, build_step
from herd_hooks.rules.values import State
from herd_hooks.screen.model import TurnEnding

# `unknown` has a slot of its own, so that an unreadable screen does not end the state around it.
Slot = Literal["prompt", "state", "unknown", "stall", "turn", "exit"]
Phase = Literal["ready", "waiting", "held", "typing", "running", "asking", "ended"]
PERSON = "the person"  # stands where a rule's id would


def _read_step(saved: Any) -> Step:
    match saved:
        case {"kind": str(kind), "args": list(args)} if all(isinstance(each, str) for each in args):
            return build_step(kind, args)
    raise ValueError("not a step")


@dataclass(slots=True)
class Incident:
    """One prompt, one stay in a state or one stall. Each rule acts on it at most once."""

    serial: int
    key: str
    opened: float
    context: str = ""  # a digest of the lines over it
    row: int = 0  # counted from the top of the history
    history: int = 0
    width: int = 0
    reset_at: float | None = None  # on the wall clock
    fired: dict[str, str] = field(default_factory=dict)  # rule: the text that it matched
    rehearsed: list[str] = field(default_factory=list)  # rules that fired without acting, in `watch` or paused
    stopped_by: str | None = None
    answered: float | None = None
    was_blocked: bool = False
    notes: dict[str, str] = field(default_factory=dict)  # rule: the last reason logged

    def stop(self, rule: str) -> None:
        self.stopped_by = self.stopped_by or rule

    def reopen(self, rule: str) -> None:
        self.fired.pop(rule, None)
        self.stopped_by = None if self.stopped_by == rule else self.stopped_by

    def is_first_notice(self) -> bool:
        """True once. It is saved, so that a restart does not notify the person again."""
        is_first, self.fired[""] = "" not in self.fired, ""
        return is_first


@dataclass(slots=True)
class Claim:
    """One job's sole right to answer a question."""

    job: int
    by: Answerer
    rule: str
    answer: str | None = None  # once the deciding key has left
    approves: bool | None = None


@dataclass(slots=True)
class Question:
    """One occurrence of something that waits for an answer."""

    id: str
    kind: str  # a dialog's, `prompt`, `ask`, `closing` or `stopped`
    since: float  # on the wall clock
    text: str
    subject: str = ""
    truncated: bool = False
    options: tuple[str, ...] = ()
    takes_text: bool = False
    incident: int | None = None  # the prompt that it ends with
    wording: str = ""  # a digest of its dialog; with other words it is another question
    asker: int | None = None  # the job whose `ask` it is
    claim: Claim | None = None
    reminders: int = 0
    reminded_at: float | None = None
    stop: Stop | None = None
    program: str = ""  # that a stop ends with


@dataclass(slots=True)
class Job:
    """The steps of one rule's firing or of one person's answer, under way."""

    serial: int
    rule: str  # empty for a person's answer
    digest: str
    trigger: Trigger
    steps: tuple[Annotated[Step, PlainValidator(_read_step)], ...]  # those that are left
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
    phase: Phase = "ready"
    subject: str = ""  # of the dialog that it answers
    by: Answerer = "rule"  # whose words it types next
    ticket: str = ""  # of the `Answer` that waits for it
    task: str = ""  # the id of the task that it types
    is_interrupt: bool = False  # it ends a turn that is far over a budget
    is_deciding: bool | None = None  # whether the send under way settles its step; None if only the screen can tell
    has_decided: bool = False  # such a send has left
    has_answered: bool = False  # a person's no has arrived, and only its reason is left
    ended_because: str = ""  # empty if all its steps were done
    deadline: float | None = None  # for a person's answer, which must not be typed long after it was given

    @property
    def types(self) -> bool:
        return any(step.types for step in self.steps)

    @property
    def author(self) -> str:
        """The rule's id or, without one, whatever else has started the job."""
        if self.rule:
            return self.rule
        if self.task:
            return f"task {self.task}"
        if self.is_interrupt:
            return "the budget"
        return PERSON if self.trigger == "prompt" else "restore"


@dataclass(slots=True)
class Firings:
    """One rule's firings in one pane."""

    recent: list[float] = field(default_factory=list)
    total: int = 0
    in_task: int = 0  # since the pane's last task began, or the person typed there


@dataclass(slots=True)
class LastAction:
    time: float  # on the wall clock
    rule: str
    action: str
    ok: bool


@dataclass(slots=True)
class HeldLimit:
    """A usage limit that has not ended, whatever the screen shows now. Written by `observe/limits.py`."""

    program: str
    is_automatic: bool  # the agent will continue by itself
    reset_at: float | None  # on the wall clock
    read_from: str  # a digest of the banner that named that time
    banner: str  # and of the one on the screen, if any
    marks: tuple[str, ...]  # of the messages that came before it
    was_menu: bool = False
    has_gap: bool = False  # work may have gone by unseen


@dataclass(slots=True)
class History:
    """What a resumed agent shows of its last run. Written by `observe/history.py`."""

    program: str
    is_over: bool  # whatever it shows now is new
    drawn_at: float | None = None  # on the wall clock
    digest: int = 0  # of its end


@dataclass(slots=True)
class Turn:
    """An agent's latest turn. Written by `observe/turns.py`."""

    began: float | None = None  # None once it has ended for good
    agent: str = ""
    is_ours: bool = False  # a message of ours began it
    has_worked: bool = False
    is_at_approval: bool = False  # the last thing seen of it was a request for permission
    approves: bool | None = None  # what we answered to the last of those
    report: tuple[str, bool] | None = None  # from a hook: the last message, and whether work goes on in the background
    idle_since: float | None = None
    ending: TurnEnding | None = None  # while the agent is idle
    words: str = ""  # that show the ending
    is_unread: bool = False
    is_taken_up: bool = False  # the person has let the queue go on


@dataclass(slots=True)
class Cooldown:
    """The start of a cooldown, which its job takes back if it is cancelled before it has typed."""

    job: int
    since: float


@dataclass(slots=True)
class Repeats:
    command: str  # a digest, as is the next
    count: int
    last_edit: str


@dataclass(slots=True)
class Cancelled:
    rule: str
    incident: int
    started: float
    job: int


@dataclass(slots=True, eq=False)
class HookCall:
    """A call that the agent's hook has reported. Written by `observe/hook_reports.py`."""

    call: Call
    program: str
    awaited_until: float  # 0 once its dialog is overdue
    is_doubtful: bool = False  # it cannot stand for the part of a dialog that does not show
    incident: int | None = None  # the dialog that it belongs to
    approved: float | None = None  # through the hook
    lingers: bool = False  # its dialog shows, although it is approved


@dataclass(slots=True)
class Memory:
    program: str = ""
    serial: int = 0
    incidents: dict[Slot, Incident] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    firings: dict[str, Firings] = field(default_factory=dict)  # by rule
    cooldowns: dict[str, list[Cooldown]] = field(default_factory=dict)  # by rule or group, oldest first
    nudges: int = 0
    last_nudge: float | None = None
    expects_reply: bool = False  # the next work is the answer to what we typed
    failures: int = 0
    declared: State | None = None
    declared_at: float = 0
    last_action: LastAction | None = None
    questions: list[Question] = field(default_factory=list)
    hook_calls: list[HookCall] = field(default_factory=list)
    setbacks: dict[str, tuple[str, str]] = field(default_factory=dict)  # rule: how and why its last job fell short
    limit: HeldLimit | None = None
    history: History | None = None
    turn: Turn = field(default_factory=Turn)
    is_queue_cancelled: bool = False
    dropped_during: int | None = None  # the idle period in which a task was last given back
    cancelled: list[Cancelled] = field(default_factory=list)  # what `rearm` would bring back
    was_interrupted_for_budget: bool = False
    repeats: Repeats | None = None
    stop_notified_until: dict[str, float] = field(default_factory=dict)  # by rule
    unreadable: str = ""  # the last program whose screen the person was told cannot be read

    @property
    def will_type(self) -> bool:
        return any(job.types for job in self.jobs)

    def next_serial(self) -> int:
        self.serial += 1
        return self.serial

    def incident(self, serial: int | None) -> Incident | None:
        return next((incident for incident in self.incidents.values() if incident.serial == serial), None)

    def job(self, serial: int | None) -> Job | None:
        return next((job for job in self.jobs if job.serial == serial), None)


@dataclass(slots=True)
class SharedMemory:
    """The limits that hold over all panes."""

    typed: dict[str, list[float]] = field(default_factory=dict)  # times by rule file; "" is every file
    llm_calls: list[float] = field(default_factory=list)
    last_resume: float | None = None

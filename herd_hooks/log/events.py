"""Every kind of event that the log holds, as a frozen class. A fact is a field; `reason` is only for people to read.

To add a kind, add a class with a `name`. Its fields become the keys of its JSON, where one that has a default is left
out while it is None. Stored events outlive the code, so a field that is added to a kind needs a default.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar, dataclass_transform

# All that `keep_history` alone bounds is `trail`. What a rule can bring about with each line of output has a size cap.
Shelf = Literal["trail", "steps", "chatter"]
DaemonChange = Literal[
    "started", "restarted", "stopped", "upgraded", "lost-its-folder", "lost-its-supervisor", "tmux-has-ended"
]
RestoreStep = Literal["lost", "starting", "back", "failed", "forgotten"]

KINDS: dict[str, type["Event"]] = {}
_Kind = TypeVar("_Kind", bound=type["Event"])


@dataclass(frozen=True)
class Event:
    name: ClassVar[str]
    whole: ClassVar[tuple[str, ...]] = ()  # the fields that are on record, and so are not cut like other texts

    reason: str | None = None
    _: KW_ONLY
    rule: str | None = None

    @property
    def shelf(self) -> Shelf:
        return "trail"


@dataclass_transform(frozen_default=True, kw_only_default=True)
def _kind(kind: _Kind) -> _Kind:
    KINDS[kind.name] = dataclass(frozen=True, kw_only=True)(kind)
    return kind


@dataclass(frozen=True, slots=True)
class Place:
    """The pane that an event is about, as it was then. Without `is_described`, no more than its window is known."""

    pane: str
    session: str | None = None
    window: str | None = None
    index: str | None = None
    agent: str | None = None
    folder: str | None = None
    branch: str | None = None
    is_described: bool = False


class Record(NamedTuple):
    """An event with its time and place."""

    time: float  # on the wall clock
    event: Event
    place: Place | None = None
    steady: float | None = None  # on a clock that is never set, which tells when the wall clock was
    server: str | None = None


class _Chatter(Event):
    @property
    def shelf(self) -> Shelf:
        return "chatter"


class _Step(Event):
    @property
    def shelf(self) -> Shelf:
        return "steps"


# What rules do. `job` tells one firing from the next in its pane, and `trigger` is the rule's `on`.


@_kind
class Start(_Chatter):
    name = "start"


@_kind
class Match(_Chatter):
    name = "match"
    matched: str


@_kind
class Skip(_Chatter):
    name = "skip"
    matched: str | None = None
    ok: bool | None = None  # false if something was held back


@_kind
class Dispatch(_Chatter):
    name = "dispatch"
    matched: str | None = None


@_kind
class Note(_Chatter):
    """A `log` step."""

    name = "log"
    text: str


@_kind
class Wait(_Step):
    name = "wait"
    job: int | None = None
    trigger: str | None = None


@_kind
class Blocked(Event):
    name, whole = "blocked", ("subject",)
    subject: str | None
    matched: str | None = None
    ok: bool | None = None
    job: int | None = None
    trigger: str | None = None


@_kind
class Cancelled(Event):
    """A job has ended with steps undone or, with `message`, a task was removed from the queue."""

    name = "cancelled"
    subject: str | None
    matched: str | None = None
    ok: bool = False
    job: int | None = None
    message: str | None = None

    @property
    def shelf(self) -> Shelf:
        return "trail" if self.message or self.subject else "steps"


@_kind
class Sent(Event):
    """A step has typed."""

    name, whole = "sent", ("sent", "subject", "text")
    sent: str
    ok: bool
    subject: str | None
    matched: str | None = None
    job: int | None = None
    trigger: str | None = None
    question: str | None = None  # that it answers
    approves: bool | None = None  # true for a plain yes that answers no question
    message: str | None = None  # the id of the task that it is
    text: str | None = None  # of that task


@_kind
class Action(_Step):
    """A step has run that types nothing."""

    name = "action"
    sent: str
    ok: bool
    subject: str | None
    matched: str | None = None
    data: Any = None


@_kind
class Notify(Event):
    name = "notify"
    text: str
    about: str | None = None  # turn, question, reminder, death, stop or dropped
    question: str | None = None
    message: str | None = None
    subject: str | None = None  # with `prompt`, of a dialog that has no `asked`, in a log of the first release
    prompt: str | None = None

    @property
    def shelf(self) -> Shelf:
        return "steps" if self.rule and not (self.about or self.subject) else "trail"


# Questions.


@_kind
class Asked(Event):
    name, whole = "asked", ("subject",)
    question: str
    kind: str
    text: str
    subject: str | None


@_kind
class Answering(Event):
    """The deciding key of an answer is about to leave. It is stored first, so that a crash cannot hide an approval."""

    name, whole = "answering", ("subject", "answer")
    question: str
    kind: str
    text: str
    subject: str | None
    by: str
    answer: str
    approves: bool | None
    job: int


@_kind
class Answered(Event):
    """A question has closed, with an answer or without."""

    name, whole = "answered", ("subject", "answer")
    question: str
    kind: str
    text: str
    subject: str | None
    truncated: bool
    project: str | None
    by: str
    answer: str | None
    approves: bool | None
    waited: float
    job: int | None = None
    is_gone: bool | None = None  # nobody has answered it


# Panes and their agents.


@_kind
class State(Event):
    name = "state"
    state: str
    is_declared: bool | None = None


@_kind
class Turn(Event):
    name = "turn"
    ending: str | None
    seconds: float
    words: str | None = None  # the agent's last


@_kind
class Queued(Event):
    name, whole = "queued", ("text",)
    message: str
    text: str


@_kind
class Check(Event):
    """A task's check has ended."""

    name = "check"
    message: str
    command: str
    ok: bool


@_kind
class TaskEnded(Event):
    name = "task"
    message: str
    outcome: str
    tries: int


@_kind
class Closed(Event):
    name = "closed"
    state: str


@_kind
class Restore(Event):
    """An agent was lost, or something has become of one that was."""

    name = "restore"
    step: RestoreStep
    id: str  # as `restore` lists it
    lost_agent: str
    lost_folder: str


@_kind
class Gap(_Step):
    """Output was drained unmatched."""

    name = "gap"


# The daemon and the log itself.


@_kind
class Error(Event):
    name = "error"
    matched: str | None = None
    ok: bool | None = None

    @property
    def shelf(self) -> Shelf:
        return "steps" if self.rule else "trail"


@_kind
class Warning(Event):
    name = "warning"
    lost: int | None = None  # events that could not be stored


@_kind
class Daemon(Event):
    name = "daemon"
    change: DaemonChange | None = None


@_kind
class Expired(Event):
    """A mode or a pause that was set for a while has ended."""

    name = "expired"
    option: str
    scope: str
    target: str
    value: str | None
    before: str | None
    until: str


@_kind
class Cleared(Event):
    """The person has deleted all that came before."""

    name = "cleared"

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
    """A rule's evaluation began."""

    name = "start"


@_kind
class Match(_Chatter):
    """A rule fired."""

    name = "match"
    matched: str


@_kind
class Skip(_Chatter):
    """A rule did not act, or its action is held back."""

    name = "skip"
    matched: str | None = None
    ok: bool | None = None  # false if something was held back


@_kind
class Dispatch(_Chatter):
    """A step was handed over to be run."""

    name = "dispatch"
    matched: str | None = None


@_kind
class Note(_Chatter):
    """A rule's `log` step ran."""

    name = "log"
    text: str


@_kind
class Wait(_Step):
    """A rule began to wait."""

    name = "wait"
    job: int | None = None
    trigger: str | None = None


@_kind
class Blocked(Event):
    """A safety check refused a rule's action."""

    name, whole = "blocked", ("subject",)
    subject: str | None
    matched: str | None = None
    ok: bool | None = None
    job: int | None = None
    trigger: str | None = None


@_kind
class Cancelled(Event):
    """A pending action no longer applied or, with `message`, a task was removed from the queue."""

    name = "cancelled"
    subject: str | None
    matched: str | None = None
    ok: bool = False
    job: int | None = None
    message: str | None = None
    is_returned: bool | None = None  # that task is back in its pool

    @property
    def shelf(self) -> Shelf:
        return "trail" if self.message or self.subject else "steps"


@_kind
class Sent(Event):
    """A step typed into a pane."""

    name, whole = "sent", ("sent", "subject", "text")
    sent: str
    ok: bool
    subject: str | None
    matched: str | None = None
    job: int | None = None
    trigger: str | None = None
    question: str | None = None  # the id of the one that it answers
    approves: bool | None = None  # true for a plain yes that answers no question
    message: str | None = None  # the id of the task that was sent
    text: str | None = None  # of that task


@_kind
class Action(_Step):
    """A `tmux`, `run` or `signal` step ran."""

    name = "action"
    sent: str
    ok: bool
    subject: str | None
    matched: str | None = None
    data: Any = None


@_kind
class Notify(Event):
    """You were notified."""

    name = "notify"
    text: str
    about: str | None = None  # such as turn, question, reminder, death, stop, dropped, or warning
    question: str | None = None
    message: str | None = None
    subject: str | None = None  # with `prompt`, only in an imported log that has no `asked`
    prompt: str | None = None

    @property
    def shelf(self) -> Shelf:
        return "steps" if self.rule and not (self.about or self.subject) else "trail"


# Questions.


@_kind
class Asked(Event):
    """A question opened."""

    name, whole = "asked", ("subject",)
    question: str
    kind: str
    text: str
    subject: str | None


@_kind
class Answering(Event):
    """The key that decides an answer is about to leave. This is stored first, so a crash hides no approval."""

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
    """A question closed, with an answer or without."""

    name, whole = "answered", ("subject", "answer")
    question: str
    kind: str
    text: str
    subject: str | None
    truncated: bool
    project: str | None
    by: str  # rule, cli, script, dashboard, web, ntfy, telegram or pane
    answer: str | None  # null if it is not known
    approves: bool | None  # true for the plain yes, false for the plain no
    waited: float  # in seconds
    job: int | None = None
    is_gone: bool | None = None  # true if nobody answered it


# Panes and their agents.


@_kind
class State(Event):
    """A pane's state changed."""

    name = "state"
    state: str
    is_declared: bool | None = None  # true if `signal` gave it


@_kind
class Turn(Event):
    """An agent's turn ended."""

    name = "turn"
    ending: str | None
    seconds: float
    words: str | None = None  # the agent's last words


@_kind
class Queued(Event):
    """A task was queued."""

    name, whole = "queued", ("text",)
    message: str
    text: str


@_kind
class Check(Event):
    """A task's check ended."""

    name = "check"
    message: str
    command: str
    ok: bool


@_kind
class TaskEnded(Event):
    """A task ended."""

    name = "task"
    message: str
    outcome: str
    tries: int


@_kind
class Closed(Event):
    """A pane closed that held an agent or had been acted in."""

    name = "closed"
    state: str


@_kind
class Restore(Event):
    """An agent was lost, or something became of a lost one."""

    name = "restore"
    step: RestoreStep  # lost, starting, back, failed or forgotten
    id: str  # as `restore` lists it
    lost_agent: str
    lost_folder: str


@_kind
class Gap(_Step):
    """Output came too fast, and was dropped without being matched."""

    name = "gap"


# The daemon and the log itself.


@_kind
class Error(Event):
    """A file is broken, or a call failed."""

    name = "error"
    matched: str | None = None
    ok: bool | None = None

    @property
    def shelf(self) -> Shelf:
        return "steps" if self.rule else "trail"


@_kind
class Warning(Event):
    """The daemon warns of something."""

    name = "warning"
    lost: int | None = None  # how many events could not be stored


@_kind
class Daemon(Event):
    """The daemon started, stopped or reloaded."""

    name = "daemon"
    change: DaemonChange | None = None  # such as started, restarted, stopped or tmux-has-ended


@_kind
class Expired(Event):
    """A mode or a pause that was set for a while ended."""

    name = "expired"
    option: str
    scope: str
    target: str
    value: str | None
    before: str | None
    until: str


@_kind
class Cleared(Event):
    """`tail --clear` deleted all earlier events."""

    name = "cleared"

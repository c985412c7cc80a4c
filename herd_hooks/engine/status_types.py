"""The one description of a status, of this host or of another.

mypy holds `status.py`, which writes a status, to these types. A link validates what another host sends against the same
types, and that is when their annotations act: a `Line` loses its control characters, and a `Moment` moves to our clock.
A new field needs a default, as `declared` has, since a host on an older release does not send it.
"""

from datetime import datetime, timedelta
from typing import Annotated, Literal, NotRequired

from pydantic import AfterValidator, ConfigDict, Field, ValidationInfo, with_config
from typing_extensions import TypedDict

from herd_hooks.text.printable import printable, shorten

MAX_ITEMS = 2_000  # panes, questions or tasks of one host

# Unknown keys pass, which lets a newer host add some.
from_any_release = with_config(ConfigDict(extra="allow", strict=True, allow_inf_nan=False))


def _on_our_clock(moment: str, info: ValidationInfo) -> str:
    """The context is how many seconds the other host's clock is behind."""
    try:
        moved = datetime.fromisoformat(moment) + timedelta(seconds=info.context or 0)
        return moved.astimezone().isoformat(timespec="seconds")
    except (OverflowError, OSError):
        raise ValueError("the time is out of range") from None


Line = Annotated[str, AfterValidator(lambda text: printable(shorten(text, 5_000)))]
Words = Annotated[str, Field(max_length=100_000)]  # kept as they are, so a view shows them only through `printable`
Moment = Annotated[str, AfterValidator(_on_our_clock)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Tokens = Annotated[int, Field(ge=0, lt=2**63)]
Dollars = Annotated[float, Field(ge=0)]
PaneId = Annotated[str, Field(pattern=r"^%[0-9]{1,9}$")]
QuestionId = Annotated[str, Field(pattern=r"^q[0-9a-f]{8}$")]
TaskId = Annotated[str, Field(pattern=r"^m[0-9a-f]{8}$")]
Verdict = Literal["pending", "fired", "cancelled", "matched", "blocked", "error", "skipped"]


class OnHost(TypedDict):
    host: NotRequired[Line | None]  # set by the daemon that has the link, whatever the host itself sent


class Identity(OnHost):
    """What tells one pane from another."""

    pane: Annotated[str, Field(pattern=r"^(%[0-9]{1,9})?$")]  # empty for a stop that has no pane
    session: Line
    window: Line
    index: Annotated[str, Field(pattern=r"^([0-9]{1,10}\.[0-9]{1,10})?$")]
    command: Line
    agent: Line | None
    folder: Line
    branch: Line | None
    last_message: Line | None


class LastAction(TypedDict):
    time: Moment
    rule: Line
    action: Line
    ok: bool


class PendingAction(TypedDict):
    rule: Line
    action: Line
    due: Moment | None
    held: Line | None


class Usage(TypedDict):
    """`input` leaves out the cache, and `output` includes reasoning."""

    input: Tokens
    output: Tokens
    cache_read: Tokens
    cache_write: Tokens
    cost: Dollars | None  # at list prices; None if any of it is not known


class UsageGaps(TypedDict):
    """What a count of usage leaves out."""

    unpriced: Annotated[list[Line], Field(max_length=200)]  # models
    bad_rows: Tokens
    problem: Line | None


class Quota(TypedDict):
    used: Annotated[float, Field(ge=0, le=100)]
    resets_at: Moment


class BudgetStatus(OnHost):
    project: Line | None  # its key in `projects`
    limit: Dollars
    spent: Dollars


class CurrentTask(TypedDict):
    """The task that an agent has."""

    id: TaskId
    title: Line
    state: Line  # running, checking or failed
    tries: Count
    max_tries: Count


@from_any_release
class PaneStatus(Identity):
    conversation: Annotated[Line | None, Field(default=None)]  # the agent's own id, if it is known for certain
    project: Line | None
    attached: bool
    mode: Line
    paused: bool
    state: Line
    declared: Annotated[bool, Field(default=False)]  # whether `signal` gave the state
    confidence: Count
    reason: Line
    since: Moment | None
    needs_person: bool
    ending: Line | None
    unread: bool
    queued: Count
    task: Annotated[CurrentTask | None, Field(default=None)]
    question: Line | None
    last_action: LastAction | None
    pending: Annotated[list[PendingAction], Field(max_length=200)]
    usage: Annotated[Usage | None, Field(default=None)]  # of its conversation
    usage_gaps: Annotated[UsageGaps | None, Field(default=None)]
    quota: Annotated[Quota | None, Field(default=None)]  # the fullest window of its plan
    unwatched: Annotated[Line | None, Field(default=None)]  # why it has no pipe; the daemon fills this in
    stale: Annotated[bool, Field(default=False)]  # its host cannot be reached


@from_any_release
class QuestionStatus(Identity):
    id: QuestionId
    kind: Line
    cause: Annotated[Line | None, Field(default=None)]  # of a stop
    text: Words
    subject: Words | None
    truncated: bool
    dialog_text: Annotated[Words | None, Field(default=None)]  # a diff or a plan, as far as the screen shows it
    last_words: Annotated[Words | None, Field(default=None)]  # the agent's message before the question
    verdict: Line
    reason: Words
    needs_force: bool
    project: Line | None
    takes_always: bool
    options: Annotated[list[Words], Field(max_length=200)]
    yes: Words | None
    no: Words | None
    takes_text: bool
    text_option: Words | None
    since: Moment
    waited: Annotated[float, Field(ge=0, le=1e9)]
    is_cut: Annotated[bool, Field(default=False)]  # it was too long for its host's link


@from_any_release
class HoldStatus(TypedDict):
    reason: Line  # without the advice to run a command
    command: Line | None  # the one that ends or explains it
    question: QuestionId | None


@from_any_release
class QueuedTask(OnHost):
    id: TaskId
    pane: PaneId | None  # None in a pool, and while its agent is lost
    project: Annotated[Line | None, Field(default=None)]  # whose pool it was sent to
    text: Words
    check: Annotated[Words | None, Field(default=None)]
    since: Moment
    place: Count
    held: Line | None
    hold: Annotated[HoldStatus | None, Field(default=None)]


@from_any_release
class LostAgent(OnHost):
    id: Line
    agent: Line
    conversation: Line
    folder: Line
    session: Line
    window: Line
    index: Line
    command: Line  # for people to read, without its secrets
    left_out: Annotated[list[Line], Field(max_length=MAX_ITEMS)]
    queued: Count
    tasks: Count  # with the one that it had begun
    since: Moment
    reason: Line
    trouble: Line | None  # why it is not back
    pane: PaneId | None  # in which it is back


class TimedChange(OnHost):
    """A mode or a pause that was set for a while."""

    option: Line
    scope: Line
    target: Line | None
    value: Line | None
    before: Line | None
    until: Moment


class Overview(TypedDict):
    """What a status says of a whole server."""

    summary: Line
    modes: Annotated[list[Line], Field(max_length=MAX_ITEMS)]
    timed: Annotated[list[TimedChange], Field(max_length=MAX_ITEMS)]
    problems: Annotated[list[Line], Field(max_length=MAX_ITEMS)]
    usage_problems: NotRequired[Annotated[list[Line], Field(max_length=MAX_ITEMS)]]  # also among the `problems`
    budgets: NotRequired[Annotated[list[BudgetStatus], Field(max_length=MAX_ITEMS)]]
    broken: NotRequired[Annotated[list[Line], Field(max_length=MAX_ITEMS)]]  # the config files that do not load


class ServerStatus(Overview):
    panes: list[PaneStatus]
    questions: list[QuestionStatus]
    queue: list[QueuedTask]


class GuardVerdict(TypedDict):
    verdict: Line
    reason: Words


class DialogStatus(TypedDict):
    kind: Line
    question: Line
    options: list[Line]
    highlight: int | None
    subject: Line | None
    truncated: bool
    guard: GuardVerdict


class LimitStatus(TypedDict):
    kind: Line | None
    cause: Line | None
    reset_at: Moment | None


class ScreenReading(TypedDict):
    prompt: Line | None
    dialog: DialogStatus | None
    input_box: Words | None
    last_message: Line | None
    limit: LimitStatus


class RuleVerdict(TypedDict):
    rule: Line
    on: Line
    source: Line
    builtin: Annotated[bool, Field(default=False)]
    verdict: Verdict
    reason: Line


class OpenQuestion(TypedDict):
    """A pane's oldest question. Its words are redacted, since people paste `why` into bug reports."""

    id: QuestionId
    text: Line
    options: Annotated[list[Line], Field(max_length=200)]
    takes_yes: bool
    takes_text: bool
    needs_force: bool


class NextTask(TypedDict):
    """The first task of a pane's queue or, if that is empty, of its projects' pools."""

    id: TaskId
    title: Line
    is_pooled: bool
    waiting: Count  # with this one
    held: Line


@from_any_release
class Explanation(PaneStatus, ScreenReading):
    """What `why` says."""

    rules: list[RuleVerdict]
    open_question: Annotated[OpenQuestion | None, Field(default=None)]
    next_task: Annotated[NextTask | None, Field(default=None)]

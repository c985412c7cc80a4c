"""What a host may send. Its text is untrusted, so whatever is shown as it stands loses its control characters here.

Unknown keys pass, which lets a newer host add some.
"""

import re
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, NotRequired

import orjson
from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError, ValidationInfo, with_config
from typing_extensions import TypedDict

from herd_hooks.system.remote.channel import MalformedError
from herd_hooks.text.printable import printable, shorten

Message = dict[str, Any]

MAX_ITEMS = 2_000  # panes, questions or messages of one host
_OPEN = with_config(ConfigDict(extra="allow", strict=True, allow_inf_nan=False))
_LINK = re.compile(r"\x1b\]8;[^\x1b\x07]*(?:\x1b\\|\x07)")
_NOT_OF_A_SCREEN = re.compile(r"\x1b(?!\[[0-9;:]{0,80}m)|[\x00-\x08\x0b-\x0d\x10-\x1a\x1c-\x1f\x7f-\x9f]")


def _on_our_clock(moment: str, info: ValidationInfo) -> str:
    try:
        moved = datetime.fromisoformat(moment) + timedelta(seconds=info.context or 0)
        return moved.astimezone().isoformat(timespec="seconds")
    except (OverflowError, OSError):
        raise ValueError("the time is out of range") from None


Line = Annotated[str, AfterValidator(lambda text: printable(shorten(text, 5_000)))]
Words = Annotated[str, Field(max_length=100_000)]  # shown only through `printable`, as ours are
Moment = Annotated[str, AfterValidator(_on_our_clock)]
Count = Annotated[int, Field(ge=0, le=10**9)]
PaneId = Annotated[str, Field(pattern=r"^%[0-9]{1,9}$")]
QuestionId = Annotated[str, Field(pattern=r"^q[0-9a-f]{8}$")]
MessageId = Annotated[str, Field(pattern=r"^m[0-9a-f]{8}$")]
Screen = Annotated[str, AfterValidator(lambda capture: _NOT_OF_A_SCREEN.sub("", _LINK.sub("", capture)))]


@_OPEN
class Identity(TypedDict):
    pane: PaneId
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


class Pending(TypedDict):
    rule: Line
    action: Line
    due: Moment | None
    held: Line | None


@_OPEN
class Pane(Identity):
    mode: Line
    paused: bool
    state: Line
    confidence: Count
    reason: Line
    since: Moment | None
    needs_person: bool
    queued: Count
    question: Line | None
    last_action: LastAction | None
    pending: Annotated[list[Pending], Field(max_length=200)]
    project: NotRequired[Line | None]
    unwatched: NotRequired[Line | None]


@_OPEN
class Question(Identity):
    id: QuestionId
    kind: Line
    text: Words
    subject: Words | None
    truncated: bool
    verdict: Line
    reason: Words
    needs_force: bool
    project: Line | None
    takes_always: bool
    options: Annotated[list[Words], Field(max_length=200)]
    yes: Words | None
    no: Words | None
    takes_text: bool
    text_option: NotRequired[Words | None]
    since: Moment
    waited: Annotated[float, Field(ge=0, le=1e9)]


@_OPEN
class Queued(TypedDict):
    id: MessageId
    pane: PaneId
    text: Words
    since: Moment
    place: Count
    held: Line | None


class Timed(TypedDict):
    option: Line
    scope: Line
    target: Line | None
    value: Line | None
    before: Line | None
    until: Moment


class About(TypedDict):
    summary: Line
    modes: Annotated[list[Line], Field(max_length=MAX_ITEMS)]
    problems: Annotated[list[Line], Field(max_length=MAX_ITEMS)]
    timed: Annotated[list[Timed], Field(max_length=MAX_ITEMS)]


@_OPEN
class Entry(TypedDict):
    event: Annotated[str, Field(max_length=100)]
    pane: PaneId | None
    question: NotRequired[Line | None]


@_OPEN
class Update(TypedDict, total=False):
    panes: dict[PaneId, Pane | None]
    questions: dict[QuestionId, Question | None]
    queue: dict[MessageId, Queued | None]
    about: dict[Literal["about"], About]
    log: Annotated[list[Entry], Field(max_length=100)]


@_OPEN
class Pong(TypedDict):
    pong: float
    steady: Annotated[float, Field(ge=0, le=1e12)]


class Verdict(TypedDict):
    rule: Line
    on: Line
    source: Line
    verdict: Literal["pending", "fired", "cancelled", "matched", "blocked", "error", "skipped"]
    reason: Line


class Guard(TypedDict):
    verdict: Line
    reason: Words


class Dialog(TypedDict):
    kind: Line
    question: Line
    options: list[Line]
    highlight: int | None
    subject: Line | None
    truncated: bool
    guard: Guard


class Limit(TypedDict):
    kind: Line | None
    cause: Line | None
    reset_at: Moment | None


@_OPEN
class Why(Pane):
    prompt: Line | None
    dialog: Dialog | None
    input_box: Words | None
    limit: Limit
    rules: list[Verdict]


class RuleInPane(TypedDict):
    pane: PaneId
    rule: Line | None


class Dropped(TypedDict):
    id: Line
    pane: PaneId
    text: Words
    reason: Line


class Closed(TypedDict, total=False):
    kind: Line
    by: Line
    answer: Line | None
    approves: bool | None
    reason: Line | None


class Fate(TypedDict):
    is_open: bool
    entry: Closed | None


class Answered(TypedDict, total=False):
    id: Line
    pane: PaneId


def _with(**fields: Any) -> Any:
    return _OPEN(TypedDict("Reply", fields))  # type: ignore[operator]


# The requests that may go to another host, each with its reply.
_REPLIES: dict[str, Any] = {
    "answer": _with(answered=Question | Answered),
    "send": _with(queue=list[Queued]),
    "dequeue": _with(removed=list[Queued]),
    "dropped": _with(dropped=list[Dropped]),
    "cancel": _with(cancelled=list[RuleInPane]),
    "rearm": _with(rearmed=list[RuleInPane]),
    "signal": _with(),
    "why": Why,
    "wait": Pane,
    "find": _with(pane=PaneId),
    "modes": _with(mode=Line, modes=dict[Line, Line], timed=Timed | None),
    "mode": _with(mode=Line | None, timed=Timed | None),
    "pause": _with(timed=Timed | None),
    "screen": _with(screen=Screen),
    "log": _with(entries=list[dict[str, Any]]),
    "report": _with(report=dict[str, Any]),
    "fate": Fate,
}
REQUESTS = frozenset(_REPLIES) - {"fate"}
_SHAPES = {name: TypeAdapter(shape) for name, shape in (_REPLIES | {"update": Update, "pong": Pong}).items()}


def checked(name: str, message: object, skew: float = 0) -> Message:
    """`name` is `update`, `pong`, or the request that this replies to. `skew` is how far the host's clock is behind."""
    try:
        orjson.dumps([[[[message]]]])  # which reads deeper nesting than it writes, and a reply wraps this further
        return dict(_SHAPES[name].validate_python(message, context=skew))
    except orjson.JSONEncodeError:
        raise MalformedError("a message that is nested too deeply") from None
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise MalformedError(f"a malformed message ({name}: {where})") from None

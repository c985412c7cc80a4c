"""What a host may send besides its replies, and the check of all that it sends, since its text is untrusted."""

from typing import Annotated, Any, Literal, NotRequired, TypeVar, cast

import orjson
from pydantic import Field, ValidationError
from typing_extensions import TypedDict

from herd_hooks.client.validation import adapter_of
from herd_hooks.engine.status_types import (
    Line,
    Overview,
    PaneId,
    PaneStatus,
    QuestionId,
    QuestionStatus,
    QueuedTask,
    TaskId,
    from_any_release,
)
from herd_hooks.system.remote.channel import MalformedError

Shape = TypeVar("Shape")


@from_any_release
class Entry(TypedDict):
    event: Annotated[str, Field(max_length=100)]
    pane: PaneId | None
    question: NotRequired[Line | None]


@from_any_release
class Update(TypedDict, total=False):
    """What has changed on the host. None removes an item."""

    panes: dict[PaneId, PaneStatus | None]
    questions: dict[QuestionId, QuestionStatus | None]
    queue: dict[TaskId, QueuedTask | None]
    pool: dict[TaskId, QueuedTask | None]  # apart, as an earlier release refuses a task without a pane
    about: dict[Literal["about"], Overview]
    log: Annotated[list[Entry], Field(max_length=100)]


@from_any_release
class Pong(TypedDict):
    pong: float
    steady: Annotated[float, Field(ge=0, le=1e12)]


def checked(shape: type[Shape], message: object, skew: float = 0) -> Shape:
    """Validate a message and clean its text. `skew` is how many seconds the host's clock is behind."""
    try:
        orjson.dumps([[[[message]]]])  # which reads deeper nesting than it writes, and a reply wraps this further
        return cast(Shape, adapter_of(cast(Any, shape)).validate_python(message, context=skew))
    except orjson.JSONEncodeError:
        raise MalformedError("a message that is nested too deeply") from None
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise MalformedError(f"a malformed message ({shape.__name__.lower()}: {where})") from None

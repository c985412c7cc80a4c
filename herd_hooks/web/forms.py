"""What the page may send to each route."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from herd_hooks.system.tmux.options import Scope
from herd_hooks.text.naming import HOST_NAME

Host = Annotated[str, Field(pattern=f"^{HOST_NAME}$")]
Address = Annotated[str, Field(pattern=f"^(?:{HOST_NAME}/)?%[0-9]{{1,9}}$")]
Seconds = Annotated[int, Field(gt=0, le=10**9)]


class Nothing(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Question(Nothing):
    """Never a pane, which would stand for whatever it asks by the time that the answer arrives."""

    host: Host | None = None
    question: Annotated[str, Field(pattern=r"^q[0-9a-f]{8}$")]


class Answer(Question):
    yes: bool | None = None
    option: str | None = None
    text: str | None = None
    force: bool = False
    always: bool = False


class Pane(Nothing):
    pane: Address


class Send(Pane):
    text: str


class Mode(Pane):
    scope: Scope
    mode: str | None
    seconds: Seconds | None = None


class Pause(Nothing):
    pane: Address | None
    paused: bool


class Dequeue(Nothing):
    host: Host | None = None
    ids: list[str]


class Period(Nothing):
    seconds: Seconds | None = None

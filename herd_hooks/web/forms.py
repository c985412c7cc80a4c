"""What the page may send to each route."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from herd_hooks.system.tmux.scope import Scope
from herd_hooks.text.naming import HOST_NAME

Host = Annotated[str, Field(pattern=f"^{HOST_NAME}$")]
Address = Annotated[str, Field(pattern=f"^(?:{HOST_NAME}/)?%[0-9]{{1,9}}$")]
PaneId = Annotated[str, Field(pattern="^%[0-9]{1,9}$")]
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


class Send(Nothing):
    """To a pane, or to a project's pool. It has no field for a check, since a check runs as a command."""

    host: Host | None = None
    pane: PaneId | None = None
    project: str | None = None
    text: str
    is_list: bool = False


class Mode(Pane):
    scope: Scope
    mode: str | None
    seconds: Seconds | None = None


class Pause(Nothing):
    pane: Address | None
    paused: bool


class Tasks(Nothing):
    host: Host | None = None
    ids: list[Annotated[str, Field(pattern=r"^m[0-9a-f]{8}$")]]


class Retry(Tasks):
    pane: PaneId | None = None  # in the place of the task's own agent


class Period(Nothing):
    seconds: Seconds | None = None


class Recent(Nothing):
    host: Host | None = None
    seconds: Seconds

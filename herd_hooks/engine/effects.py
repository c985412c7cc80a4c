"""What the engine asks the system to do."""

from dataclasses import dataclass
from typing import Any, Literal

from herd_hooks.engine.facts import PaneFacts
from herd_hooks.engine.notice import Notice


@dataclass(frozen=True, slots=True)
class Look:
    pane: str
    styled: bool = False  # rows with their colours, for an agent; else lines with wraps joined
    with_buffer: bool = False
    expects_send: bool = False


@dataclass(frozen=True, slots=True)
class Send:
    """Type, but only if the pane is still as `facts` and `cursor` say. The pane's state is saved first."""

    pane: str
    token: str
    keys: tuple[str, ...]  # key names, and text marked with rules.steps.LITERAL
    facts: PaneFacts
    cursor: tuple[int, int] | None = None
    take_back: bool = False  # empty the terminal's input if the program does not read it
    edit: str | None = None  # a file that must still be inside the pane's project once links are followed


@dataclass(frozen=True, slots=True)
class Run:
    pane: str
    job: int
    kind: Literal["tmux", "run"]
    argv: tuple[str, ...]
    folder: str


@dataclass(frozen=True, slots=True)
class Menu:
    pane: str
    job: int
    question: str
    options: tuple[tuple[str, str], ...]  # label and value


@dataclass(frozen=True, slots=True)
class AskLlm:
    pane: str
    key: str
    question: str
    status: dict[str, str]
    text: str


@dataclass(frozen=True, slots=True)
class Signal:
    session: str
    state: str
    data: str


@dataclass(frozen=True, slots=True)
class Log:
    entry: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Save:
    """What the pane must remember across a restart has changed."""

    pane: str


@dataclass(frozen=True, slots=True)
class Changed:
    """What `status` shows of the pane has changed."""

    pane: str


Effect = Look | Send | Run | Menu | AskLlm | Signal | Notice | Log | Save | Changed

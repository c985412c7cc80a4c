"""What the engine asks the system to do. A `Request` must get exactly one event as its answer."""

from dataclasses import dataclass
from typing import Literal

from herd_hooks.engine.events import CaptureFailed, Checked, Finished, LlmAnswered, PaneEvent, Sent
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.engine.notice import Notice
from herd_hooks.engine.usage import Grant
from herd_hooks.engine.work import Conversation, Task
from herd_hooks.guard.verdict import Policy, SimpleCommand
from herd_hooks.log.events import Record

FAULT = "herd-hooks had an internal error"


@dataclass(frozen=True, slots=True)
class TakeCapture:
    pane: str
    styled: bool = False  # rows with their colours, for an agent; else lines with wraps joined
    with_buffer: bool = False
    expects_send: bool = False
    may_approve: bool = False  # a yes may follow, so the agent's own rules are read anew meanwhile
    may_glance: bool = False  # `Glanced` will do for an answer


@dataclass(frozen=True, slots=True)
class Reach:
    """The commands that a yes runs, whose paths the guard has judged only as they are written."""

    commands: tuple[SimpleCommand, ...]
    policy: Policy
    bars_git_hooks: bool = False  # they would run outside the agent's sandbox


@dataclass(frozen=True, slots=True)
class Send:
    """Type, but only if the pane is still as `facts` and `cursor` say. The pane's state is saved first."""

    pane: str
    token: str
    keys: tuple[str, ...]  # key names, and text marked with rules.steps.LITERAL; none if a hook answers
    facts: PaneFacts
    cursor: tuple[int, int] | None = None
    take_back: bool = False  # empty the terminal's input if the program does not read it
    edit: str | None = None  # a file that must still be inside the pane's project once links are followed
    is_persons: bool = False  # a pause does not hold back the person's own answer
    reach: Reach | None = None  # to be judged again once links are followed


@dataclass(frozen=True, slots=True)
class Run:
    pane: str
    token: str
    kind: Literal["tmux", "run"]
    argv: tuple[str, ...]
    folder: str | bytes


@dataclass(frozen=True, slots=True)
class RunCheck:
    pane: str
    token: str
    command: str
    folder: str | bytes
    limit: float


@dataclass(frozen=True, slots=True)
class Menu:
    pane: str
    token: str
    question: str
    options: tuple[tuple[str, str], ...]  # label and value


@dataclass(frozen=True, slots=True)
class Withdraw:
    """Close this `Menu`, stop this `RunCheck`, or do not begin this `Run`. It is still answered."""

    token: str


@dataclass(frozen=True, slots=True)
class Answered:
    """The end of a person's `Answer`, or of a `Hooked`: it has taken effect, unless there is an error."""

    ticket: str
    error: str = ""
    needs_force: bool = False
    is_partial: bool = False  # the no has arrived, and the error is about its reason


@dataclass(frozen=True, slots=True)
class SaveWork:
    """Store a conversation or a task as it is now."""

    record: Conversation | Task


@dataclass(frozen=True, slots=True)
class SaveStop:
    """Store a stop that has no pane, or with None remove it."""

    question: str
    content: bytes | None


@dataclass(frozen=True, slots=True)
class SaveGrant:
    grant: Grant


@dataclass(frozen=True, slots=True)
class Fault:
    pane: str
    error: Exception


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
    record: Record


@dataclass(frozen=True, slots=True)
class Save:
    """What the pane must remember across a restart has changed."""

    pane: str
    at_once: bool = False  # before the log is written, which would else say it again after a crash


@dataclass(frozen=True, slots=True)
class Changed:
    """What `status` shows of the pane has changed."""

    pane: str


Request = TakeCapture | Send | Run | RunCheck | Menu | AskLlm
Effect = (
    Request | Withdraw | Answered | SaveWork | SaveStop | SaveGrant | Signal | Notice | Log | Fault | Save | Changed
)


def failure_of(request: Request, reason: str) -> PaneEvent:
    """The answer to a request that could not be seen through."""
    match request:
        case TakeCapture():
            return CaptureFailed(request.pane)
        case Send():
            return Sent(request.pane, "unknown", reason)
        case RunCheck():
            return Checked(request.pane, request.token, "unstartable", reason)
        case AskLlm():
            return LlmAnswered(request.pane, request.key, reason)
    return Finished(request.pane, request.token, reason)

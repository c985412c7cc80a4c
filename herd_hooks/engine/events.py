"""What happens to the engine."""

from dataclasses import dataclass
from typing import Literal

from herd_hooks.engine.config import Config
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.engine.launch import Process
from herd_hooks.engine.usage import Accounts, Count
from herd_hooks.engine.work import Conversation, Task
from herd_hooks.rules.llm_verdict import LlmVerdict
from herd_hooks.rules.values import State
from herd_hooks.screen.model import Capture


@dataclass(slots=True)
class Noticed:
    """A pane is new, or tmux says that something about it changed."""

    pane: str
    streamed: bool | None = None  # its bytes reach us; if not, it is captured once a second. None: as before
    unseen: bool = False  # it began after the snippet was sourced but before its pipe, so its screen is news
    is_new: bool = False  # its pipe has carried its very first byte


@dataclass(slots=True)
class Gone:
    pane: str


@dataclass(slots=True)
class Output:
    pane: str
    data: bytes
    repeats_for: float | None = None  # for an animation's frames: in how long the last one comes, or came


@dataclass(slots=True)
class Skipped:
    """Bytes were drained without being matched."""

    pane: str
    size: int


@dataclass(slots=True)
class Captured:
    """The answer to a `TakeCapture`."""

    pane: str
    facts: PaneFacts
    capture: Capture
    buffer: str | None = None

    def with_facts(self, facts: PaneFacts) -> "Captured":
        return Captured(self.pane, facts, self.capture, self.buffer)


@dataclass(slots=True)
class Glanced:
    """The cheaper answer to a `TakeCapture` that allows it: the screen alone, without colours."""

    pane: str
    capture: Capture


@dataclass(slots=True)
class CaptureFailed:
    pane: str


SendOutcome = Literal["sent", "refused", "taken-back", "forbidden", "unknown"]


@dataclass(slots=True)
class Sent:
    """The answer to a `Send`. After `refused` and `taken-back` the program has read nothing."""

    pane: str
    outcome: SendOutcome
    reason: str = ""


@dataclass(slots=True)
class Finished:
    """The answer to a `Run` or a `Menu`."""

    pane: str
    token: str
    error: str = ""
    answer: str | None = None


@dataclass(slots=True)
class Checked:
    """The answer to a `RunCheck`. One that is `unstartable` says nothing of the agent's work."""

    pane: str
    token: str
    verdict: Literal["passed", "failed", "unstartable"]
    reason: str = ""
    output: str = ""  # its end, redacted


@dataclass(slots=True)
class LlmAnswered:
    pane: str
    key: str
    verdict: LlmVerdict | str  # a string is the error


@dataclass(slots=True)
class Declared:
    pane: str
    state: State
    data: str = "{}"


Answerer = Literal["rule", "cli", "script", "dashboard", "web", "ntfy", "telegram", "pane"]


@dataclass(frozen=True, slots=True)
class Reply:
    """What the person says: yes, no, an option's label, or a text. With no, the text is the reason."""

    yes: bool | None = None
    option: str | None = None
    text: str | None = None
    force: bool = False  # also if the guard denies it
    always: bool = False  # the yes is given only if the command can be allowed for good; the daemon then writes that


@dataclass(slots=True)
class Answer:
    """A person answers a question. Exactly one `Answered` with this ticket follows."""

    question: str
    by: Answerer
    reply: Reply
    ticket: str


@dataclass(frozen=True, slots=True)
class Call:
    """A command or an edit that an agent's hook says is about to be asked for."""

    kind: Literal["permission", "edit"]
    subject: str  # the command, or the real path of each file
    folder: str
    is_whole: bool = True
    leaves_sandbox: bool = False
    can_approve: bool = False


@dataclass(slots=True)
class Hooked:
    """The pane's own agent reports a call. One `Answered` with this ticket follows; without an error, it approves."""

    pane: str
    program: str  # the agent's identity
    call: Call
    ticket: str
    within: float  # seconds in which an approval would still reach the agent


@dataclass(frozen=True, slots=True)
class Ending:
    message: str
    has_failed: bool = False
    has_background_work: bool = False


@dataclass(slots=True)
class TurnEnded:
    """The pane's own agent says so through a hook."""

    pane: str
    ending: Ending


@dataclass(slots=True)
class Cancel:
    pane: str


@dataclass(slots=True)
class Rearm:
    pane: str


@dataclass(slots=True)
class Enqueue:
    tasks: list[Task]  # as `Engine.placed` has made them


@dataclass(slots=True)
class Dequeue:
    task: str


@dataclass(slots=True)
class MoveToFront:
    tasks: tuple[str, ...]


@dataclass(slots=True)
class Counted:
    """The agents' records have been read. Until the first of these, no limit on usage holds, as in `replay`."""

    counts: dict[str, Count]  # by pane
    accounts: Accounts | None  # None if they are as before, or could not be read


@dataclass(slots=True)
class FoundLost:
    """The store has a conversation that is in no pane, and can be resumed."""

    conversation: Conversation
    tasks: list[Task]
    has_server_ended: bool


@dataclass(slots=True)
class Restoring:
    """A step in bringing a lost conversation back. After `gone` and `forgotten`, its tasks are given back."""

    conversation: str
    step: Literal["wanted", "starting", "failed", "gone", "forgotten"]
    reason: str = ""


@dataclass(slots=True)
class Claimed:
    """A process is to become the agent of a lost conversation or, with None, is not to after all."""

    conversation: str
    starter: Process | None


@dataclass(slots=True)
class AllPaused:
    is_paused: bool


@dataclass(slots=True)
class ServerEnded:
    """tmux has ended, and every pane with it."""


@dataclass(slots=True)
class Reloaded:
    config: Config


@dataclass(slots=True)
class Tick:
    """Time has passed."""


PaneEvent = (
    Skipped
    | Captured
    | Glanced
    | CaptureFailed
    | Sent
    | Finished
    | Checked
    | LlmAnswered
    | Declared
    | Hooked
    | TurnEnded
    | Cancel
    | Rearm
    | Gone
)
TaskOrder = Enqueue | Dequeue | MoveToFront
LossEvent = FoundLost | Restoring | Claimed | AllPaused
Event = Output | PaneEvent | TaskOrder | LossEvent | ServerEnded | Noticed | Answer | Counted | Reloaded | Tick

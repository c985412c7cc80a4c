"""What it takes to bring an agent back: how it was started, and where it sat. Paths are spelt as `os` does."""

from dataclasses import dataclass
from typing import NamedTuple

_CLOCKS_DIFFER = 2


class Process(NamedTuple):
    """A process, told from a later one with its id. Both fields outlast an `exec`."""

    pid: int
    started_at: float

    def is_same(self, other: "Process | None") -> bool:
        return other is not None and self.pid == other.pid and abs(self.started_at - other.started_at) < _CLOCKS_DIFFER


@dataclass(frozen=True, slots=True)
class Launch:
    """How an agent's process was started. Each text is one word, and a flag's value may be a secret."""

    program: tuple[str, ...] = ()  # with its interpreter
    flags: tuple[str, ...] = ()  # without its first prompt, and without those that choose a conversation
    variables: tuple[tuple[str, str], ...] = ()  # HOME, and those that choose its config
    folder: str = ""  # the process's own, where a flag names the one that it works in
    executable: str = ""
    left_out: tuple[str, ...] = ()  # flags that its profile does not know
    resumed: str | None = None  # the conversation that its arguments named
    has_prompt: bool = False
    pid: int = 0
    started_at: float = 0

    @property
    def process(self) -> Process:
        return Process(self.pid, self.started_at)


@dataclass(frozen=True, slots=True)
class Seat:
    """Where in tmux a conversation is, and what the person has set for it there."""

    server: str = ""  # its identity, as a pane's id means nothing in another
    session: str = ""
    window: str = ""
    is_named: bool = False  # the window's name is not just that of its program
    index: str = ""  # window.pane
    folder: str = ""
    mode: str = ""  # the option; empty where the settings choose the mode
    mode_until: float | None = None  # if it was set for a while
    mode_after: str = ""
    paused: bool = False
    paused_until: float | None = None
    is_all_paused: bool = False
    is_off: bool = False  # so nothing is known of what has happened there since
    is_cancelled: bool = False  # its queue


@dataclass(frozen=True, slots=True)
class Return:
    """A lost conversation is in a pane again."""

    conversation: str  # our id
    is_ours: bool  # `restore` has started it
    has_history: bool
    has_task: bool | None  # its transcript holds the task that it was given last; None if that cannot be read


@dataclass(frozen=True, slots=True)
class AgentIdentity:
    """What is known for certain of an agent's process."""

    launch: Launch
    session: str | None = None  # the agent's own id for its conversation
    transcript: str | None = None
    seat: Seat = Seat()
    returns: Return | None = None

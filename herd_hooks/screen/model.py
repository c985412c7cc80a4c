"""What tmux shows, and what it means."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

ScreenState = Literal[
    "starting", "working", "needs-input", "idle", "error", "rate-limited", "stalled", "finished", "exited", "unknown"
]
TurnEnding = Literal["done", "asking", "interrupted", "background", "drifted", "unbegun"]
StopCause = Literal["", "login", "context"]
DialogKind = Literal["permission", "edit", "trust", "plan", "question", "limit", "error", "other", "unknown"]


@dataclass(frozen=True, slots=True)
class Capture:
    """One `capture-pane -p`: with `-e` for an agent, with `-J` for any other program.

    A saved capture has only its text; None means "not known".
    """

    text: str
    width: int | None = None
    height: int | None = None
    cursor: tuple[int, int] | None = None
    cursor_visible: bool | None = None
    title: str = ""
    announced: str = ""  # the payload of the latest OSC 7501


@dataclass(frozen=True, slots=True)
class Option:
    label: str  # without its number, key hint or description; wrapped lines are joined
    keys: tuple[str, ...] = ()  # the tmux keys that pick it, in a dialog that has no highlight to move


@dataclass(frozen=True, slots=True)
class TextField:
    """An option that takes the person's own words."""

    at: int
    opening_keys: tuple[str, ...] = ()  # to be pressed once it is highlighted
    may_be_empty: bool = False


@dataclass(frozen=True, slots=True)
class Dialog:
    """A question that has the keyboard now, not one that is quoted or already answered."""

    kind: DialogKind
    question: str
    text: str  # the whole dialog without its frame; `prompt` rules match this
    options: tuple[Option, ...] = ()
    highlight: int | None = None
    subject: str = ""  # the command, file or folder that it asks about
    # A line break on screen may be a newline or a wrap, so the guard judges every way to read the subject.
    readings: tuple[str, ...] = ()
    truncated: bool = False  # true unless the subject is visible from end to end
    has_focus: bool = True  # false while keys would go to a draft instead
    above: str = ""  # the few lines over the dialog, which tell a repeated question from a repaint
    yes: int | None = None  # the option that agrees this once, and grants nothing more
    no: int | None = None  # the option that declines, and does nothing more
    field: TextField | None = None
    widens_sandbox: bool = False  # it says that a yes widens or leaves the sandbox
    is_reserved: bool = False  # it says that the person's own rule in the agent asks about this
    may_remove_file: bool = False  # an edit that may delete or move a file
    folder: str = ""  # where the command would run, if the dialog says so
    was_moved: bool = False  # the highlight has left the place where such a dialog opens
    moves: tuple[str, str] = ("Up", "Down")  # the tmux keys that take the highlight back and forth


@dataclass(frozen=True, slots=True)
class InputBox:
    content: Literal["empty", "placeholder", "draft"]
    text: str = ""  # the draft
    opening_keys: tuple[str, ...] = ()  # to be pressed before it takes text, as in vim's normal mode


@dataclass(frozen=True, slots=True)
class Limit:
    """A usage limit: `wait` it out, call a `human`, or do nothing (`none`)."""

    kind: Literal["wait", "human", "none"] = "none"
    cause: Literal["", "usage", "billing", "stopped", "cancelled", "automatic", "retrying", "warning"] = ""
    reset_at: datetime | None = None  # only for `wait`
    resumes_at: datetime | None = None  # when an agent says that it will continue by itself


@dataclass(frozen=True, slots=True)
class Conversation:
    """What shows of the messages of the person, the model and its tools. The agent's own notices are left out."""

    # whole: the newest message's start is on view. tail: only its end. hidden: none, as under a long task list.
    view: Literal["whole", "tail", "hidden", "empty"] = "hidden"
    marks: tuple[str, ...] = ()  # a digest of each of the last few, the newest first; blind to wrapping
    speaker: str = ""  # of the newest: `user`, `reply` or `tool`


class Reading(NamedTuple):  # each capture makes several, for which a frozen dataclass is too slow
    state: ScreenState
    confidence: int
    reason: str
    lines: tuple[str, ...] = ()  # the screen as plain text
    transcript: tuple[str, ...] = ()  # `lines` without an agent's input box and footer
    prompt: str = ""  # the line at the cursor, in a pane without an agent's own interface
    above: tuple[str, ...] = ()  # the lines over that prompt
    dialog: Dialog | None = None
    input_box: InputBox | None = None
    last_message: str = ""
    limit: Limit = Limit()
    conversation: Conversation = Conversation()
    has_background_work: bool = False
    sleeps_for: float = 0  # seconds, if the agent has arranged to wake itself
    dialog_if_lasting: Dialog | None = None  # what seems to be work may be a wait for the keyboard
    cause: StopCause = ""  # of a failure that only the person can mend, if it is known
    is_unplaced: bool = False  # the error is known neither to pass nor to last
    is_unexplained: bool = False  # the agent announces a failure that is not on view
    is_covered: bool = False  # a known view, such as a transcript that is scrolled back, hides the agent's state
    is_unreadable: bool = False  # nothing on the screen fits the agent's profile

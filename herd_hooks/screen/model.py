"""What tmux shows, and what it means."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

ScreenState = Literal[
    "starting", "working", "needs-input", "idle", "error", "rate-limited", "stalled", "finished", "exited", "unknown"
]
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


@dataclass(frozen=True, slots=True)
class InputBox:
    content: Literal["empty", "placeholder", "draft"]
    text: str = ""  # the draft


@dataclass(frozen=True, slots=True)
class Limit:
    """A usage limit: `wait` it out, call a `human`, or do nothing (`none`)."""

    kind: Literal["wait", "human", "none"] = "none"
    cause: Literal["", "usage", "billing", "stopped", "cancelled", "automatic", "retrying", "warning"] = ""
    reset_at: datetime | None = None  # only for `wait`
    resumes_at: datetime | None = None  # when an agent says that it will continue by itself


@dataclass(frozen=True, slots=True)
class Reading:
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

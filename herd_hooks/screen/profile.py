"""An agent's profile: the wordings and shapes in `rules/agents/NAME.json`. See docs/agents.md."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from herd_hooks.screen.argv import program_of
from herd_hooks.screen.model import DialogKind

NEVER = re.compile(r"\A(?!)")


def _compile(value: object, flags: int) -> re.Pattern[str]:
    """A regex, or a list of them of which any may match."""
    parts = [value] if isinstance(value, str) else value
    if not isinstance(parts, list) or not all(isinstance(part, str) for part in parts):
        raise ValueError("write a regex or a list of regexes")
    source = ""
    try:
        for source in parts:
            re.compile(source)
        source = "|".join(parts)
        return re.compile(source, flags) if parts else NEVER
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"mend the regex {source!r}: {error}") from None


def _with_groups(*names: str) -> AfterValidator:
    def check(pattern: re.Pattern[str]) -> re.Pattern[str]:
        for name in names:
            if pattern is not NEVER and name not in pattern.groupindex:
                raise ValueError(f"add a group (?P<{name}>...) to the regex")
        return pattern

    return AfterValidator(check)


Shape = Annotated[re.Pattern[str], BeforeValidator(partial(_compile, flags=re.MULTILINE))]
Wording = Annotated[re.Pattern[str], BeforeValidator(partial(_compile, flags=re.IGNORECASE))]
Role = Literal["user", "reply", "tool", "result", "notice", "spinner", "aside", "closing"]


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Process(_Data):
    program: Shape = NEVER  # searched in the path of the executable or script, or in a Python module's name
    batch_flags: tuple[str, ...] = ()  # these and the subcommands below run without an interface
    batch_commands: tuple[str, ...] = ()
    value_flags: tuple[str, ...] = ()  # flags whose value must not be taken for a subcommand


class BoxShape(_Data):
    """One way to draw the input box. Each regex matches from the start of a row."""

    prompt: Shape  # up to where the text begins; if a group `mode` matches, text would not reach the model
    more: Shape = NEVER  # the same for a draft's further rows
    top: Shape | None = None
    bottom: Shape | None = None
    hides_cursor: bool = False  # the cursor is hidden, yet kept where the next letter would go
    faint_when_working: bool = False  # the prompt sign turns grey during a turn


class Input(_Data):
    shapes: tuple[BoxShape, ...] = ()
    placeholders: Shape = NEVER
    hints: Shape = NEVER  # rows just over the box that belong to it
    scroll_marks: Shape = NEVER  # drawn inside the box when a draft is taller than it
    working: Wording = NEVER  # in the footer


class MessageStart(_Data):
    role: Role
    start: Shape
    alarming: bool = False  # only if the text after `start` is red or yellow, which the model's prose is not


class Menus(_Data):
    selector: Shape = NEVER
    unselected: Shape = NEVER  # a sign in front of the other options
    top: Shape = NEVER  # the frame's first row
    side: Annotated[Shape, _with_groups("inside")] = NEVER
    heading: Shape = NEVER  # the first row of a dialog that has no frame
    quoted: Shape = NEVER  # a selected row that, outside a frame, is only part of a message
    hint: Wording = NEVER  # the row that explains the keys
    label_end: Shape = NEVER  # where an option's key hint or description begins
    cut: Shape = NEVER  # marks a dialog that hides something or can be read in two ways
    draft_keeps_focus: bool = False


class Questions(_Data):
    """The questions of an agent that asks line by line."""

    line: Annotated[Shape, _with_groups("question", "options", "typed")]
    option: Annotated[Shape, _with_groups("key", "rest")]
    after: Shape = NEVER  # the agent's own last line before a subject
    margin: int = Field(default=1, ge=0)


class SubjectShape(_Data):
    regex: Annotated[Shape, _with_groups("subject")]  # searched in the dialog's text over its options
    trim: Shape = NEVER  # removed from each row
    margin: int = Field(default=8, ge=0)  # at most this many columns of the pane are not the subject's
    whole: bool = True  # false if the regex does not prove that both ends are visible
    # An agent may clip a tall dialog before it marks the cut, so one is whole only with this many rows to spare.
    spare_rows: int = Field(default=0, ge=0)
    described: bool = False  # faint rows at the end are the model's description
    # Where colour does not set the description apart: the call over the dialog, which repeats the subject.
    echo: Annotated[Shape, _with_groups("subject")] = NEVER


class DialogShape(_Data):
    kind: DialogKind
    text: Shape | None = None  # searched in the text over the options
    option: Shape | None = None  # searched in the labels, one to a line
    subjects: tuple[SubjectShape, ...] = ()


class Evidence(_Data):
    """What a title or an OSC 7501 payload says."""

    working: Shape = NEVER
    blocked: Shape = NEVER
    error: Shape = NEVER


class Wordings(_Data):
    """What a failure says. Every profile adds its own to the generic ones."""

    billing: Wording = NEVER
    stopped: Wording = NEVER
    cancelled: Wording = NEVER
    automatic: Wording = NEVER
    retrying: Wording = NEVER
    warning: Wording = NEVER
    usage: Wording = NEVER
    short_window: Wording = NEVER  # a limit that never lasts half a day
    reset: Wording = NEVER  # what stands before a reset time
    reset_seconds: Wording = NEVER  # what stands before a bare number of seconds
    attention: Wording = NEVER  # failures that trying again cannot mend, such as an expired login
    error: Wording = NEVER
    shell: Wording = NEVER  # a shell's prompt, which shows that the agent has gone


class Profile(_Data):
    name: str
    version: Literal[1]
    description: str = ""
    process: Process = Process()
    wake: tuple[Annotated[str, Field(pattern=r"^\S+$")], ...] = ()
    paste: bool = True
    submit_delay: float = Field(default=0.3, ge=0, le=10)
    completes: Shape = NEVER  # text that would leave a list of completions open, so a space is typed after it
    confirm_delay: float = Field(default=0, ge=0, le=10)  # how long a new dialog may ignore keys
    input: Input = Input()
    messages: tuple[MessageStart, ...] = ()
    menus: Menus = Menus()
    questions: Questions | None = None
    dialogs: tuple[DialogShape, ...] = ()
    title: Evidence = Evidence()
    announced: Evidence = Evidence()
    wordings: Wordings = Wordings()

    @property
    def has_interface(self) -> bool:
        return bool(self.input.shapes)


def build_profile(name: str, data: dict[str, Any], generic: dict[str, Any]) -> Profile:
    """Raises pydantic.ValidationError."""
    own, inherited = data.get("wordings", {}), generic.get("wordings", {})
    if isinstance(own, dict) and isinstance(inherited, dict) and own != inherited:
        own = {key: _listed(own.get(key, [])) + _listed(inherited.get(key, [])) for key in inherited | own}
    return Profile.model_validate({**data, "name": name, "wordings": own})


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def identify(profiles: Iterable[Profile], argv: Sequence[str]) -> str | None:
    """The agent whose interface this process shows."""
    program, arguments = program_of(argv)
    for profile in profiles:
        if program and profile.process.program.search(program) and not _is_batch(profile.process, arguments):
            return profile.name
    return None


def _is_batch(process: Process, arguments: Sequence[str]) -> bool:
    words = iter(arguments)
    positional = []
    for word in words:
        if word == "--":
            break
        if word.partition("=")[0] in process.batch_flags:
            return True
        if word in process.value_flags:
            next(words, None)
        elif not word.startswith("-"):
            positional.append(word)
    return bool(positional) and positional[0] in process.batch_commands

"""An agent's profile: the wordings and shapes in `rules/agents/NAME.json`. See docs/profiles.md."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal

from pydantic import Field

from herd_hooks.screen.argv import program_of
from herd_hooks.screen.conversation_profile import ConversationProfile
from herd_hooks.screen.hook_table import HookTable
from herd_hooks.screen.model import DialogKind
from herd_hooks.screen.regexes import BUILTIN, Shape, Wording, with_groups
from herd_hooks.screen.regexes import NEVER as NEVER
from herd_hooks.screen.section import Section
from herd_hooks.screen.usage_profile import UsageRecord

_PLAIN_YES = re.compile(
    r"Yes(?:, (?:proceed|continue|just this once))?|(?:Yes, )?Allow once|(?:Yes, I )?Trust (?:this )?folder(?: \(.*)?",
    re.IGNORECASE,
)
_PLAIN_NO = re.compile(r"No(?:, (?!.*(?:ask again|always|future)).*)?|Reject|Deny|Cancel|Don't trust", re.IGNORECASE)


Role = Literal["user", "reply", "paragraph", "tool", "result", "notice", "spinner", "aside", "closing"]
Tone = Literal["alarming", "calm", "faint"]  # red, orange or yellow; any other colour; dim or grey


class Process(Section):
    program: Shape = NEVER  # searched in the path of the executable or script, or in a Python module's name
    batch_flags: tuple[str, ...] = ()  # flags with which it runs without an interface
    batch_commands: tuple[str, ...] = ()  # subcommands with which it runs without an interface
    value_flags: tuple[str, ...] = ()  # flags whose value must not be taken for a subcommand
    # flags that keep the interface; if any are listed, a prompt or subcommand without one of them has none
    interface_flags: tuple[str, ...] = ()


class Folder(Section):
    """How to tell the folder that the agent works in, where that may not be its process's."""

    flags: tuple[str, ...] = ()  # flags whose value is that folder
    resumes: tuple[str, ...] = ()  # flags and subcommands after which only the screen shows the folder
    shows: Annotated[Shape, with_groups("folder")] | None = None  # finds the folder in the screen's last six rows


class Permissions(Section):
    """Where the agent keeps the person's own rules."""

    # the agent whose syntax the rules have
    format: Literal["claude", "qwen", "codex", "gemini", "opencode", "grok", "kimi", "vibe"] | None = None
    # globs for the files, which may hold `~`, `{project}`, `{above}` (its parents) and `${VARIABLE:-default}`
    files: tuple[str, ...] = ()
    file_flags: tuple[str, ...] = ()  # flags whose value names another such file
    deny_flags: tuple[str, ...] = ()  # flags whose values are rules that deny
    names_hooks: bool = True  # a dialog says so if the person's own hook has asked for it
    leaves_sandbox: bool = False  # its usual dialog for a command is also how it asks to leave its sandbox


class Margins(Section):
    """What is drawn beside the conversation, on the same rows."""

    edge: Shape = NEVER  # removed from the end of a row that reaches the pane's edge: a scrollbar, or a group `toast`
    stamp: Shape = NEVER  # removed from the end of any row: the time beside a message
    track: Shape = NEVER  # a scrollbar's track, faint or uncoloured; if the bar ends in it, the view is scrolled back
    sidebar: Shape = NEVER  # finds a sidebar in the last row; every row is cut off at that column
    left: Shape = NEVER  # matches a left margin in the last row; every row loses that many columns


class BoxShape(Section):
    """One way to draw the input box. Each regex matches from the start of a row."""

    prompt: Shape  # the first row, up to its text; a group `mode` marks a box whose text would not reach the model
    more: Shape = NEVER  # the start of a draft's further rows
    top: Shape | None = None  # the row over the box
    bottom: Shape | None = None  # the row under the box
    hides_cursor: bool = False  # the cursor is hidden, yet kept where the next letter would go
    faint_when_working: bool = False  # the prompt sign turns grey during a turn
    working: bool = False  # this shape is drawn only during a turn
    after: Shape | None = None  # searched in the two rows over the prompt's, where `top` alone is not enough
    status_rows: int = Field(default=0, ge=0)  # how many of the frame's last rows belong to the footer
    holds_cursor: bool = False  # the cursor must be in the box, since nothing else tells it from other text


class EditingMode(Section):
    """A mode in which the box takes commands instead of text."""

    shows: Shape  # searched in the box, its hints and the footer
    keys: tuple[str, ...] = Field(min_length=1)  # the tmux keys that leave it


class Cover(Section):
    """A view in which the screen does not show the conversation's end, or the box does not send to it."""

    shows: Shape  # searched from the transcript's last two rows down
    reason: str  # the words with which `status` explains the view
    asks: bool = False  # a dialog waits behind it


class Input(Section):
    shapes: tuple[BoxShape, ...] = ()  # the ways in which the box is drawn; without any, the agent is only watched
    placeholders: Shape = NEVER  # what an empty box shows
    hints: Shape = NEVER  # rows just over the box that belong to it
    scroll_marks: Shape = NEVER  # drawn inside the box when a draft is taller than it
    working: Wording = NEVER  # in the footer: a turn is under way
    starting: Wording = NEVER  # in the footer: the agent is loading
    background: Shape = NEVER  # at the foot of the screen: something that the agent started still runs
    scheduled: Shape = NEVER  # in the transcript: the agent will wake itself, after a group `every` if that is known
    silent_command: Shape = NEVER  # from the last message down: the turn goes on, in a command that prints nothing
    attachment: Shape = NEVER  # what the box shows in place of an image's path
    # A row of the list of commands over the box, where Enter runs the highlighted one and not the text.
    completion: Annotated[Shape, with_groups("command")] = NEVER
    argument_hint: Shape = NEVER  # all that follows the cursor after a typed command, and is no part of the draft
    modes: tuple[EditingMode, ...] = ()  # the box's editing modes, such as vim's normal mode


class MessageStart(Section):
    role: Role  # what kind of message the row starts
    start: Shape  # the start of the message's first row
    # The text after `start` must be red or yellow, which the model's prose is not; waived without colours.
    alarming: bool = False
    sign: Tone | None = None  # the tone of the row's first character; a tone never matches in a capture without colours
    text: Tone | None = None  # the text after `start` must have this tone
    after: Shape | None = None  # must be found in the two rows above
    holds: Shape | None = None  # must be found in the indented rows below
    stops: bool = False  # it is drawn only after a failed turn, so even unknown words cause a notification


class Menus(Section):
    selector: Shape = NEVER  # the sign in front of the highlighted option
    unselected: Shape = NEVER  # a sign in front of the other options
    top: Shape = NEVER  # the frame's first row
    side: Annotated[Shape, with_groups("inside")] = NEVER  # a row inside the frame
    bottom: Shape | None = None  # the frame's last row, where a command could imitate the options without it
    first: Shape = NEVER  # in place of a frame, a first row that nothing inside the dialog can imitate
    heading: Shape = NEVER  # the first row of a dialog that has no frame
    quoted: Shape = NEVER  # a selected row that, outside a frame, is only part of a message
    hint: Wording = NEVER  # the row that explains the keys
    label_end: Shape = NEVER  # where an option's key hint or description begins
    cut: Shape = NEVER  # marks a dialog that hides something or can be read in two ways
    opening: Shape = NEVER  # under the frame's top, the first row of a dialog whose options may be out of view
    over_field: Shape = NEVER  # the two rows over a box that takes the typed reply to a dialog
    draft_keeps_focus: bool = False  # while the input box holds a draft, keys go there and not to the dialog over it
    wraps_flush: bool = False  # a long option goes on under its number, not under its label
    cursor_strays: bool = False  # the hidden cursor rests anywhere, so it is no sign of a half-drawn dialog


class Panels(Section):
    """The dialogs of an agent that draws them at the foot of the screen, and may highlight by colour alone."""

    side: Annotated[Shape, with_groups("inside")]  # every row of a panel
    hint: Wording  # the row that explains the keys, which tells a panel from any other block
    buttons: Annotated[Shape, with_groups("buttons")] = NEVER  # a row of options, two or more spaces apart
    # An option's row, in a list that is not numbered in the usual way. A group `selected` marks the highlight.
    option: Annotated[Shape, with_groups("label")] = NEVER
    foot: Shape | None = None  # searched in the screen; all that lies under a panel, if it is not the last thing drawn
    first: Shape | None = None  # its first row, where `side` does not set it apart from the transcript
    letters_move: bool = True  # stray typing moves the highlight, so no rule chooses once it has left the first option


class Questions(Section):
    """The questions of an agent that asks line by line."""

    line: Annotated[Shape, with_groups("question", "options", "typed")]  # the row that asks
    option: Annotated[Shape, with_groups("key", "rest")]  # one option in that row
    after: Shape = NEVER  # the agent's own last line before a subject
    margin: int = Field(default=1, ge=0)  # at most this many columns of the pane are not the subject's


class SubjectShape(Section):
    # finds the subject over the options; a group `folder` says where it runs
    regex: Annotated[Shape, with_groups("subject")]
    trim: Shape = NEVER  # removed from each row of the subject
    margin: int = Field(default=8, ge=0)  # at most this many columns of the pane are not the subject's
    whole: bool = True  # false if the regex does not prove that both ends are visible
    proves_top: bool = False  # the regex proves the subject's start even if the dialog's top is out of view
    # An agent may clip a tall dialog before it marks the cut, so one is whole only with this many rows to spare.
    spare_rows: int = Field(default=0, ge=0)
    # the share of the pane's height that a whole dialog and its spare rows may take
    most_share: float = Field(default=1, gt=0, le=1)
    most_rows: int | None = Field(default=None, gt=0)  # a taller dialog may have been clipped without a mark
    described: bool = False  # faint rows at the end are the model's description
    # Where colour does not set the description apart: the call over the dialog, which repeats the subject.
    echo: Annotated[Shape, with_groups("subject")] = NEVER
    # Where rows may be clipped without a mark: a second copy that must agree, apart from a remark in brackets.
    repeated: Annotated[Shape, with_groups("subject")] = NEVER
    # Finds a copy of the subject's start without a newline, which proves that a break is a wrap. It is searched in the
    # dialog and the lines over it.
    one_line: tuple[Annotated[Shape, with_groups("subject")], ...] = ()
    # Finds, in the same place, the start of the only command that needs a yes.
    one_command: Annotated[Shape, with_groups("subject")] = NEVER


class FieldShape(Section):
    label: Wording  # the whole label of the option that takes a typed reply
    keys: tuple[str, ...] = ()  # the tmux keys that open the field once it is highlighted
    optional: bool = False  # the option is an answer without a text too


class DialogShape(Section):
    kind: DialogKind  # the dialog's kind, by which rules select it
    text: Shape | None = None  # searched in the text over the options
    option: Shape | None = None  # searched in the labels, one to a line
    subjects: tuple[SubjectShape, ...] = ()  # the ways to find its subject, which is its command or file
    # For an agent whose edits can delete or move files: searched in the rows over the dialog, to prove that this one
    # does neither. The group `subject`, if it has one, must be part of the dialog's subject.
    keeps_files: Shape | None = None
    yes: Wording = _PLAIN_YES  # the whole label of the option that agrees this once
    no: Wording = _PLAIN_NO  # the whole label of the option that declines
    no_keys: tuple[str, ...] = ()  # keys that decline at once, where moving the highlight would change the dialog
    field: FieldShape | None = None  # the option that takes a typed reply


class Menuless(Section):
    """A dialog without options, such as a field for a text."""

    kind: DialogKind  # the dialog's kind, by which rules select it
    # finds the dialog, and must prove that it is at the foot of the screen
    shows: Annotated[Shape, with_groups("question")]


class Evidence(Section):
    """What a title or an OSC 7501 payload says."""

    working: Shape = NEVER  # a turn is under way
    blocked: Shape = NEVER  # the agent waits for an answer
    error: Shape = NEVER  # the turn has failed; this is read only from a payload


class Wordings(Section):
    """What the agent says, mostly of a failure. Every profile adds its own to the generic ones."""

    billing: Wording = NEVER  # the account needs payment
    stopped: Wording = NEVER  # the agent has stopped continuing by itself
    cancelled: Wording = NEVER  # the person has cancelled the agent's own wait for a reset
    oversize: Wording = NEVER  # a request that is too large, which is often worded like a limit
    lifted: Wording = NEVER  # the limit has reset, and the agent waits to be told to go on
    automatic: Wording = NEVER  # the agent will continue by itself after a limit
    retrying: Wording = NEVER  # the agent is trying again by itself
    countdown: Wording = NEVER  # the agent's own count of its tries, which holds even over an idle input box
    warning: Wording = NEVER  # a notice that is no failure
    usage: Wording = NEVER  # a usage limit has been reached
    short_window: Wording = NEVER  # a limit that never lasts half a day
    reset: Wording = NEVER  # what stands before a reset time
    reset_seconds: Wording = NEVER  # what stands before a bare number of seconds
    attention: Wording = NEVER  # failures that trying again cannot mend, such as an expired login
    login: Wording = NEVER  # of those failures, the ones that a login mends
    context: Wording = NEVER  # of those failures, the ones that compacting mends
    error: Wording = NEVER  # failures that are known to pass
    unplaced: Wording = NEVER  # any other error
    interrupted: Wording = NEVER  # the person ended the turn, which is no failure
    sandbox: Wording = NEVER  # a dialog says that a yes widens or leaves the sandbox
    reserved: Wording = NEVER  # a dialog says that the person's own rule in the agent asks
    welcome: Wording = NEVER  # the banner over an empty conversation; no reply may fit it
    shell: Wording = NEVER  # a shell's prompt, which shows that the agent has gone


class Profile(Section):
    name: str
    version: Literal[1]  # the version of this format
    description: str = ""  # a remark for people who read the file
    revised: Annotated[str, Field(pattern=r"^(\d{4}-\d\d-\d\d)?$")] = ""  # the date of the last change, as YYYY-MM-DD
    # how to tell its process from other programs, and from its own runs without an interface
    process: Process = Process()
    folder: Folder = Folder()  # where it works
    permissions: Permissions = Permissions()  # where it keeps your own rules
    hooks: HookTable | None = None  # what `connect` writes, and how a hook's payload is read
    conversation: ConversationProfile = ConversationProfile()  # how its conversation is found and resumed
    wake: tuple[Annotated[str, Field(pattern=r"^\S+$")], ...] = ()  # words in the output that cause a capture at once
    compact: Annotated[str, Field(pattern=r"^(/[-A-Za-z0-9_ ]{1,60})?$")] = ""  # the command that compacts its context
    # the command that begins a new conversation, for `send --fresh`
    new_conversation: Annotated[str, Field(pattern=r"^(/[-A-Za-z0-9_ ]{1,60})?$")] = ""
    pulse: Shape = NEVER  # finds a frame of the spinner in the output
    ending: Shape = NEVER  # in the output: the turn seems to have ended, which causes a capture at once
    paste: bool = True  # text is sent as a bracketed paste
    submit_delay: float = Field(default=0.3, ge=0, le=10)  # the seconds between a text and its Enter
    completes: Shape = NEVER  # text that would leave a list of completions open, so a space is typed after it
    confirm_delay: float = Field(default=0, ge=0, le=10)  # the seconds for which a new dialog may ignore keys
    margins: Margins | None = None  # what is drawn beside the conversation
    input: Input = Input()  # the input box, and the signs of work around it
    covers: tuple[Cover, ...] = ()  # the views that hide the conversation
    messages: tuple[MessageStart, ...] = ()  # the rows that start each kind of message; the first match wins
    menus: Menus = Menus()  # how options are drawn in a framed menu
    panels: Panels | None = None  # how options are drawn in a panel at the foot of the screen
    questions: Questions | None = None  # how options are asked line by line, as in `(Y)es/(N)o`
    dialogs: tuple[DialogShape, ...] = ()  # the words that tell each kind of dialog; the first match wins
    menuless: tuple[Menuless, ...] = ()  # the dialogs that have no options
    title: Evidence = Evidence()  # what the pane's title says of its state
    announced: Evidence = Evidence()  # what an OSC 7501 payload says of its state, with the keys of `title`
    wordings: Wordings = Wordings()  # its words for failures and limits
    interrupt: tuple[str, ...] = ()  # the tmux keys with which the person ends a turn, and never the program
    usage: UsageRecord | None = None  # where it records its requests to the model

    @property
    def has_interface(self) -> bool:
        return bool(self.input.shapes)

    @cached_property
    def starts_that_fit(self) -> Callable[[str], list[tuple[MessageStart, int]]]:
        """For a row, each kind of message whose `start` matches, and where that ends. Most rows stay for a while."""
        kinds = self.messages
        return lru_cache(256)(lambda row: [(each, found.end()) for each in kinds if (found := each.start.match(row))])


def build_profile(name: str, data: dict[str, Any], generic: dict[str, Any], *, is_builtin: bool = False) -> Profile:
    """Raises pydantic.ValidationError. The tests have checked a built-in profile's regexes."""
    own, inherited = data.get("wordings", {}), generic.get("wordings", {})
    if isinstance(own, dict) and isinstance(inherited, dict) and own != inherited:
        own = {key: _listed(own.get(key, [])) + _listed(inherited.get(key, [])) for key in inherited | own}
    return Profile.model_validate({**data, "name": name, "wordings": own}, context=BUILTIN if is_builtin else name)


def with_later_wordings(own: dict[str, Any], shipped: dict[str, Any]) -> dict[str, Any]:
    """A user's generic profile may be older than some kinds of wording, which the built-in profiles rely on."""
    kinds = ("oversize", "lifted", "interrupted", "sandbox", "reserved", "welcome", "login", "context")
    return own | {"wordings": {key: shipped["wordings"][key] for key in kinds} | own.get("wordings", {})}


def with_protections(own: Profile, shipped: Profile) -> Profile:
    """A user's copy of a profile keeps what the built-in one knows beyond the screen, unless it says otherwise."""
    kept = {"folder", "permissions", "hooks", "conversation", "usage", "interrupt", "compact", "new_conversation"}
    lacking = kept - own.model_fields_set
    return own.model_copy(update={key: getattr(shipped, key) for key in lacking})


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
    if process.interface_flags and not set(process.interface_flags) & set(arguments):
        return bool(positional)
    return bool(positional) and positional[0] in process.batch_commands

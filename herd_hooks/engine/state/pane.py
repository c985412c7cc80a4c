"""All that the engine knows about one pane, in parts. Each part's docstring names the one module that writes it."""

from collections import deque
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from operator import call
from typing import Any, NamedTuple, TypeVar, cast

from herd_hooks.engine.config import OFF
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.engine.scan.screen_matches import ScreenScanner
from herd_hooks.engine.scan.stream_matches import RuleMatch, StreamScanner
from herd_hooks.engine.state.records import HookCall, Incident, Job, Memory
from herd_hooks.engine.usage import Count
from herd_hooks.engine.work import Conversation, Task
from herd_hooks.rules.llm_verdict import LlmVerdict
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.values import State
from herd_hooks.screen.model import Capture, Dialog, Reading
from herd_hooks.screen.profile import Profile
from herd_hooks.stream.decoder import Decoder

NEVER = float("-inf")
Candidate = tuple[ActiveRule, RuleMatch | None]

Result = TypeVar("Result")

_CACHED_RESULTS = 16


@dataclass(slots=True)
class Intake:
    """What the pane has printed. Written by `observe/intake.py`."""

    decoder: Decoder = field(default_factory=Decoder)
    title_words: str = ""
    announced: str = ""
    screen: ScreenScanner | None = None  # while `output` rules read the screen instead of the stream
    screen_is_news: bool = False
    matched_in_stream: frozenset[ActiveRule] | None = None  # by the last capture; None if that read the screen
    pulse_at: float = NEVER  # when an agent last drew its spinner
    ending_at: float = NEVER  # and when its turn last seemed to end
    held_text_until: float = NEVER  # till then, the frames that are held back may be new text


@dataclass(slots=True)
class Attention:
    """When the pane printed, and when it was captured. Written by `observe/capture_schedule.py`."""

    streamed: bool = True
    last_output: float = NEVER
    has_routine: bool = False
    routine_second: int = -1
    alert_until: float = NEVER
    haste: float = 0  # captures out of turn that led to nothing; it drains with time
    haste_at: float = 0
    capturing: bool = False
    again: bool = False
    began: float = NEVER
    read_at: float = NEVER  # when the last capture began that was more than a glance
    glances_from: float = NEVER  # after one that has not sufficed
    checked_at: float = NEVER  # when a capture last began, or the bytes showed that none was needed
    checked_up_to: int = 0  # the ring's end then
    seen_up_to: int = 0  # the ring's end at the last capture
    novel_up_to: int = 0  # and after the last bytes that were no animation's frames
    styled: bool = False
    wants_buffer: bool = False


@dataclass(slots=True)
class View:
    """What the latest capture showed. Written by `observe/reading.py`."""

    mode: Mode | None = None  # None until the first capture
    facts: PaneFacts = field(default_factory=PaneFacts)
    agent: str | None = None
    agent_left_at: float | None = None
    interface: Profile | None = None  # the agent's profile, if that can read its screen
    capture: Capture = field(default_factory=lambda: Capture(""))
    buffer: str | None = None
    reading: Reading = field(default_factory=lambda: Reading("unknown", 0, ""))
    last_read: tuple[Profile, Capture, Reading] | None = None  # before anything amended the reading
    last_message: str = ""  # an agent's, also while a dialog hides it
    is_quiet: bool = False
    is_steady: bool = False  # an agent's reading counts once two captures agree
    signature: object = None
    signature_since: float = 0


@dataclass(slots=True)
class Motion:
    """How an idle-looking agent's last message changes. Written by `observe/motion.py`."""

    letters: str = ""
    changed_at: float = NEVER
    is_moving: bool = False


@dataclass(slots=True)
class Status:
    """The pane's state. Written by `observe/states.py`."""

    state: State = "unknown"
    confidence: int = 0
    reason: str = "it has not been read yet"
    since: float = 0
    logged_state: State | None = None
    activity: str = ""  # the last state read from the screen, before stalls and signals
    active_at: float = 0


@dataclass(slots=True)
class PromptTrail:
    """What tells one plain prompt from the next. Written by `observe/prompts.py`."""

    settled: str = ""  # as the program left it, before anyone typed
    stream_at_answer: tuple[int, int] | None = None
    stream_at_capture: tuple[int, int] = (0, 0)  # its row and its wipes
    last_shell_prompt: str = ""
    last_question: str = ""


@dataclass(slots=True)
class CommandTrail:
    """The last command of a shell. Written by `observe/exits.py`."""

    was_running: bool = False
    was_ours: bool = False
    rested_at: int = 0  # the ring's end when the shell last waited
    prompt: tuple[str, object] | None = None  # its line and cursor then
    output: str = ""


class Echo(NamedTuple):
    """Something that we typed. Written by `observe/echoes.py`."""

    text: str
    at: float
    rule: str = ""
    matched: str = ""  # what made the rule type it
    prompt: str = ""  # that it answered
    position: int = -1  # in the ring
    rows: range = range(0)  # of the stream, if nothing else is printed first


@dataclass(slots=True)
class Round:
    """The rules that have yet to be tried on one incident, in order."""

    incident: Incident
    candidates: deque[Candidate]
    screen: int = 0  # a hash of what the pane showed when it began
    held_by: str | None = None  # a rule that would have answered; a later one must not answer in its place


@dataclass(slots=True)
class Decisions:
    """Matches and verdicts between two captures. Written by `decide/firing.py`."""

    at_prompt: tuple[int, tuple[RuleMatch, ...]] = (0, ())  # an incident, and the matches that are judged with it
    awaiting_llm: list[Round] = field(default_factory=list)
    verdicts: dict[str, LlmVerdict | str | None] = field(default_factory=dict)  # None: being asked
    unmatched: dict[str, int] = field(default_factory=dict)  # rule: the screen whose buffer it did not match
    last_skips: dict[str, str] = field(default_factory=dict)  # `output` rule: why its last match did nothing


@dataclass(slots=True)
class Delivery:
    """The typing step that is under way; a pane has one at a time. Written by `act/sending.py`."""

    job: Job
    procedure: Generator[Any, Any, Any]
    capture_after: float | None  # None while a send is in flight
    has_sent: bool = False
    is_by_hook: bool = False
    is_deciding: bool = False  # the send in flight settles the step, as Enter does
    has_decided: bool = False
    stopping: str = ""  # why the job ends as soon as the send in flight is answered


@dataclass(frozen=True, slots=True, kw_only=True)
class HookDialog(Dialog):
    """A dialog in the light of what hooks have reported. Made by `observe/hook_dialogs.py`."""

    seen: Dialog  # as the screen alone shows it, which is what tells it from the next
    hook_call: HookCall | None = None  # the call whose whole subject it has
    rivals: tuple[Dialog, ...] = ()  # what else a yes may mean; the strictest verdict holds
    objection: str = ""  # why it is not allowed in any case
    is_approved: bool = False  # through its hook, and yet it stays


def as_seen(dialog: Dialog) -> Dialog:
    return dialog.seen if isinstance(dialog, HookDialog) else dialog


@dataclass(slots=True)
class WaitingHook:
    hook_call: HookCall
    ticket: str
    since: float
    until: float
    stand_in: Reading | None = None  # for a dialog that the screen does not show


@dataclass(slots=True)
class Hooks:
    """What is open between the agent's own hooks and its screen. Written by `observe/hook_reports.py`."""

    waiting: WaitingHook | None = None
    bound: tuple[HookCall, Dialog] | None = None  # the last call that got its dialog, and how that showed then
    unreported: Dialog | None = None  # the last dialog, if no hook told of it
    unreported_left: float | None = None
    failure: str = ""
    failure_counts_from: float = 0
    failure_marks: tuple[str, ...] | None = None  # of the conversation that it ended


@dataclass(slots=True)
class Work:
    """The conversation that is in the pane, and its open tasks. Written by `tasks/`."""

    conversation: Conversation | None = None
    tasks: dict[str, Task] = field(default_factory=dict)  # by id, in their order; only the first can have begun
    job: Job | None = None  # that types the first
    was_interrupted: bool = False  # the first was in flight when the last daemon ended
    check: str | None = None  # the token of the first one's check, while that runs

    @property
    def current(self) -> Task | None:
        return next(iter(self.tasks.values()), None)

    @property
    def is_typing(self) -> bool:
        """Whether a task is being typed, so that a draft in the input box is our own."""
        return self.job is not None and self.job.phase == "typing"

    @property
    def why_unproven(self) -> str | None:
        """Why the agent's word that it has finished does not count."""
        if (task := self.current) is None or not task.is_with_agent:
            return None
        if task.state == "stopped":
            return "its task has failed"
        return "its task has yet to pass its check" if task.check else None


@dataclass(slots=True, eq=False)
class Pane:
    id: str
    stream: StreamScanner
    memory: Memory = field(default_factory=Memory)
    intake: Intake = field(default_factory=Intake)
    attention: Attention = field(default_factory=Attention)
    view: View = field(default_factory=View)
    motion: Motion = field(default_factory=Motion)
    status: Status = field(default_factory=Status)
    trail: PromptTrail = field(default_factory=PromptTrail)
    command: CommandTrail = field(default_factory=CommandTrail)
    echoes: deque[Echo] = field(default_factory=lambda: deque(maxlen=5))
    decisions: Decisions = field(default_factory=Decisions)
    hooks: Hooks = field(default_factory=Hooks)
    work: Work = field(default_factory=Work)
    count: Count = field(default_factory=Count)  # of its usage; written by `decide/overspending.py`
    session_changed_at: float = 0  # when its agent last left one conversation for another, on the steady clock
    delivery: Delivery | None = None
    is_closed: bool = False  # it stays until its last send and programs have been answered
    _cache: Callable[..., Any] = field(
        default_factory=lambda: lru_cache(_CACHED_RESULTS)(call), compare=False, repr=False
    )

    def cached(self, pure: Callable[..., Result], *arguments: Hashable) -> Result:
        """Call a costly pure function, or return its recent result.

        Each pane has its own cache. A status goes through all panes in turn, so a shared one would miss every time.
        """
        return cast(Result, self._cache(pure, *arguments))

    @property
    def mode(self) -> Mode | None:
        return self.view.mode

    @property
    def is_off(self) -> bool:
        return self.mode is not None and self.mode.name == OFF

    @property
    def is_on(self) -> bool:
        """Until its first capture, a pane is neither on nor off."""
        return self.mode is not None and self.mode.name != OFF

    @property
    def facts(self) -> PaneFacts:
        return self.view.facts

    @property
    def reading(self) -> Reading:
        return self.view.reading

    @property
    def question(self) -> str:
        return self.reading.dialog.question if self.reading.dialog else self.reading.prompt.strip()

    @property
    def subject(self) -> str:
        return self.reading.dialog.subject if self.reading.dialog else ""

    @property
    def idle_period(self) -> Incident | None:
        """The agent's, if its turn has ended for good and it shows nothing else now."""
        return self.memory.incidents.get("turn") if self.reading.state == "idle" else None

    def rule_of(self, job: Job) -> ActiveRule | None:
        """The rule in force that has the id of the job's."""
        return self.mode.by_id.get(job.rule) if self.mode else None

    def runs(self, globs: tuple[str, ...]) -> bool:
        return any(fnmatchcase(name, glob) for glob in globs for name in (self.facts.command, self.facts.program.name))

"""All that the engine knows about one pane."""

from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from herd_hooks.engine.facts import PaneFacts
from herd_hooks.engine.scan.screen_matches import ScreenScanner
from herd_hooks.engine.scan.stream_matches import Sighting, StreamScanner
from herd_hooks.engine.state.records import Memory
from herd_hooks.rules.llm_verdict import LlmVerdict
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.values import State
from herd_hooks.screen.model import Capture, Reading
from herd_hooks.screen.profile import Profile
from herd_hooks.stream.decoder import Decoder

NEVER = float("-inf")


@dataclass(slots=True)
class Status:
    state: State = "unknown"
    confidence: int = 0
    reason: str = "it has not been read yet"
    since: float = 0


@dataclass(slots=True)
class Attention:
    """When the pane printed, and when it was looked at."""

    last_output: float = NEVER
    has_routine: bool = False
    routine_second: int = -1
    alert_until: float = NEVER
    haste: float = 0  # looks out of turn that led to nothing; it drains with time
    haste_at: float = 0
    looking: bool = False
    again: bool = False
    began: float = NEVER
    seen_up_to: int = 0  # the ring's end at the last look
    styled: bool = False
    wants_buffer: bool = False


@dataclass(slots=True)
class Delivery:
    """The typing step that is under way. A pane has one at a time."""

    job: int
    procedure: Generator[Any, Any, Any]
    look_after: float | None = None  # None while a send is in flight


@dataclass(slots=True, eq=False)
class Pane:
    id: str
    stream: StreamScanner
    on_slow: Callable[[ActiveRule], None]
    memory: Memory = field(default_factory=Memory)
    decoder: Decoder = field(default_factory=Decoder)
    attention: Attention = field(default_factory=Attention)
    streamed: bool = True
    is_closed: bool = False
    screen_is_news: bool = False
    title_words: str = ""
    announced: str = ""

    # From the latest look. `mode` is None until the first.
    mode: Mode | None = None
    facts: PaneFacts = field(default_factory=PaneFacts)
    agent: str | None = None
    interface: Profile | None = None  # the agent's profile, if that can read its screen
    capture: Capture = field(default_factory=lambda: Capture(""))
    buffer: str | None = None
    reading: Reading = field(default_factory=lambda: Reading("unknown", 0, ""))
    is_quiet: bool = False
    is_steady: bool = False  # an agent's reading counts once two looks agree
    signature: object = None
    signature_since: float = 0
    screen: ScreenScanner | None = None  # while `output` rules read the screen instead of the stream

    status: Status = field(default_factory=Status)
    logged_state: State | None = None
    activity: str = ""  # the last state read from the screen, before stalls and signals
    active_at: float = 0
    agent_left_at: float | None = None

    waiting_sightings: list[Sighting] = field(default_factory=list)  # on the prompt, so judged with it
    asking_sightings: dict[str, tuple[Sighting, int]] = field(default_factory=dict)  # LLM call: sighting, screen
    verdicts: dict[str, LlmVerdict | str | None] = field(default_factory=dict)  # None: being asked
    unmatched: dict[str, int] = field(default_factory=dict)  # rule: the screen whose buffer it did not match
    last_skips: dict[str, str] = field(default_factory=dict)  # `output` rule: why its last match did nothing
    delivery: Delivery | None = None
    echoes: deque[tuple[str, float]] = field(default_factory=lambda: deque(maxlen=5))
    stream_at_answer: tuple[int, int] | None = None
    settled_prompt: str = ""  # as the program left it, before anyone typed
    answered_prompt: tuple[str, float] = ("", NEVER)
    context_starts: tuple[str, str] = ("", "")  # the last shell prompt and the last closed question

    @property
    def location(self) -> str:
        return f"{self.facts.session}:{self.facts.window}"

    @property
    def question(self) -> str:
        return self.reading.dialog.question if self.reading.dialog else self.reading.prompt.strip()

    def runs(self, globs: tuple[str, ...]) -> bool:
        return any(fnmatchcase(name, glob) for glob in globs for name in (self.facts.command, self.facts.program.name))

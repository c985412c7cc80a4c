"""The table of requests: a class for each, with its arguments, the type of its reply, and how it reaches other hosts.

`asking.ask` sends one. The control server, the routing to hosts and the bridge all go by this table.
"""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, dataclass_transform

from herd_hooks.errors import HerdError
from herd_hooks.system.tmux.scope import Scope
from herd_hooks.text.naming import split_address

if TYPE_CHECKING:
    from herd_hooks.client import replies  # noqa: F401 (the rows name its types)

Reply = TypeVar("Reply")

TABLE: dict[str, type["Request[Any]"]] = {}
_ADDRESSES = ("pane", "panes", "question", "ids")  # the arguments that may begin with `HOST/`


class Reach(Enum):
    HERE = auto()  # it never goes to another host
    READS = auto()  # it may, and changes nothing there
    CHANGES = auto()  # it may, with a time limit, so that it never takes effect after it was reported as failed


@dataclass_transform(field_specifiers=(field,))
@dataclass(eq=False)
class Request(Generic[Reply]):
    """A row of the table. Its fields are the arguments. One that has its default is not sent."""

    name: ClassVar[str]  # on the control socket and the link
    reach: ClassVar[Reach]
    is_slow: ClassVar[bool]  # an empty reply comes first, which lifts the client's time limit
    needs_daemon: ClassVar[bool]  # if not, `local.py` does the work, in the asking process or in the host's bridge

    host: str | None = field(default=None, kw_only=True)

    def __init_subclass__(
        cls, name: str = "", reach: Reach = Reach.HERE, *, is_slow: bool = False, needs_daemon: bool = True
    ) -> None:
        super().__init_subclass__()
        cls.name, cls.reach, cls.is_slow, cls.needs_daemon = name, reach, is_slow, needs_daemon
        if name:
            TABLE[name] = cls

    def __new__(cls, *_: Any, **__: Any) -> Self:
        return super().__new__(cls.as_dataclass())

    @classmethod
    def as_dataclass(cls) -> type[Self]:
        """Give the row its fields at its first use. Doing so for all rows would slow each command's start."""
        return cls if "__init__" in vars(cls) else dataclass(cls, eq=False, repr=False)

    def arguments(self) -> dict[str, Any]:
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return {each.name: value for each, value in values if each.default is MISSING or value != each.default}

    def only_waits(self) -> bool:
        """Whether it ends when its client goes. Any other request is seen through."""
        return isinstance(self, Stream) or (self.is_slow and self.reach is not Reach.CHANGES)

    def split_host(self) -> tuple[str | None, Self]:
        """The host that `host` or a `HOST/` names, or None, and the request in that host's own terms."""
        hosts: set[str | None] = {self.host} if self.host else set()
        plain: dict[str, Any] = {"host": None}
        for key in _ADDRESSES:
            given = getattr(self, key, None)
            pairs = [split_address(each) for each in ([given] if isinstance(given, str) else given or ())]
            if any(host for host, _ in pairs):
                hosts |= {host for host, _ in pairs}
                plain[key] = (pairs[0][1] or None) if isinstance(given, str) else [name for _, name in pairs]
        if len(hosts) > 1:
            raise HerdError("one request cannot concern several hosts; name one at a time")
        return next(iter(hosts), None), replace(self, **plain)


class Stream(Request[Reply]):
    """A request with any number of replies. It ends when its client goes."""


# What the daemon knows. With `all`, also what the linked hosts have told it.


class Status(Request["replies.Status"], name="status"):
    all: bool = False


class Inbox(Request["replies.Inbox"], name="inbox"):
    pass


class Queue(Request["replies.Queue"], name="queue"):
    all: bool = False


class Hosts(Request["replies.Hosts"], name="hosts"):
    retry: bool = False  # first try the links that are down


class Watch(Stream["replies.Change"], name="watch"):
    """The status, now and after each change, and the log's new entries."""

    all: bool = False


class Events(Stream["replies.Change"], name="events"):
    """An empty reply, after which no new entry of the log is missed."""

    all: bool = False


# Questions and tasks.


class Answer(Request["replies.Answered"], name="answer", reach=Reach.CHANGES, is_slow=True):
    """The reply comes once the answer has taken effect."""

    question: str  # its id, or a pane that has just one
    by: str
    reply: dict[str, Any]  # the fields of the engine's `Reply`


class Send(Request["replies.Queue"], name="send", reach=Reach.CHANGES):
    panes: Sequence[str]
    text: str
    ids: Sequence[str] | None = None  # one for each pane; a linking host chooses them


class SendTasks(Request["replies.Queue"], name="send-tasks", reach=Reach.CHANGES):
    """Each text for each pane, or else for a project's pool. `Send` is the plain case, which every release knows."""

    texts: Sequence[str]
    panes: Sequence[str] = ()
    project: str | None = None
    check: str | None = None  # None is the project's
    no_check: bool = False
    tries: int | None = None
    first: bool = False
    fresh: bool = False
    ids: Sequence[str] | None = None  # one for each task; a linking host chooses them


class Retry(Request["replies.Queue"], name="retry", reach=Reach.CHANGES):
    """Put failed or dropped tasks back, where they were or in `pane`."""

    ids: Sequence[str]
    pane: str | None = None


class MoveToFront(Request["replies.Queue"], name="move-to-front", reach=Reach.CHANGES):
    ids: Sequence[str]


class Tasks(Request["replies.Tasks"], name="tasks", reach=Reach.READS, needs_daemon=False):
    """The open tasks and, with `since`, those that have ended since then. Each is a row as in the report."""

    since: float | None = None


class WaitForTasks(Request["replies.TasksWaited"], name="wait-for-tasks", reach=Reach.READS, is_slow=True):
    ids: Sequence[str]
    seconds: float | None


class Dequeue(Request["replies.Removed"], name="dequeue", reach=Reach.CHANGES):
    ids: Sequence[str]


class Dropped(Request["replies.Dropped"], name="dropped", reach=Reach.READS, needs_daemon=False):
    pass


class ForgetDropped(Request["replies.Done"], name="forget-dropped", reach=Reach.CHANGES, needs_daemon=False):
    ids: Sequence[str]


class Outcome(Request["replies.Outcome"], name="fate", reach=Reach.READS, is_slow=True):
    """Whether an answer or a task, whose reply a broken link has lost, took effect."""

    about: str  # the id of the question or the task
    limit: float  # the lost request's


# Lost agents. Where `ids` is None, that stands for all of them.


class Lost(Request["replies.LostAgents"], name="lost", reach=Reach.READS):
    pass


class Restore(Request["replies.LostAgents"], name="restore", reach=Reach.CHANGES, is_slow=True):
    """The reply comes once each is back, or has failed."""

    ids: Sequence[str] | None


class ForgetLost(Request["replies.LostAgents"], name="forget-lost", reach=Reach.CHANGES):
    ids: Sequence[str] | None


class ClaimLost(Request["replies.Claimed"], name="claim-lost"):
    """The asking process is about to become that agent."""

    id: str
    pid: int
    path: str  # its PATH


# Panes. Where `pane` may be None, that stands for the whole server.


class Why(Request["replies.Explanation"], name="why", reach=Reach.READS):
    pane: str


class Wait(Request["replies.PaneStatus"], name="wait", reach=Reach.READS, is_slow=True):
    pane: str
    states: Sequence[str]
    seconds: float | None


class Signal(Request["replies.Done"], name="signal", reach=Reach.CHANGES):
    pane: str
    state: str
    data: Any = None


class Cancel(Request["replies.Cancelled"], name="cancel", reach=Reach.CHANGES):
    pane: str | None = None


class Rearm(Request["replies.Rearmed"], name="rearm", reach=Reach.CHANGES):
    pane: str | None = None


class Find(Request["replies.Found"], name="find", reach=Reach.READS, needs_daemon=False):
    target: str  # any that tmux takes


class Modes(Request["replies.Modes"], name="modes", reach=Reach.READS, needs_daemon=False):
    pane: str | None


class SetMode(Request["replies.ModeSet"], name="mode", reach=Reach.CHANGES, needs_daemon=False):
    pane: str | None
    scope: Scope
    mode: str | None  # None inherits the wider one again
    seconds: float | None = None


class SetPaused(Request["replies.PauseSet"], name="pause", reach=Reach.CHANGES, needs_daemon=False):
    pane: str | None
    paused: bool
    seconds: float | None = None


class Screen(Stream["replies.Screen"], name="screen", reach=Reach.READS, needs_daemon=False):
    """The screen with its colours, each time that it changes."""

    pane: str


class Record(Stream["replies.Output"], name="record"):
    """The bytes that the pane prints."""

    pane: str


# The log.


class Log(Stream["replies.Entries"], name="log", reach=Reach.READS, needs_daemon=False):
    """The last `count` entries that the query wants, then a reply with none, and with `follow` the new ones."""

    query: dict[str, Any]  # the fields of `LogQuery`
    count: int | None
    follow: bool


class Report(Request["replies.Report"], name="report", reach=Reach.READS, needs_daemon=False):
    since: float | None
    until: float | None


# The daemon's own affairs.


class Refresh(Request["replies.Done"], name="refresh"):
    """Take up changed config files and tmux options now."""


class Bind(Request["replies.Done"], name="bind"):
    """Bind the keys that the tmux options name."""


class Probe(Request["replies.RoundTrip"], name="probe"):
    pane: str  # a scratch pane of `doctor`


class HookTable(Request["replies.HookTable"], name="hook-table"):
    """How to read the payloads of an agent's hooks."""

    agent: str


class Hook(Request["replies.HookVerdict"], name="hook"):
    """A call of an agent's hook."""

    agent: str
    pid: int
    pane: str | None
    session: str | None
    gives_up: float  # on the monotonic clock
    call: dict[str, Any] | None = None  # the fields of the engine's `Call`
    ending: dict[str, Any] | None = None  # those of its `Ending`
    windows: list[list[Any]] | None = None  # those of each `Window` that its status line was given


class Link(Stream["replies.Greeting"], name="link"):
    """The bridge's feed: a greeting, and then the changes and pongs that docs/development.md describes."""

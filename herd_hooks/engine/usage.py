"""What the agents have used, as the daemon counts it for the engine. Money is in dollars, and times are wall-clock."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from herd_hooks.engine.facts import Checkout
from herd_hooks.engine.status_types import Usage
from herd_hooks.engine.work import Conversation
from herd_hooks.text.usage import dollars

BUDGET_PERIOD = 86_400
RECORD_LAGS = 1  # an agent writes a request to its record within this many seconds of showing its reply


@dataclass(frozen=True, slots=True)
class Bill:
    """The sum of some requests. `priced` is the cost of those whose model has a price."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    priced: float = 0
    unpriced: tuple[str, ...] = ()  # the other models

    def as_usage(self, *, is_whole: bool = True) -> Usage | None:
        """None without a request, since that cannot be told from a record that was not found."""
        if not (self.input or self.output or self.cache_read or self.cache_write):
            return None
        return {
            "input": self.input,
            "output": self.output,
            "cache_read": self.cache_read,
            "cache_write": self.cache_write,
            "cost": round(self.priced, 6) if is_whole and not self.unpriced else None,
        }


class Window(NamedTuple):
    """How full one window of a plan was."""

    name: str
    used: float  # percent
    resets_at: float
    seen_at: float


class Spent(NamedTuple):
    """What one conversation has cost within the budget's period."""

    folder: str
    checkout: Checkout
    bill: Bill


class Grant(NamedTuple):
    """What the person has allowed beyond a budget, for one period."""

    budget: str  # a key of `projects`, or "" for the budget of the settings
    dollars: float
    time: float


class Budget(NamedTuple):
    key: str  # of its project, or "" for that of the settings
    amount: float  # as it is set
    limit: float  # with what the person has granted beyond it
    spent: float
    unpriced: tuple[str, ...]  # the models that `spent` leaves out

    @property
    def name(self) -> str:
        return f"the budget of {self.key}" if self.key else "the budget"

    @property
    def standing(self) -> str:
        return f"{self.name} is spent: {dollars(self.spent)} of {dollars(self.limit)} in the last 24 hours"


class Subject(NamedTuple):
    """A conversation whose usage is to be counted."""

    conversation: Conversation
    folder: str
    checkout: Checkout
    project: str
    is_working: bool
    has_replied: bool
    complete_at: float  # on the steady clock: from then on, its record has all that led to the pane's state


@dataclass(frozen=True, slots=True)
class Count:
    """The latest count of a pane's conversation."""

    conversation: str = ""
    session: str | None = None
    began_at: float = float("-inf")  # on the steady clock
    plan: str = ""
    bill: Bill = Bill()
    bad_rows: int = 0
    problem: str = ""  # why requests may be missing from the bill


@dataclass(frozen=True, slots=True)
class Accounts:
    """What holds across panes."""

    windows: Mapping[str, tuple[Window, ...]] = field(default_factory=dict)  # by plan
    spent: tuple[Spent, ...] | None = None  # None until it is counted, which it is only under a budget
    grants: tuple[Grant, ...] = ()

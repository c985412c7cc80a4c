"""What every part of the engine shares while it handles one event."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from random import Random

from herd_hooks.engine.config import Config
from herd_hooks.engine.effects import Changed, Effect, Log, Save
from herd_hooks.engine.facts import Now
from herd_hooks.engine.notice import Notice
from herd_hooks.engine.scan.pattern_time import PatternTime, Timed, Value
from herd_hooks.engine.state.pane import NEVER, Pane
from herd_hooks.engine.state.records import Job, Question, SharedMemory
from herd_hooks.engine.state.timers import Timers
from herd_hooks.engine.usage import Accounts, Budget, Grant
from herd_hooks.engine.work import Lost, Task
from herd_hooks.log import events as logged
from herd_hooks.rules.mode import ActiveRule

_NOTIFY_SLOW_EVERY = 600
_FREQUENT = (logged.Start, logged.Dispatch)  # so they do not say where the pane is


@dataclass(slots=True)
class Editor:
    """An agent in a checkout. Written by `observe/editors.py`."""

    root: str
    last_row: str | None = None  # a digest of the last edit on its screen; None while it has the checkout to itself
    edited_at: float = NEVER
    warned_at: float = NEVER


@dataclass(slots=True)
class Resume:
    """A conversation that is back, and has not gone on yet. Written by `tasks/returns.py`."""

    repeats_task: bool = True  # its history may lack the task
    sends_task: bool = False  # it has no trace of the task, and so nothing to go on from
    was_ready: bool = False  # it has loaded its history, for which it may look busy
    job: Job | None = None  # that tells it to go on


@dataclass(slots=True)
class Context:
    config: Config
    zone: tzinfo
    random: Random
    panes: dict[str, Pane] = field(default_factory=dict)  # written by `core.py`
    pool: dict[str, dict[str, Task]] = field(default_factory=dict)  # by project and id; written by `tasks/life.py`
    shared: SharedMemory = field(default_factory=SharedMemory)
    timers: Timers = field(default_factory=Timers)
    now: Now = field(default_factory=lambda: Now(0, 0))
    effects: list[Effect] = field(default_factory=list)
    pattern_time: PatternTime = field(default_factory=PatternTime)
    slow_until: dict[tuple[str, str], float] = field(default_factory=dict)
    # These four are written by `decide/overspending.py`.
    accounts: Accounts | None = None
    grants: set[Grant] = field(default_factory=set)
    budgets: dict[str, Budget] = field(default_factory=dict)  # by key
    limited_since: float = 0  # when the limits on usage may last have changed
    programs: set[str] = field(default_factory=set)  # the tokens of all panes' `run` and `tmux` steps under way
    stops: dict[str, Question] = field(default_factory=dict)  # those without a pane, by id
    lost: dict[str, Lost] = field(default_factory=dict)  # by conversation, as are the next two
    resumes: dict[str, Resume] = field(default_factory=dict)
    unseen: set[str] = field(default_factory=set)  # the last daemon has left them, and no capture has shown them since
    is_all_paused: bool = False
    editors: dict[str, Editor] = field(default_factory=dict)  # by pane
    _second: tuple[datetime, datetime] | None = None  # in UTC and in the zone

    @property
    def local_time(self) -> datetime:
        """The zone is asked once a second, because that is slow and each reading of a screen needs the time."""
        exact = datetime.fromtimestamp(self.now.wall, UTC)
        second = exact.replace(microsecond=0)
        if self._second is None or self._second[0] != second:
            self._second = (second, second.astimezone(self.zone))
        return self._second[1].replace(microsecond=exact.microsecond)

    def iso(self, wall: float) -> str:
        return datetime.fromtimestamp(wall, self.zone).isoformat(timespec="seconds")

    def log(self, pane: Pane | None, event: logged.Event) -> None:
        place = _place_of(pane, event) if pane else None
        self.effects.append(Log(logged.Record(self.now.wall, event, place, self.now.steady)))

    def notify(
        self,
        pane: Pane | None,
        rule: str | None,
        text: str,
        *,
        about: str | None = None,
        question: str | None = None,
        message: str | None = None,
        quotes_pane: bool = True,
    ) -> None:
        self.log(pane, logged.Notify(text, rule=rule, text=text, about=about, question=question, message=message))
        if pane is None:
            alone = Notice(None, None, None, rule, text, about=about, question=question, quotes_pane=quotes_pane)
            self.effects.append(alone)
            return
        facts = pane.facts
        who = (facts.index, pane.view.agent, facts.path, facts.checkout.branch or None)
        notice = Notice(pane.id, facts.session, facts.window, rule or "", text, *who, about, question, quotes_pane)
        self.effects.append(notice)

    def remember(self, pane: Pane, *, at_once: bool = False) -> None:
        self.effects += (Save(pane.id, at_once), Changed(pane.id))

    def new_token(self) -> str:
        return f"{self.random.getrandbits(48):012x}"

    def timed(self, pane_id: str) -> Timed:
        """The way to search in this pane. A search that is given up is logged and notified, once in ten minutes."""

        def run(active: ActiveRule, search: Callable[[float], Value]) -> Value:
            try:
                return self.pattern_time.run((pane_id, active.id), self.now.steady, search)
            except TimeoutError:
                if not self.was_too_slow(pane_id, active):
                    self._report_slow(pane_id, active)
                raise

        return run

    def was_too_slow(self, pane_id: str, active: ActiveRule) -> bool:
        return self.now.steady < self.slow_until.get((pane_id, active.digest), -1)

    def _report_slow(self, pane_id: str, active: ActiveRule) -> None:
        self.slow_until = {key: until for key, until in self.slow_until.items() if until > self.now.steady}
        reason = f"its pattern is too slow for some text in {pane_id}, which it skips; simplify the pattern"
        self.log(None, logged.Error(reason, rule=active.id))
        if all(digest != active.digest for _, digest in self.slow_until):
            self.effects.append(Notice("", "", "", active.id, f"rule {active.id}: {reason}", quotes_pane=False))
        self.slow_until[pane_id, active.digest] = self.now.steady + _NOTIFY_SLOW_EVERY


def _place_of(pane: Pane, event: logged.Event) -> logged.Place:
    facts = pane.facts
    if isinstance(event, _FREQUENT):
        return logged.Place(pane.id, facts.session, facts.window)
    branch = facts.checkout.branch or None
    return logged.Place(pane.id, facts.session, facts.window, facts.index, pane.view.agent, facts.path, branch, True)

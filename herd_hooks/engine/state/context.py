"""What every part of the engine shares while it handles one event."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from random import Random

from herd_hooks.engine.config import Config
from herd_hooks.engine.effects import Changed, Effect, Log, Save
from herd_hooks.engine.facts import Now
from herd_hooks.engine.notice import Notice
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import SharedMemory
from herd_hooks.engine.state.timers import Timers
from herd_hooks.rules.mode import ActiveRule
from herd_hooks.rules.patterns import TIME_LIMIT

_FREQUENT = ("start", "dispatch")  # so they do not say where the pane is


@dataclass(slots=True)
class Context:
    config: Config
    zone: tzinfo
    random: Random
    shared: SharedMemory = field(default_factory=SharedMemory)
    timers: Timers = field(default_factory=Timers)
    now: Now = field(default_factory=lambda: Now(0, 0))
    effects: list[Effect] = field(default_factory=list)

    @property
    def local_time(self) -> datetime:
        return datetime.fromtimestamp(self.now.wall, self.zone)

    def log(self, event: str, pane: Pane | None, rule: str | None, reason: str | None, **more: object) -> None:
        entry = {
            "time": self.now.wall,
            "event": event,
            "pane": pane and pane.id,
            "session": pane and pane.facts.session,
            "window": pane and pane.facts.window,
            "rule": rule or None,
            "reason": reason,
        }
        if pane and event not in _FREQUENT:
            facts = pane.facts
            entry |= {"index": facts.index, "agent": pane.view.agent, "folder": facts.path}
            entry["branch"] = facts.checkout.branch or None
        self.effects.append(Log(entry | more))

    def notify(self, pane: Pane, rule: str | None, text: str, **more: object) -> None:
        self.log("notify", pane, rule, text, text=text, **more)
        facts = pane.facts
        who = (facts.index, pane.view.agent, facts.path, facts.checkout.branch or None)
        self.effects.append(Notice(pane.id, facts.session, facts.window, rule or "", text, *who))

    def remember(self, pane: Pane, *, at_once: bool = False) -> None:
        self.effects += (Save(pane.id, at_once), Changed(pane.id))

    def new_token(self) -> str:
        return f"{self.random.getrandbits(48):012x}"

    def quarantine(self, active: ActiveRule) -> None:
        for mode in self.config.modes.values():
            if twin := mode.by_id.get(active.id):
                twin.is_quarantined |= twin.digest == active.digest
        active.is_quarantined = True
        reason = f"its pattern ran past {TIME_LIMIT * 1000:.0f} ms, so the rule is quarantined; simplify the pattern"
        self.log("error", None, active.id, reason)
        self.effects.append(Notice("", "", "", active.id, f"rule {active.id}: {reason}"))

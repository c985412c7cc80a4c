"""Run the engine over a recording on a virtual clock. Its captures are real; every other effect is only noted.

A recording cannot wait for us. So where its own person or script moved on, at a marker or an answer, the screen
is held still for as long as a program that waits would have shown it. Times in the report leave those holds out.
"""

import time
from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path

from herd_hooks.engine import effects, events
from herd_hooks.engine.config import Config
from herd_hooks.engine.core import Engine
from herd_hooks.engine.facts import Now, PaneFacts, Program
from herd_hooks.log.conversion import as_entry
from herd_hooks.log.entries import Entry
from herd_hooks.rules.steps import LITERAL
from herd_hooks.system.machine.clock import local_zone
from herd_hooks.tools.recording.asciicast import INPUT, MARKER, OUTPUT, Cast, CastEvent
from herd_hooks.tools.recording.stage import Stage, open_stage

HOLD = 2.5
_BEFORE_AN_ANSWER = 0.5  # enough to fall quiet and be read
_TYPING_PAUSE = 1
_STEP = 1e-4  # what anything takes, so that the clock never stands still
_PANE = "%0"


@dataclass(slots=True)
class Send:
    """One typing action. `keys` stop where it would have waited for the program to react."""

    at: float
    marker: str | None  # the one being held, or else the next
    rule: str
    action: str
    keys: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Replayed:
    sends: list[Send] = field(default_factory=list)
    pending: list[Entry] = field(default_factory=list)
    log: list[Entry] = field(default_factory=list)


def replay(
    cast: Cast, config: Config, *, mode: str, agent: str | None, hold: float = HOLD, linger: float = 0
) -> Replayed:
    """The last screen stays for `hold` and then for `linger`."""
    with open_stage(cast.size) as stage:
        run = _Run(cast, config, stage, _facts_of(cast, mode, agent))
        for event in cast.events:
            run.play(event, hold)
        return run.finish(hold, linger)


def _facts_of(cast: Cast, mode: str, agent: str | None) -> PaneFacts:
    origin = cast.origin
    name = agent or origin.command or "program"
    return PaneFacts(
        session=origin.session or "main",
        window=origin.window or name,
        index="0.0",
        command=origin.command or name,
        path=origin.path or str(Path.cwd()),
        mode_option=mode,
        program=Program("0/0", name, agent=agent),
        echoes=agent is None,
        has_clients=True,
    )


class _Run:
    def __init__(self, cast: Cast, config: Config, stage: Stage, facts: PaneFacts) -> None:
        self._engine = Engine(config, local_zone(), seed=0)
        self._stage, self._facts = stage, facts
        self._result = Replayed()
        self._started = cast.started or time.time()
        self._markers = deque(event.data for event in cast.events if event.kind == MARKER)
        self._clock = self._position = 0.0  # the engine's time, and the recording's
        self._last_output = 0.0
        self._typing_until = -1.0
        self._dispatched: Entry | None = None  # the typing step whose first keys are yet to come
        self._feed(events.Noticed(_PANE, streamed=True))

    def play(self, event: CastEvent, hold: float) -> None:
        self._pass(event.at - self._position)
        self._position = event.at
        self._stage.play(event)
        if event.kind == OUTPUT and event.data:
            self._last_output = self._clock
            self._feed(events.Output(_PANE, event.data.encode()))
        elif event.kind == MARKER:
            self._pass(hold, is_held=True)
            self._markers.popleft()
        elif event.kind == INPUT:
            # Only before an answer's first key, or a long draft would last for minutes.
            if event.at > self._typing_until:
                self._pass(self._last_output + min(hold, _BEFORE_AN_ANSWER) - self._clock, is_held=True)
            self._typing_until = -1 if event.data.endswith(("\r", "\n")) else event.at + _TYPING_PAUSE

    def finish(self, hold: float, linger: float) -> Replayed:
        self._pass(self._last_output + hold - self._clock, is_held=True)
        self._pass(linger)
        self._feed(events.Tick())
        waiting = (job for job in self._engine.pending(_PANE) if not job["has_begun"])
        self._result.pending += ({key: job[key] for key in ("rule", "action", "due_in", "held")} for job in waiting)
        return self._result

    def _pass(self, seconds: float, *, is_held: bool = False) -> None:
        end = self._clock + max(0, seconds)
        while True:
            due = self._engine.next_due()
            step = max(0, (end if due is None else min(due, end)) - self._clock)
            self._clock += step
            self._position += 0 if is_held else step
            if due is None or due > end:
                return
            self._feed(events.Tick())

    def _feed(self, event: events.Event) -> None:
        waiting = deque([event])
        while waiting:
            self._clock += _STEP
            produced = self._engine.handle(waiting.popleft(), Now(self._clock, self._started + self._clock))
            waiting += filter(None, map(self._answer, produced))

    def _answer(self, effect: effects.Effect) -> events.Event | None:
        match effect:
            case effects.TakeCapture():
                captured = self._stage.capture(styled=effect.styled, with_buffer=effect.with_buffer)
                facts = replace(self._facts, alternate=captured.facts.alternate, history=captured.facts.history)
                return replace(captured, pane=_PANE, facts=facts)
            case effects.Send():
                self._note_keys(effect)
                self._facts = replace(self._facts, last_send=effect.token)
                return events.Sent(_PANE, "sent")
            case effects.Run():
                return events.Finished(_PANE, effect.token)
            case effects.Menu():
                return events.Finished(_PANE, effect.token, "a replay has nobody to ask")
            case effects.AskLlm():
                return events.LlmAnswered(_PANE, effect.key, "a replay asks no LLM")
            case effects.Log():
                self._note_entry(as_entry(effect.record))
        return None

    def _note_keys(self, send: effects.Send) -> None:
        sends = self._result.sends
        if step := self._dispatched:
            self._dispatched, rule, action = None, step["rule"], step["reason"]
            sends.append(Send(round(self._position, 3), self._markers[0] if self._markers else None, rule, action))
            self._note({"event": "sent", "rule": rule, "reason": None, "matched": step["matched"], "sent": action})
        sends[-1].keys += (key.removeprefix(LITERAL) if len(key) > 1 else key for key in send.keys)

    def _note_entry(self, entry: Entry) -> None:
        """A send is noted as it begins. That the recording does not go along with it is no failure to report."""
        log = self._result.log
        if entry["event"] == "dispatch" and "matched" in entry:
            self._dispatched = entry
        elif entry["event"] in ("asked", "answered"):
            return  # the recording's own person answers
        elif entry["event"] == "sent":
            if entry["ok"]:
                return
            entry = entry | {"event": "skip", "ok": None, "reason": f"the recording does not react: {entry['reason']}"}
        elif entry["event"] == "notify" and log and log[-1]["event"] == "skip" and "sent" in log[-1]:
            return
        self._note(entry)

    def _note(self, entry: Entry) -> None:
        placeless = {key: value for key, value in entry.items() if key not in ("time", "pane", "session", "window")}
        self._result.log.append({"at": round(self._position, 3), **placeless})

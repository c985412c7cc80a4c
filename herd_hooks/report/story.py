"""One agent's part of the log, taken in event by event. An ordinary program's pane has one too."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from herd_hooks.log import events as logged
from herd_hooks.log.entries import iso
from herd_hooks.report.period import Period
from herd_hooks.report.questions import Questions

_PLACE = ("session", "window", "index", "folder", "branch")
_SETBACKS = ("error", "rate-limited", "limit")  # states, and kinds of dialog
_RESUMING_TRIGGERS = ("state", "stall", "exit")
_TROUBLES = ("stop", "death", "dropped")


@dataclass(slots=True)
class Firing:
    job: int | None
    trigger: str | None = None
    has_waited: bool = False
    is_counted: bool = False


class Story:
    def __init__(self, period: Period, pane: str, server: str | None, agent: str | None) -> None:
        self.pane, self.server, self.agent = pane, server, agent
        self.is_identified = False  # the first release names the agent only with a state
        self.place: dict[str, str | None] = dict.fromkeys(_PLACE)
        self.questions = Questions(period)
        self.tasks: list[dict[str, Any]] = []
        self._period = period
        self._state, self._state_since = "", 0.0
        self._spans: list[tuple[str, float, float]] = []
        self._ended: tuple[str, float] | None = None
        self._firings: dict[str | None, Firing] = {}  # each rule's latest
        self._answering: logged.Answering | None = None  # a rule's, until its outcome is logged
        self._unconfirmed: dict[str, logged.Answering] = {}  # by question: those at which the daemon ended
        self._approved, self._resumed, self._typed = Counter[str](), Counter[str](), Counter[str]()
        self._refused = Counter[str]()
        self._troubles: dict[str, dict[str, Any]] = {}
        self._turns: list[dict[str, Any]] = []
        self._is_declared = False

    def take(self, event: logged.Event, place: logged.Place) -> None:
        if place.session and (isinstance(event, logged.State) or not self._ended):
            known = _PLACE if place.index else _PLACE[:2]
            self.place |= {key: getattr(place, key) or None for key in known}
        match event:
            case logged.State():
                self._take_state(event)
            case logged.Asked():
                self.questions.ask(event)
            case logged.Answering() if event.by == "rule" and self._period.has_begun:
                self._answering = event
            case logged.Answered():
                self._take_answer(event)
            case logged.Blocked():
                self._end_answering(event.job)
                if event.trigger in ("prompt", None) or self._state == "needs-input":
                    self.questions.block(event)
            case logged.Wait():
                self._firing(event.rule, event.job, event.trigger).has_waited = True
                self.questions.set_rules(event.trigger == "prompt")
            case logged.Cancelled():
                self._end_answering(event.job)
                self.questions.set_rules(False)
            case logged.Sent(ok=False) | logged.Action(ok=False):
                self._note_trouble(f"{event.sent} did not work: {event.reason or ''}")
            case logged.Sent() if event.rule:
                self._take_send(event, event.rule)
            case logged.Sent() if event.message and self._period.has_begun:  # its `queued` is no longer kept
                task = {"id": event.message, "text": event.text or "", "queued": None}
                self.tasks.append(task | {"outcome": "sent", "time": self._now()})
            case logged.Turn() if self._period.has_begun:
                turn = {"ending": event.ending or "", "seconds": event.seconds, "words": event.words}
                self._turns.append({"time": self._now(), **turn})
            case logged.Notify() if event.about in _TROUBLES:
                self._note_trouble(event.text)
            case logged.Notify() if event.prompt and event.subject:
                self.questions.name_unlogged(event.prompt, event.subject)
            case logged.Restore(step="back"):
                self._note_trouble(event.reason or "")
            case logged.Gap():
                self._note_trouble("output came too fast to be matched")
            case logged.Error():
                self._note_trouble(event.reason or "")

    def lose_sight(self) -> None:
        """The daemon has ended, so nothing is known of the pane until its next state."""
        self._enter("")
        self.leave_answer_unconfirmed()

    def leave_answer_unconfirmed(self) -> None:
        """The daemon has ended. An answer whose key was about to leave counts as given, unless the next says no."""
        if self._answering:
            self._unconfirmed[self._answering.question], self._answering = self._answering, None
            self.questions.set_rules(True)

    def end(self, how: str) -> None:
        self._enter("")
        self.questions.close_all()
        self._ended = self._ended or (how, self._period.now)

    def _take_state(self, event: logged.State) -> None:
        state, is_declared = event.state or "unknown", bool(event.is_declared)
        if not self._state and state == "working":
            self.questions.close_on_screen()
        self._ended = None
        if state == "exited":
            self.end("exited")
            return
        self._is_declared |= is_declared
        self.questions.follow_state(state, event.reason or "")
        # An ordinary program's changes between these two are not logged, so neither can be said to last.
        self._enter("unknown" if state in ("idle", "working") and not (self.agent or is_declared) else state)

    def _enter(self, state: str) -> None:
        now = self._period.now
        if self._state and now > max(self._state_since, self._period.since):
            is_continued = self._spans and (self._spans[-1][0], self._spans[-1][2]) == (self._state, self._state_since)
            start = self._spans.pop()[1] if is_continued else self._state_since
            self._spans.append((self._state, start, now))
        self._state, self._state_since = state if self._period.is_watched else "", now

    def _firing(self, rule: str | None, job: int | None, trigger: str | None = None) -> Firing:
        if rule not in self._firings or self._firings[rule].job != job:
            self._firings[rule] = Firing(job, trigger)
        return self._firings[rule]

    def _end_answering(self, job: int | None) -> None:
        if self._answering and self._answering.job == job:
            self._answering = None

    def _take_answer(self, answered: logged.Answered) -> None:
        self.questions.answer(answered)
        self._unconfirmed.pop(answered.question, None)
        if self._answering and self._answering.question == answered.question:
            self._answering = None
        is_by_task = answered.rule is None and answered.approves is None  # it has passed over a closing question
        if answered.by == "rule" and not is_by_task:
            self._count(*self._tally_of(answered))

    def _tally_of(self, answer: logged.Answering | logged.Answered) -> tuple[Counter[str], str]:
        """Where a rule's answer is counted, and under which name."""
        firing, is_setback = self._firing(answer.rule, answer.job), answer.kind in _SETBACKS
        if answer.approves and not is_setback:
            return self._approved, answer.subject or answer.text
        if answer.approves is False and answer.kind in ("permission", "edit"):
            return self._refused, answer.subject or answer.text
        is_nudge = answer.kind in ("closing", "stopped") and firing.trigger in _RESUMING_TRIGGERS
        return self._resumed if is_nudge or (is_setback and firing.has_waited) else self._typed, answer.rule or ""

    def _take_send(self, sent: logged.Sent, rule: str) -> None:
        """Count a firing once, however many steps it types. One that answers a question is counted with that."""
        firing = self._firing(rule, sent.job, sent.trigger)
        was_counted, firing.is_counted = firing.is_counted and sent.job is not None, True
        if was_counted or sent.question:
            return
        self.questions.note_rules_answer()
        if sent.trigger in _RESUMING_TRIGGERS or (self._state in _SETBACKS and firing.has_waited):
            self._count(self._resumed, rule)
        elif sent.approves:
            self._count(self._approved, sent.subject or sent.matched or "")
        else:
            self._count(self._typed, rule)

    def _count(self, counts: Counter[str], key: str) -> None:
        if self._period.has_begun:
            counts[key] += 1

    def _note_trouble(self, text: str) -> None:
        if self._period.has_begun:
            count = self._troubles.get(text, {}).get("count", 0)
            self._troubles[text] = {"time": self._now(), "text": text, "count": count + 1}

    def _now(self) -> str:
        return iso(self._period.now)

    def as_row(self) -> dict[str, Any] | None:
        """Its part of the report; None if there is nothing to say of it."""
        state = self._state
        self._enter(state)
        while self._unconfirmed:  # no daemon has said since that the key did not leave
            counts, key = self._tally_of(self._unconfirmed.popitem()[1])
            counts[key] += 1
        seconds: dict[str, float] = {}
        timeline = [{"state": name, **self._period.span(start, end)} for name, start, end in self._spans]
        for span in timeline:
            seconds[span["state"]] = round(seconds.get(span["state"], 0) + span["seconds"], 3)
        deeds = {
            "approved": [{"subject": key, "count": count} for key, count in self._approved.most_common()],
            "refused": [{"subject": key, "count": count} for key, count in self._refused.most_common()],
            "resumed": [{"rule": key, "count": count} for key, count in self._resumed.most_common()],
            "typed": [{"rule": key, "count": count} for key, count in self._typed.most_common()],
            "left_to_you": self.questions.left_to_you(),
            "queue": self.tasks,
            "turns": self._turns,
            "troubles": list(self._troubles.values()),
        }
        is_seen = timeline or (state and self._period.has_begun)
        if not (any(deeds.values()) or (is_seen and (self.agent or self._is_declared))):
            return None
        return {
            "pane": self.pane,
            "server": self.server,
            "agent": self.agent,
            **self.place,
            "state": state or None,
            "ended": self._ended and {"how": self._ended[0], "time": iso(self._ended[1])},
            "seconds": seconds,
            "timeline": timeline,
            "waited": self.questions.waited(),
            "waits": self.questions.waits(),
            **deeds,
            "last_words": next((turn["words"] for turn in reversed(self._turns) if turn["words"]), None),
        }

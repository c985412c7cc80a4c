"""One agent's part of the log, taken in entry by entry. An ordinary program's pane has one too."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from herd_hooks.report.period import Period, iso, seconds_of, text_of
from herd_hooks.report.questions import Questions
from herd_hooks.system.log.reader import Entry

_PLACE = ("session", "window", "index", "folder", "branch")
_SETBACKS = ("error", "rate-limited", "limit")  # states, and kinds of dialog
_PLAIN_YES = re.compile(r'(?:choose "(?:yes|allow)\b.*|text "y(?:es)?"|keys \W?y(?:es)?(?: Enter)?)', re.IGNORECASE)
_TROUBLES = ("stop", "death", "dropped")


@dataclass(slots=True)
class Firing:
    trigger: str = ""
    has_waited: bool = False
    is_counted: bool = False


class Story:
    def __init__(self, period: Period, pane: str, server: str | None, agent: str | None) -> None:
        self.pane, self.server, self.agent = pane, server, agent
        self.is_identified = False  # the first release names the agent only with a state
        self.place: dict[str, str | None] = dict.fromkeys(_PLACE)
        self.questions = Questions(period)
        self.messages: list[dict[str, Any]] = []
        self._period = period
        self._state, self._state_since = "", 0.0
        self._spans: list[tuple[str, float, float]] = []
        self._ended: tuple[str, float] | None = None
        self._firings: dict[str, Firing] = {}
        self._approved, self._resumed, self._typed = Counter[str](), Counter[str](), Counter[str]()
        self._troubles: dict[str, dict[str, Any]] = {}
        self._turns: list[dict[str, Any]] = []
        self._is_declared = False

    def take(self, entry: Entry) -> None:
        event, rule, reason = (text_of(entry, key) for key in ("event", "rule", "reason"))
        if event == "state" or not self._ended:
            self.place |= {key: text_of(entry, key) or None for key in _PLACE if key in entry and entry.get("session")}
        match event:
            case "state":
                self._take_state(text_of(entry, "state") or "unknown", reason)
            case "asked":
                self.questions.ask(entry)
            case "answered":
                self._take_answer(entry, rule)
            case "blocked":
                self._take_block(entry, rule)
            case "start":
                self._firings[rule] = Firing(reason.removeprefix("on "))
            case "match":
                self._firings[rule] = Firing(self._firing(rule).trigger)
            case "wait":
                self._firing(rule).has_waited = True
                self.questions.set_rules(self._firing(rule).trigger == "prompt")
            case "cancelled":
                self.questions.set_rules(False)
            case "sent" | "action" if entry.get("ok") is False:
                self._note_trouble(f"{text_of(entry, 'sent')} did not work: {reason}")
            case "sent" if rule:
                self._take_send(entry, rule)
            case "sent" if entry.get("message") and self._period.has_begun:  # its `queued` has been rotated away
                message = {"id": text_of(entry, "message"), "text": text_of(entry, "sent").removeprefix("text ")[1:-1]}
                self.messages.append(message | {"queued": None, "outcome": "sent", "time": self._now()})
            case "turn" if self._period.has_begun:
                ending, seconds = text_of(entry, "ending"), seconds_of(entry, "seconds")
                self._turns.append({"time": self._now(), "ending": ending, "seconds": seconds, "words": reason or None})
            case "notify" if entry.get("about") in _TROUBLES:
                self._note_trouble(reason)
            case "notify" if rule and "folder" not in entry:
                self.questions.take_notice(reason)
            case "gap":
                self._note_trouble("output came too fast to be matched")
            case "error":
                self._note_trouble(reason)

    def lose_sight(self) -> None:
        """Nothing is known of the pane from now on, until its next state."""
        self._enter("")

    def end(self, how: str) -> None:
        self._enter("")
        self.questions.close_all()
        self._ended = self._ended or (how, self._period.now)

    def _take_state(self, state: str, reason: str) -> None:
        if not self._state and state == "working":
            self.questions.close_on_screen()
        self._ended = None
        if state == "exited":
            self.end("exited")
            return
        is_declared = reason == "it was declared"
        self._is_declared |= is_declared
        self.questions.follow_state(state, reason)
        # An ordinary program's changes between these two are not logged, so neither can be said to last.
        self._enter("unknown" if state in ("idle", "working") and not (self.agent or is_declared) else state)

    def _enter(self, state: str) -> None:
        now = self._period.now
        if self._state and now > max(self._state_since, self._period.since):
            is_continued = self._spans and (self._spans[-1][0], self._spans[-1][2]) == (self._state, self._state_since)
            start = self._spans.pop()[1] if is_continued else self._state_since
            self._spans.append((self._state, start, now))
        self._state, self._state_since = state if self._period.is_watched else "", now

    def _firing(self, rule: str) -> Firing:
        return self._firings.setdefault(rule, Firing())

    def _take_block(self, entry: Entry, rule: str) -> None:
        if self._firing(rule).trigger in ("prompt", "") or self._state == "needs-input":
            self.questions.block(entry)

    def _take_answer(self, entry: Entry, rule: str) -> None:
        self.questions.answer(entry)
        if entry.get("by") != "rule":
            return
        kind = text_of(entry, "kind")
        if entry.get("approves") is True and kind not in _SETBACKS:
            self._count(self._approved, text_of(entry, "subject") or text_of(entry, "text"))
        else:
            self._count(self._resumed if kind in _SETBACKS and self._firing(rule).has_waited else self._typed, rule)

    def _take_send(self, entry: Entry, rule: str) -> None:
        """Count a firing once, however many steps it types. One that answers a question is counted with that."""
        firing = self._firing(rule)
        was_counted, firing.is_counted = firing.is_counted, True
        if was_counted or self.questions.has_logged_one:
            return
        self.questions.note_rules_answer()
        if firing.trigger in ("state", "stall", "exit") or (self._state in _SETBACKS and firing.has_waited):
            self._count(self._resumed, rule)
        elif _PLAIN_YES.fullmatch(text_of(entry, "sent")):
            self._count(self._approved, text_of(entry, "subject") or text_of(entry, "matched"))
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

    def tell(self) -> dict[str, Any] | None:
        """Its part of the report; None if there is nothing to say of it."""
        state = self._state
        self._enter(state)
        seconds: dict[str, float] = {}
        timeline = [{"state": name, **self._period.span(start, end)} for name, start, end in self._spans]
        for span in timeline:
            seconds[span["state"]] = round(seconds.get(span["state"], 0) + span["seconds"], 3)
        deeds = {
            "approved": [{"subject": key, "count": count} for key, count in self._approved.most_common()],
            "resumed": [{"rule": key, "count": count} for key, count in self._resumed.most_common()],
            "typed": [{"rule": key, "count": count} for key, count in self._typed.most_common()],
            "left_to_you": self.questions.left_to_you(),
            "queue": self.messages,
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

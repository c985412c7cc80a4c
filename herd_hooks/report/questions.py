"""One pane's questions: which of them were left to the person, and for how long."""

import re
from dataclasses import dataclass
from typing import Any

from herd_hooks.report.period import Period, iso, seconds_of, text_of
from herd_hooks.system.log.reader import Entry

_UNLOGGED = ""  # the id of a wait that has no `asked`: at a password, or in a log of the first release
_PASSING = 2  # a state is logged late, so it can outlast a rule's answer by a moment
_TOLD_COMMAND = re.compile(r"\S+ asks: ([^?]*\b(?:proceed|run|execution)\b[^?]*\?) (.+)", re.DOTALL)


@dataclass(slots=True)
class Question:
    kind: str
    text: str
    subject: str
    opened: float
    opened_on_watch: float
    reason: str = ""
    is_rules: bool = False  # a rule has it, and waits before it answers
    closed: float | None = None
    closed_on_watch: float | None = None
    outcome: str = "open"
    by: str = ""
    answer: str = ""


class Questions:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._open: dict[str, Question] = {}
        self._left: list[Question] = []

    @property
    def has_logged_one(self) -> bool:
        """Whether one is open whose answer will have an entry of its own."""
        return any(key != _UNLOGGED and each.kind != "closing" for key, each in self._open.items())

    def is_open(self, question: str) -> bool:
        return question in self._open

    def ask(self, entry: Entry) -> None:
        question = self._new(text_of(entry, "kind"), text_of(entry, "text"), text_of(entry, "subject"))
        if unlogged := self._open.pop(_UNLOGGED, None):
            question.reason, question.opened = unlogged.reason, unlogged.opened
            question.opened_on_watch = unlogged.opened_on_watch
        if question.kind != "ask":
            self.close_on_screen()
        self._open[text_of(entry, "question")] = question

    def answer(self, entry: Entry) -> None:
        key, by = text_of(entry, "question"), text_of(entry, "by")
        if key not in self._open:  # its `asked` has been rotated away
            self.ask(entry)
            question, waited = self._open[key], seconds_of(entry, "waited")
            question.opened, question.opened_on_watch = self._period.now - waited, max(0, self._period.watched - waited)
        question = self._open.pop(key)
        if by == "rule":
            return
        question.by, question.answer = by, text_of(entry, "answer")
        if isinstance(approves := entry.get("approves"), bool):
            self._close(question, "approved" if approves else "refused")
        else:
            self._close(question, "gone" if by == "pane" and entry.get("reason") else "answered")

    def follow_state(self, state: str, reason: str) -> None:
        if state != "needs-input":
            self._close_unlogged()
        elif not self._open:
            self._open[_UNLOGGED] = self._new("prompt", reason, "")

    def block(self, entry: Entry) -> None:
        """A rule has been refused, which is why the question is the person's."""
        if not self.has_logged_one:
            unlogged = self._open.setdefault(_UNLOGGED, self._new("prompt", "", ""))
            unlogged.text = text_of(entry, "matched") or unlogged.text
            unlogged.subject = text_of(entry, "subject") or unlogged.subject
        for question in self._open.values():
            question.reason, question.is_rules = text_of(entry, "reason"), False

    def take_notice(self, text: str) -> None:
        """The first release logs a dialog's command nowhere but in the notice about it."""
        if not self.has_logged_one and (told := _TOLD_COMMAND.match(text)):
            unlogged = self._open.setdefault(_UNLOGGED, self._new("", "", ""))
            unlogged.kind, unlogged.text, unlogged.subject = "permission", told[1], told[2]

    def set_rules(self, is_rules: bool) -> None:
        for question in self._open.values():
            question.is_rules = is_rules and question.kind not in ("ask", "closing")

    def note_rules_answer(self) -> None:
        self._open.pop(_UNLOGGED, None)

    def close_on_screen(self) -> None:
        """The screen has moved on, and no entry says how: the daemon that knew them lost its saved state."""
        for key in [key for key, each in self._open.items() if each.kind != "ask"]:
            self._close(self._open.pop(key), "gone")

    def close_all(self) -> None:
        while self._open:
            self._close(self._open.popitem()[1], "gone")

    def left_to_you(self) -> list[dict[str, Any]]:
        return [
            {
                "subject": each.subject or each.text,
                "kind": each.kind,
                "text": each.text,
                "time": iso(each.opened),
                "waited": round(self._end_on_watch(each) - each.opened_on_watch, 3),
                "outcome": each.outcome,
                "by": each.by or None,
                "answer": each.answer or None,
                "reason": each.reason or None,
            }
            for each in self._persons()
        ]

    def waits(self) -> list[dict[str, Any]]:
        spans = ((each.opened, each.closed or self._period.now) for each in self._persons())
        return [self._period.span(*span) for span in _merged(list(spans))]

    def waited(self) -> float:
        """Two questions at once count once."""
        spans = [(each.opened_on_watch, self._end_on_watch(each)) for each in self._persons()]
        return round(sum(end - start for start, end in _merged(spans)), 3)

    def _new(self, kind: str, text: str, subject: str) -> Question:
        return Question(kind, text, subject, self._period.now, self._period.watched)

    def _close_unlogged(self) -> None:
        question = self._open.pop(_UNLOGGED, None)
        if question and (question.reason or self._period.now - question.opened >= _PASSING):
            question.by = "pane"
            self._close(question, "answered")

    def _close(self, question: Question, outcome: str) -> None:
        question.closed, question.closed_on_watch, question.outcome = self._period.now, self._period.watched, outcome
        if self._period.has_begun and not (question.is_rules and outcome == "gone"):
            self._left.append(question)

    def _persons(self) -> list[Question]:
        still_open = (each for each in self._open.values() if self._period.has_begun and not each.is_rules)
        return sorted([*self._left, *still_open], key=lambda each: each.opened)

    def _end_on_watch(self, question: Question) -> float:
        return self._period.watched if question.closed_on_watch is None else question.closed_on_watch


def _merged(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged

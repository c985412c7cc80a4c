"""One pane's questions: which of them were left to the person, and for how long."""

from dataclasses import dataclass
from typing import Any

from herd_hooks.log import events as logged
from herd_hooks.log.entries import iso
from herd_hooks.report.period import Period

_UNLOGGED = ""  # the id of a wait that has no `asked`: at a password, or in a log of the first release
_PASSING = 2  # a state is logged late, so it can outlast a rule's answer by a moment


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

    @property
    def is_persons(self) -> bool:
        return self.by != "rule" and not (self.is_rules and self.outcome in ("open", "gone"))


class Questions:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._open: dict[str, Question] = {}
        self._displaced: dict[str, Question] = {}  # closed by what followed, though their answer may yet be logged
        self._left: list[Question] = []

    @property
    def _has_logged_one(self) -> bool:
        """Whether one is open whose answer will have an event of its own."""
        return any(key != _UNLOGGED and each.kind != "closing" for key, each in self._open.items())

    def ask(self, asked: logged.Asked | logged.Answered) -> None:
        question = self._new(asked.kind, asked.text, asked.subject or "")
        if unlogged := self._open.pop(_UNLOGGED, None):
            question.reason, question.opened = unlogged.reason, unlogged.opened
            question.opened_on_watch = unlogged.opened_on_watch
        if question.kind != "ask":
            self.close_on_screen()
        self._open[asked.question] = question

    def answer(self, answered: logged.Answered) -> None:
        """Close a question. An answer is logged once a capture confirms it, which may show the next dialog already."""
        key = answered.question
        if question := self._displaced.pop(key, None):
            if answered.by == "pane":
                return
        else:
            if key not in self._open:  # its `asked` is no longer kept
                self.ask(answered)
                self._open[key].opened = max(0, self._period.now - answered.waited)
                self._open[key].opened_on_watch = max(0, self._period.watched - answered.waited)
            question = self._open.pop(key)
            if answered.by != "rule":
                self._close(question, "gone")
        question.by, question.answer = answered.by, answered.answer or ""
        if answered.approves is not None:
            question.outcome = "approved" if answered.approves else "refused"
        elif not answered.is_gone:
            question.outcome = "answered"

    def follow_state(self, state: str, reason: str) -> None:
        if state != "needs-input":
            self._close_unlogged()
        elif not self._open:
            self._open[_UNLOGGED] = self._new("prompt", reason, "")

    def block(self, blocked: logged.Blocked) -> None:
        """A rule has been refused, which is why the question is the person's."""
        if not self._has_logged_one:
            unlogged = self._open.setdefault(_UNLOGGED, self._new("prompt", "", ""))
            unlogged.text, unlogged.subject = blocked.matched or unlogged.text, blocked.subject or unlogged.subject
        for question in self._open.values():
            question.reason, question.is_rules = blocked.reason or "", False

    def name_unlogged(self, text: str, subject: str) -> None:
        """Give a dialog of the first release its command."""
        if not self._has_logged_one:
            unlogged = self._open.setdefault(_UNLOGGED, self._new("", "", ""))
            unlogged.kind, unlogged.text, unlogged.subject = "permission", text, subject

    def set_rules(self, is_rules: bool) -> None:
        for question in self._open.values():
            question.is_rules = is_rules and question.kind not in ("ask", "closing")

    def note_rules_answer(self) -> None:
        self._open.pop(_UNLOGGED, None)

    def close_on_screen(self) -> None:
        """The screen has moved on, and no event has said how yet."""
        for key in [key for key, each in self._open.items() if each.kind != "ask"]:
            self._displace(key)

    def close_all(self) -> None:
        for key in list(self._open):
            self._displace(key)

    def left_to_you(self) -> list[dict[str, Any]]:
        return [
            {
                # A stop's subject is its details.
                "subject": each.text if each.kind == "stopped" else each.subject or each.text,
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

    def _displace(self, key: str) -> None:
        self._displaced[key] = question = self._open.pop(key)
        self._close(question, "gone")

    def _close_unlogged(self) -> None:
        question = self._open.pop(_UNLOGGED, None)
        if question and (question.reason or self._period.now - question.opened >= _PASSING):
            question.by = "pane"
            self._close(question, "answered")

    def _close(self, question: Question, outcome: str) -> None:
        question.closed, question.closed_on_watch, question.outcome = self._period.now, self._period.watched, outcome
        if self._period.has_begun:
            self._left.append(question)

    def _persons(self) -> list[Question]:
        every = [*self._left, *(self._open.values() if self._period.has_begun else ())]
        return sorted((each for each in every if each.is_persons), key=lambda each: each.opened)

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

"""A question and its pane in words, for every place that shows one. Control characters are spelt out."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from herd_hooks.text.naming import address, age_label, folder_label, pane_label, window_label
from herd_hooks.text.printable import printable

_JUDGED_KINDS = ("permission", "edit", "trust")


class QuestionText(NamedTuple):
    who: str
    waited: str
    text: str
    subject: list[str]  # its lines
    verdict: str  # empty where the guard has nothing to say
    choices: str


def describe_question(question: Mapping[str, Any]) -> QuestionText:
    subject = [printable(line) for line in question["subject"].split("\n")] if question["subject"] else []
    is_judged = question["kind"] in _JUDGED_KINDS
    if is_judged and question["truncated"]:
        subject.append("… (the screen does not show all of it)")
    verdict = f"{question['verdict']}: {question['reason']}" if is_judged or question["verdict"] == "deny" else ""
    replies = [*question["options"], "a typed reply"] if question["takes_text"] else question["options"]
    choices = " | ".join(replies) or "answer it at the pane"
    waited = f"waiting {age_label(question['waited'])}"
    return QuestionText(
        who(question), waited, printable(question["text"]), subject, *map(printable, (verdict, choices))
    )


def how_to_answer(question: Mapping[str, Any]) -> str | None:
    """The arguments of `herd-hooks answer ID` that this question takes, or None if only its pane can answer it."""
    if question["yes"] is not None:
        return "yes"
    if question["options"]:
        return "--option LABEL"
    return "--text TEXT" if question["takes_text"] else None


def who(pane: Mapping[str, Any]) -> str:
    """Such as `claude in shop (fix-cart), work:2 %3`, from a pane's status or from its question."""
    place, window = folder_label(pane["folder"], pane["branch"]), window_label(pane["session"], pane["index"])
    if not pane["pane"]:  # a stop that has none
        return printable(pane_label(pane["agent"] or pane["command"], place, "", pane.get("host") or ""))
    return printable(pane_label(pane["agent"] or pane["command"], place, window, address(pane)))

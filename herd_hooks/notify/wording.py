"""What a message says, and which answers it may offer. All of it is plain text, redacted, with controls spelt out."""

import socket
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from herd_hooks.engine.notice import Notice
from herd_hooks.guard.secrets import redact
from herd_hooks.notify.channel import Channel, Message, QuestionChannel
from herd_hooks.text.printable import printable, shorten, without_surrogates
from herd_hooks.text.questions import describe_question

Offers = dict[str, dict[str, Any]]  # a button's label: its reply

TOKEN_LENGTH = 32
_LONGEST_NOTIFICATION = 1_000
_LONGEST_LABEL = 24
_LONGEST_QUESTION = 20_000  # no service shows more
_PLACE = ("pane", "session", "window", "rule", "index", "agent", "folder", "branch")
_TAKES_WORDS = "Reply to this message to answer in words."
_WAITS_FOR = {"permission": "permission to run a command", "edit": "permission to edit", "plan": "a plan's approval"}


def clean(text: str, limit: int = _LONGEST_NOTIFICATION) -> str:
    return "\n".join(map(printable, shorten(redact(without_surrogates(text)), limit).split("\n")))


def notification_message(channel: Channel, notice: Notice) -> Message:
    place: dict[str, Any] = {key: (value := getattr(notice, key)) and clean(value) for key in _PLACE}
    title = replace(notice, **place).title
    if isinstance(channel, QuestionChannel):
        title = phone_title(title.removeprefix("herd-hooks").lstrip(": "))
    return Message(title, clean(channel.text_of(notice)), place)


def question_message(channel: QuestionChannel, question: Mapping[str, Any], note: str = "") -> tuple[Message, Offers]:
    """A question's message, and the answers to offer. Nothing can be approved that it does not show as it is."""
    shown = describe_question(question)
    title = phone_title(shown.who, question.get("host"))

    def message(*parts: str, offers: Offers) -> Message:
        buttons = {f"{number:0{TOKEN_LENGTH}}": label for number, label in enumerate(offers)}  # as long as real ones
        text = "\n\n".join(filter(None, [clean(note), *parts]))
        return Message(title, text[:_LONGEST_QUESTION], question=question["id"], buttons=buttons)

    if not channel.may_show(question):
        wanted = _WAITS_FOR.get(question["kind"], "an answer")
        return message(f"It waits for {wanted}. See the question in the inbox.", offers={}), {}
    whole = "\n\n".join(filter(None, [shown.text, "\n".join(shown.subject), shown.verdict]))
    body = redact(whole)
    hint = _hint(channel, question)
    offers = _offers(channel, question, is_whole=body == whole and not question["needs_force"])
    if not channel.fits(message(body, hint, offers=offers)):
        offers = _offers(channel, question, is_whole=False)
    if not offers and (question["options"] or not hint):
        body = f"{body}\n\n{redact(shown.choices)}"
    return channel.cut_to_fit(message(body, hint, offers=offers)), offers


def question_alone(message: Message, note: str) -> str:
    """The text of a question's message without what holds only while it is open."""
    return message.text.removeprefix(clean(note)).removesuffix(_TAKES_WORDS).strip()


def _hint(channel: QuestionChannel, question: Mapping[str, Any]) -> str:
    if channel.takes_answers and not channel.is_listening():
        return "Answer it in its own inbox: the answers from here go to another tmux server."
    return _TAKES_WORDS if channel.takes_words and question["takes_text"] else ""


def _offers(channel: QuestionChannel, question: Mapping[str, Any], *, is_whole: bool) -> Offers:
    if not channel.is_listening():
        return {}
    no: Offers = {"No": {"yes": False}} if question["no"] else {}
    if not is_whole:
        return no
    if question["yes"]:
        return {"Yes": {"yes": True}} | no
    options = [label for label in question["options"] if label != question["text_option"]]
    choices: Offers = {printable(label): {"option": label} for label in options}
    is_choice = question["kind"] in ("ask", "question", "stopped") and 0 < len(options) <= channel.most_buttons
    is_plain = all(len(label) <= _LONGEST_LABEL and redact(label) == label for label in choices)
    return choices if is_choice and is_plain else no


def phone_title(who: str, host: str | None = None) -> str:
    """A title that names the host, since several may share a phone."""
    return printable(clean(f"{host or socket.gethostname().partition('.')[0]}: {who or 'herd-hooks'}", 200))

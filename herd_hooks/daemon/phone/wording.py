"""What a push says, and which answers it may offer. All of it is plain text, redacted, with controls spelt out."""

import socket
from dataclasses import fields
from typing import Any

from herd_hooks.engine.act.answers import CLOSED
from herd_hooks.engine.notice import Notice
from herd_hooks.guard.secrets import redact
from herd_hooks.text.printable import printable, shorten
from herd_hooks.text.questions import describe_question

Message = dict[str, Any]

# ntfy takes 4,095 bytes, but Google's push service cuts a whole message, buttons included, at 4,000.
MAX_BODY_BYTES = 3000
_MOST_BUTTONS = 3
_CUT = "\n… (cut short: see all of it in the inbox)"


def question_push(question: Message, note: str = "") -> tuple[Message, dict[str, Message]]:
    """The push, and the reply for each button's label. Nothing is approved that the push does not show as it is."""
    shown = describe_question(question)
    whole = "\n\n".join(filter(None, [note, shown.text, "\n".join(shown.subject), shown.verdict]))
    body = _fitted(redact(whole))
    options = [label for label in question["options"] if label != question["text_option"]]
    buttons: dict[str, Message] = {}
    if body == whole and not question["needs_force"]:
        if question["yes"]:
            buttons["Yes"] = {"yes": True}
        elif question["kind"] in ("ask", "question") and len(options) <= _MOST_BUTTONS:
            labels = {printable(label): {"option": label} for label in options}
            buttons = labels if all(len(label) <= 24 and redact(label) == label for label in labels) else {}
    if question["no"] and (not buttons or "Yes" in buttons):
        buttons["No"] = {"yes": False}
    if not buttons:
        body = _fitted(f"{body}\n\n{redact(shown.choices)}")
    return {"title": _title(shown.who), "message": body, "priority": 4}, buttons


def notice_push(entry: Message) -> Message:
    notice = Notice(**{field.name: entry[field.name] for field in fields(Notice) if field.name in entry})
    where = notice.title.removeprefix("herd-hooks").lstrip(": ")
    return {"title": _title(where), "message": _fitted("\n".join(map(printable, entry["text"].split("\n"))))}


def late_push(title: str, error: str = CLOSED) -> Message:
    said = f"came too late: {CLOSED}, so no key was sent" if error == CLOSED else f"did not work: {error}"
    return {"title": title, "message": _fitted(printable(redact(f"Your press {said}.")))}


def _title(who: str) -> str:
    return shorten(printable(redact(f"{socket.gethostname().partition('.')[0]}: {who or 'herd-hooks'}")), 200)


def _fitted(text: str) -> str:
    data = text.encode()
    return text if len(data) <= MAX_BODY_BYTES else data[: MAX_BODY_BYTES - 100].decode(errors="ignore") + _CUT

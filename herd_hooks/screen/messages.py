"""Splits the end of a transcript into messages, so that only the agent's own last word counts as a failure."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from herd_hooks.screen.model import Conversation
from herd_hooks.screen.page import Page
from herd_hooks.screen.profile import MessageStart, Profile, Role, Tone
from herd_hooks.text.checksum import hex_checksum

_MOST_MARKS = 6
_MARKED_LETTERS = 24  # few enough to stand on a message's first row in a narrow pane


class Message(NamedTuple):
    role: Role
    text: str
    row: int = 0
    column: int = 0
    stops: bool = False
    is_headless: bool = False  # its start has scrolled away


class Ending(NamedTuple):
    """How a transcript ends."""

    last: Message = Message("reply", "")
    before: Message = Message("reply", "")
    spinning: bool = False


def start_of(profile: Profile, page: Page, row: int) -> tuple[MessageStart, int] | None:
    """The kind of message that starts on this row, and the column of its text."""
    if row not in page.starts:
        page.starts[row] = _find_start(profile, page, row) if page.rows[row] else None
    return page.starts[row]


def _find_start(profile: Profile, page: Page, row: int) -> tuple[MessageStart, int] | None:
    for message, column in profile.starts_that_fit(page.rows[row]):
        if _fits(message, page, row, column):
            return message, column
    return None


def _fits(message: MessageStart, page: Page, row: int, column: int) -> bool:
    return (
        (not message.after or page.follows(row, message.after))
        and (not (message.alarming and page.styled) or page.alarming(row, column))
        and _has_tone(page, row, 0, message.sign)
        and _has_tone(page, row, column, message.text)
        and (not message.holds or message.holds.search(_indented_below(page, row)) is not None)
    )


def _indented_below(page: Page, row: int) -> str:
    return "\n".join(takewhile(lambda line: line[:1] in ("", " "), page.rows[row + 1 :]))


def _has_tone(page: Page, row: int, column: int, tone: Tone | None) -> bool:
    if tone is None:
        return True
    first = page.styles(row, column)[:1] if page.styled else []
    return any(style.faint if tone == "faint" else style.alarming == (tone == "alarming") for style in first)


def role_of(profile: Profile, page: Page, row: int) -> Role | None:
    start = start_of(profile, page, row)
    return start[0].role if start else None


def read_ending(profile: Profile, page: Page, end: int) -> Ending:
    found: list[Message] = []
    spinning = False
    for message in _upwards(profile, page, end):
        if message.role == "spinner":
            # Under a live spinner come only its details and queued messages.
            if all(below.role in ("result", "user") and not below.stops for below in found):
                spinning, found = True, []
        elif message.role != "aside":
            found.append(message)
            if len(found) > 1 and not {found[0].role, message.role} <= {"result", "user"}:
                break
    last, before = [*found, *Ending()[:2]][:2]
    if last.role == "result":
        last = _result(page, last, found[1:])
    elif last.is_headless and _is_all_alarming(profile, page, last):
        last = last._replace(role="notice", stops=True)
    elif last.role == "user" and last.row == 0:
        # Codex pins the user's message over a reply whose start has scrolled away.
        last = Message("reply", last.text.partition("\n")[2].strip())
    return Ending(last, before, spinning)


def read_conversation(profile: Profile, page: Page, end: int) -> Conversation:
    spoken = (each for each in _upwards(profile, page, end) if each.role in ("user", "reply", "tool") and each.text)
    messages = list(islice(spoken, _MOST_MARKS))
    if not messages:
        return Conversation("hidden" if any(page.rows[:end]) else "empty")
    if messages[0].is_headless and profile.wordings.welcome.search(messages[0].text):
        return Conversation("empty")
    return Conversation("tail" if messages[0].is_headless else "whole", tuple(map(_mark, messages)), messages[0].role)


def _mark(message: Message) -> str:
    letters = re.sub(r"[\W\d]", "", message.text if message.is_headless else message.text.partition("\n")[0])
    kept = letters[-_MARKED_LETTERS:] if message.is_headless else letters[:_MARKED_LETTERS]
    return hex_checksum(kept)


def _is_all_alarming(profile: Profile, page: Page, message: Message) -> bool:
    """Whether this is the end of a failure that is taller than the room over the box."""
    rows = islice((row for row, line in enumerate(page.rows) if line), sum(map(bool, message.text.split("\n"))))
    has_failures = page.styled and message.text and any(start.stops for start in profile.messages)
    return bool(has_failures) and all(style.alarming for row in rows for style in page.styles(row))


def _result(page: Page, result: Message, above: list[Message]) -> Message:
    """A row that hangs under a message is a tool's output, a quotation, or the agent speaking."""
    if above and above[0].role == "tool":
        return result._replace(role="tool")
    owner = next((message for message in above if message.role != "result"), None)
    if owner and owner.role == "reply" and owner.text:
        own = page.alarming(result.row, result.column) if page.styled else bool(page.rows[result.row - 1])
        if not own:
            return Message("reply", f"{owner.text}\n{result.text}")
    return result._replace(role="notice")


def _upwards(profile: Profile, page: Page, end: int) -> Iterator[Message]:
    closed = False  # a closing line proves that all up to the user's message is a reply, whatever it quotes
    paragraph = None  # the first row so far of a reply that has no sign
    for row in range(end - 1, -1, -1):
        start = start_of(profile, page, row)
        if start is None:
            continue
        role, column = start[0].role, start[1]
        if role == "paragraph":
            paragraph = row
            continue
        if paragraph is not None and role != "reply" and not closed:
            yield Message("reply", "\n".join(page.rows[paragraph:end]).strip(), paragraph)
            end = paragraph
        paragraph = None
        if role == "closing":
            end, closed = end if closed else row, True
        elif closed and role == "user":
            yield Message("reply", "\n".join(page.rows[row + 1 : end]).strip())
            end, closed = row, False
        elif not closed:
            text = "\n".join((page.rows[row][column:], *page.rows[row + 1 : end])).strip()
            yield Message(role, text, row, column, start[0].stops)
            end = row
    yield Message("reply", "\n".join(page.rows[:end]).strip(), is_headless=True)

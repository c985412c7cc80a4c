"""Splits the end of a transcript into messages, so that only the agent's own last word counts as a failure."""

from collections.abc import Iterator
from typing import NamedTuple

from herd_hooks.screen.page import Page
from herd_hooks.screen.profile import Profile, Role


class Message(NamedTuple):
    role: Role
    text: str


class Ending(NamedTuple):
    """How a transcript ends."""

    last: Message = Message("reply", "")
    before: Message = Message("reply", "")
    spinning: bool = False


def start_of(profile: Profile, page: Page, row: int) -> tuple[Role, int] | None:
    """The role of the message that starts on this row, and the column of its text."""
    line = page.rows[row]
    if not line:
        return None
    for message in profile.messages:
        if start := message.start.match(line):
            if message.coloured and page.styled and not any(s.coloured for s in page.styles(row, start.end())[:1]):
                continue
            return message.role, start.end()
    return None


def role_of(profile: Profile, page: Page, row: int) -> Role | None:
    start = start_of(profile, page, row)
    return start[0] if start else None


def read_ending(profile: Profile, page: Page, end: int) -> Ending:
    found: list[Message] = []
    spinning = False
    for message in _upwards(profile, page, end):
        if message.role == "spinner":
            # Under a live spinner come only its details and queued messages.
            if all(below.role in ("result", "user") for below in found):
                spinning, found = True, []
        elif message.role != "aside":
            found.append(message)
            if len(found) > 1 and any(each.role not in ("result", "user") for each in found):
                break
    last, before = [*found, *Ending()[:2]][:2]
    if last.role == "result":
        # The first result under a tool call is the tool's output. Any other is the agent speaking.
        last = Message("tool" if before.role == "tool" else "notice", last.text)
    return Ending(last, before, spinning)


def _upwards(profile: Profile, page: Page, end: int) -> Iterator[Message]:
    closed = False  # a closing line proves that all up to the user's message is a reply, whatever it quotes
    for row in range(end - 1, -1, -1):
        start = start_of(profile, page, row)
        if start is None:
            continue
        role, column = start
        if role == "closing":
            end, closed = end if closed else row, True
        elif closed and role == "user":
            yield Message("reply", "\n".join(page.rows[row + 1 : end]).strip())
            end, closed = row, False
        elif not closed:
            yield Message(role, "\n".join((page.rows[row][column:], *page.rows[row + 1 : end])).strip())
            end = row
    yield Message("reply", "\n".join(page.rows[:end]).strip())

"""Splits the end of a transcript into messages, so that only the agent's own last word counts as a failure."""

from collections.abc import Iterator
from typing import NamedTuple

from herd_hooks.screen.page import Page
from herd_hooks.screen.profile import Profile, Role


class Message(NamedTuple):
    role: Role
    text: str
    row: int = 0
    column: int = 0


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
            if message.alarming and page.styled and not page.alarming(row, start.end()):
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
            if len(found) > 1 and not {found[0].role, message.role} <= {"result", "user"}:
                break
    last, before = [*found, *Ending()[:2]][:2]
    if last.role == "result":
        last = _result(page, last, found[1:])
    elif last.role == "user" and last.row == 0:
        # Codex pins the user's message over a reply whose start has scrolled away.
        last = Message("reply", last.text.partition("\n")[2].strip())
    return Ending(last, before, spinning)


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
            yield Message(role, "\n".join((page.rows[row][column:], *page.rows[row + 1 : end])).strip(), row, column)
            end = row
    yield Message("reply", "\n".join(page.rows[:end]).strip())

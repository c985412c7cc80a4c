"""What an agent draws around a slash command that is being typed: its completions, and a hint of its arguments."""

import re

from herd_hooks.screen.page import Page
from herd_hooks.screen.profile import Profile

_COMMAND = re.compile(r"/[\w:-]+ ?")


def without_hint(profile: Profile, page: Page, row: int, start: int, line: str) -> str:
    """Cut off the hint that follows the cursor after a command. `line` begins at the column `start`."""
    if page.cursor is None or page.cursor[1] != row:
        return line
    typed = line[: max(page.cursor[0] - start, 0)]
    is_hint = _COMMAND.fullmatch(typed) and profile.input.argument_hint.fullmatch(line[len(typed) :])
    return typed if is_hint else line


def chosen_completion(profile: Profile, page: Page, row: int) -> str | None:
    """The command that Enter would run from the list over the box at `row`: "" if unclear, None with no list."""
    listed: list[tuple[str, tuple[int, ...]]] = []
    for above in range(row - 2, -1, -1):  # the row between is the box's top
        if not (found := profile.input.completion.match(page.rows[above])):
            break
        listed.append((found["command"], page.background(above, found.start("command"))))
    if len(listed) < 2:
        return listed[0][0] if listed else None
    # The highlight begins on the first row, and only its background is a colour.
    (first, shade), others = listed[-1], {shade for _, shade in listed[:-1]}
    is_brighter = len(others) == 1 and _spread(shade) > _spread(others.pop())
    return first if is_brighter else ""


def _spread(colour: tuple[int, ...]) -> int:
    return max(colour, default=0) - min(colour, default=0)

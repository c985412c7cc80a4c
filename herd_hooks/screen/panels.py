"""Finds the dialog of an agent that draws it as a panel at the foot of the screen, and highlights by colour alone."""

import re
from collections import Counter
from typing import NamedTuple

from herd_hooks.screen.dialog import Found, keeps_files, question_in, shape_of, subject_in, text_of, with_meaning
from herd_hooks.screen.menu import NUMBER, read_menu
from herd_hooks.screen.model import Dialog, Option
from herd_hooks.screen.page import Page, context
from herd_hooks.screen.profile import NEVER, Panels, Profile

_BUTTON = re.compile(r"\S+(?: \S+)*")
_MOST_FOOT_ROWS = 6


class _Choices(NamedTuple):
    options: tuple[Option, ...]
    cells: list[tuple[int, int]]  # the row and column at which each begins
    first: int
    moves: tuple[str, str] = ("Up", "Down")


def find_panel(profile: Profile, panels: Panels, page: Page) -> Found | None:
    rows, end = page.rows, len(page.rows)
    sides: list[re.Match[str]] = []
    while len(sides) < end and (side := panels.side.match(rows[end - len(sides) - 1])):
        sides.insert(0, side)
    top, lines = end - len(sides), [side["inside"] for side in sides]
    if not panels.hint.search("\n".join(lines)):
        return None
    margin = sides[0].start("inside")
    choices = _buttons(panels, lines) or _listed(profile, lines, page.width) or _Choices((), [], len(lines))
    head = "".join(line + "\n" for line in lines[: choices.first])
    shape = shape_of(profile, head, choices.options)
    subject = subject_in(page, shape, head, top, end)
    # The last row of a panel is blank. One that touches the screen's top or lacks that row may have been clipped.
    is_whole = subject.whole and top > 0 and not lines[-1] and max(page.toast, default=-1) < top
    highlight = _highlight(page, [(top + row, margin + column) for row, column in choices.cells], margin)
    dialog = Dialog(
        kind=shape.kind,
        question=question_in(head, shape.text or NEVER),
        text=text_of(lines),
        options=choices.options,
        highlight=highlight,
        subject=subject.text,
        readings=subject.readings,
        truncated=not is_whole if shape.subjects else not choices.options,
        above=context(rows, top),
        may_remove_file=not keeps_files(shape, rows[:top], subject.text),
        was_moved=bool(highlight),
        moves=choices.moves,
    )
    return Found(with_meaning(profile, shape, head, dialog), top, head)


def _buttons(panels: Panels, lines: list[str]) -> _Choices | None:
    """The lowest row of them, since a command above can hold a copy."""
    for row in range(len(lines) - 1, max(len(lines) - _MOST_FOOT_ROWS, 0) - 1, -1):
        if found := panels.buttons.match(lines[row]):
            labels = list(_BUTTON.finditer(lines[row], *found.span("buttons")))
            options = tuple(Option(label[0]) for label in labels)
            return _Choices(options, [(row, label.start()) for label in labels], row, ("Left", "Right"))
    return None


def _listed(profile: Profile, lines: list[str], width: int) -> _Choices | None:
    last = max((row for row, line in enumerate(lines) if NUMBER.match(line)), default=None)
    menu = None if last is None else read_menu(profile.menus, lines, last, width)
    if menu is None:
        return None
    return _Choices(
        menu.options, [(row, len(lines[row]) - len(lines[row].lstrip())) for row in menu.starts], menu.first
    )


def _highlight(page: Page, cells: list[tuple[int, int]], margin: int) -> int | None:
    """The one option whose background is not that of the others, or among two, not that of its own row."""
    if not page.styled:
        return None
    shades = [page.background(*cell) for cell in cells]
    if len(cells) > 2:
        usual = Counter(shades).most_common(1)[0][0]
        odd = [n for n, shade in enumerate(shades) if shade != usual]
    else:
        odd = [n for n, (row, _) in enumerate(cells) if shades[n] != page.background(row, margin)]
    return odd[0] if len(odd) == 1 else None

"""Finds a dialog that is drawn as a panel at the foot of the screen, and may be highlighted by colour alone."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from herd_hooks.screen.dialog import Found, keeps_files, question_in, shape_of, subject_in, text_of, with_meaning
from herd_hooks.screen.menu import NUMBER, read_menu
from herd_hooks.screen.model import Dialog, Option
from herd_hooks.screen.page import Page, context, indent
from herd_hooks.screen.profile import NEVER, Panels, Profile

_BUTTON = re.compile(r"\S+(?: \S+)*")
_MOST_FOOT_ROWS = 6


class _Choices(NamedTuple):
    options: tuple[Option, ...]
    cells: list[tuple[int, int]]  # the row and column at which each begins
    first: int
    moves: tuple[str, str] = ("Up", "Down")
    selected: int | None = None  # by a sign


def find_panel(profile: Profile, panels: Panels, page: Page) -> Found | None:
    rows, end = page.rows, _end(panels, page.rows)
    sides = _sides(panels, rows[:end])
    top, lines = end - len(sides), [side["inside"].rstrip(" ") for side in sides]
    if not sides or not panels.hint.search("\n".join(lines)):
        return None
    margin = sides[0].start("inside")
    choices = _buttons(panels, lines) or _rows(profile, panels, lines) or _listed(profile, lines, page.width)
    choices = choices or _Choices((), [], len(lines))
    head = "".join(line + "\n" for line in lines[: choices.first])
    shape = shape_of(profile, head, choices.options)
    subject = subject_in(page, shape, head, top, end)
    # A panel ends in a blank row or its foot. One that touches the screen's top or lacks both may have been clipped.
    is_closed = panels.foot is not None or not lines[-1]
    is_whole = subject.whole and top > 0 and is_closed and max(page.toast, default=-1) < top
    cells = [(top + row, margin + column) for row, column in choices.cells]
    highlight = _highlight(page, cells, margin, top) if choices.selected is None else choices.selected
    dialog = Dialog(
        kind=shape.kind,
        question=question_in(head, shape.text or NEVER),
        text=text_of(lines),
        options=choices.options,
        highlight=highlight,
        subject=subject.text,
        readings=subject.readings,
        folder=subject.folder,
        truncated=not is_whole if shape.subjects else not choices.options,
        above=context(rows, top),
        may_remove_file=not keeps_files(shape, rows[:top], subject.text),
        was_moved=bool(highlight) and panels.letters_move,
        moves=choices.moves,
    )
    return Found(with_meaning(profile, shape, head, dialog), top, head)


def _end(panels: Panels, rows: Sequence[str]) -> int:
    """The row under the panel, or 0 if the foot of the screen shows that none is open."""
    if panels.foot is None:
        return len(rows)
    text = "\n".join(rows)
    foot = panels.foot.search(text)
    return text.count("\n", 0, foot.start()) if foot else 0


def _sides(panels: Panels, rows: Sequence[str]) -> list[re.Match[str]]:
    """The rows of a panel that ends with the last of these."""
    sides: list[re.Match[str]] = []
    while len(sides) < len(rows) and (side := panels.side.match(rows[-len(sides) - 1])):
        sides.insert(0, side)
    if panels.first is None:
        return sides
    # The highest first row, because a command can hold a copy of it.
    return next((sides[row:] for row, side in enumerate(sides) if panels.first.match(side["inside"])), [])


def _rows(profile: Profile, panels: Panels, lines: list[str]) -> _Choices | None:
    """The lowest run of options that take a row each."""
    found: list[tuple[int, re.Match[str]]] = []
    for row in reversed(range(len(lines))):
        if option := panels.option.match(lines[row]):
            found.insert(0, (row, option))
        elif found and not lines[row]:
            break
    if len(found) < 2:
        return None
    options = tuple(Option(profile.menus.label_end.split(option["label"], 1)[0]) for _, option in found)
    selected = [n for n, (_, option) in enumerate(found) if option.groupdict().get("selected")]
    cells = [(row, option.start("label")) for row, option in found]
    return _Choices(options, cells, found[0][0], selected=selected[0] if len(selected) == 1 else None)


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


def _highlight(page: Page, cells: list[tuple[int, int]], margin: int, top: int) -> int | None:
    """The one option whose background is not that of the others, or among two, not that of its row or its panel."""
    if not page.styled:
        return None
    shades = [page.background(*cell) for cell in cells]
    if len(cells) > 2:
        # Where all have one background, the highlight is the colour of an option's number.
        odd = _unusual(shades) or _unusual([page.styles(*cell)[0].colour for cell in cells])
    else:
        odd = [n for n, (row, _) in enumerate(cells) if shades[n] != page.background(row, margin)]
        if len(odd) == 2:
            odd = [n for n, shade in enumerate(shades) if shade != page.background(top, indent(page.rows[top]))]
    return odd[0] if len(odd) == 1 else None


def _unusual(colours: list[tuple[int, ...]]) -> list[int]:
    usual = Counter(colours).most_common(1)[0][0]
    return [n for n, colour in enumerate(colours) if colour != usual]

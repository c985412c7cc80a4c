"""Reads a menu's options and its highlight."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from herd_hooks.screen.model import Option
from herd_hooks.screen.page import indent, may_wrap
from herd_hooks.screen.profile import Menus

NUMBER = re.compile(r" *+(\d\d?)\.\s++(?=\S)")
_MARGIN = 8  # the most columns that a frame and its padding take from an option's row


class Menu(NamedTuple):
    options: tuple[Option, ...]
    highlight: int | None
    starts: list[int]  # the first row of each option
    end: int
    numbered: bool

    @property
    def first(self) -> int:
        return self.starts[0]


def inside(menus: Menus, line: str) -> str:
    """A row without the sides of its frame."""
    side = menus.side.match(line)
    return side["inside"].rstrip(" ") if side else line


def read_menu(menus: Menus, rows: Sequence[str], row: int, width: int) -> Menu | None:
    """The menu of which this row is an option."""
    lines = [_without_sign(menus, inside(menus, line)) for line in rows]
    lines = _with_hanging_wraps(lines) if menus.wraps_flush else lines
    number = NUMBER.match(lines[row])
    starts = _numbered(lines, row, number) if number else _unnumbered(lines, row, width)
    if len(starts) < 2:
        return None
    options, end = [], 0
    for start, following in zip(starts, [*starts[1:], len(lines)], strict=True):
        own = NUMBER.match(lines[start]) if number else None
        column = own.end() if own else indent(lines[start])
        end = start + 1
        while end < following and lines[end] and indent(lines[end]) >= column - (1 if own else 0):
            end += 1
        options.append(Option(_label(menus, lines[start:end], column, width)))
    selected = [n for n, start in enumerate(starts) if menus.selector.match(inside(menus, rows[start]))]
    return Menu(tuple(options), selected[0] if len(selected) == 1 else None, starts, end, bool(number))


def _without_sign(menus: Menus, line: str) -> str:
    sign = menus.selector.match(line) or menus.unselected.match(line)
    return " " * sign.end() + line[sign.end() :] if sign else line


def _with_hanging_wraps(lines: list[str]) -> list[str]:
    hanging, column = [], 0
    for line in lines:
        number = NUMBER.match(line)
        column = number.end() if number else column if line else 0
        hanging.append(" " * column + line.lstrip() if column and not number else line)
    return hanging


def _numbered(lines: list[str], row: int, number: re.Match[str]) -> list[int]:
    starts = [row]
    for step in (-1, 1):
        wanted, gap = int(number[1]) + step, 0
        for other in range(row + step, len(lines) if step > 0 else -1, step):
            found = NUMBER.match(lines[other])
            if found and int(found[1]) == wanted and abs(found.end(1) - number.end(1)) <= 1:
                starts.append(other)
                wanted, gap = wanted + step, 0
            elif indent(lines[other]) <= number.end(1):
                gap += 1  # one blank row or rule may set an option apart
                if gap > 1 or any(map(str.isalnum, lines[other])):
                    break
            if not wanted:
                break
    return sorted(starts)


def _unnumbered(lines: list[str], row: int, width: int) -> list[int]:
    column = indent(lines[row])
    first, end = row, row + 1
    while first and lines[first - 1] and indent(lines[first - 1]) == column:
        first -= 1
    while end < len(lines) and lines[end] and indent(lines[end]) >= column:
        end += 1
    return [
        n
        for n in range(first, end)
        if n in (first, row) or (indent(lines[n]) == column and not _continues(lines[n - 1], lines[n], width))
    ]


def _continues(line: str, following: str, width: int) -> bool:
    return may_wrap(line, following.lstrip(), width - _MARGIN) and not following.lstrip()[:1].isupper()


def _label(menus: Menus, lines: list[str], column: int, width: int) -> str:
    """Joins the rows that are wraps; the rest describe the option."""
    parts = [lines[0][column:]]
    for line, following in pairwise(lines):
        if not may_wrap(line, following.lstrip(), width - _MARGIN):
            break
        parts.append(following.strip())
    label = " ".join(parts)
    end = menus.label_end.search(label)
    return label[: end.start() if end else None].strip()

"""A capture as rows of plain text, with each row's styles on demand."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, starmap
from unicodedata import category, east_asian_width

from herd_hooks.screen.model import Capture
from herd_hooks.screen.profile import NEVER, Margins, MessageStart
from herd_hooks.screen.styles import Style, strip_styles, style_after, styled_characters

_NEAR_THE_EDGE = 2


class Page:
    """What an agent draws beside its conversation, such as a scrollbar, is left out."""

    def __init__(self, capture: Capture, margins: Margins | None = None) -> None:
        self.capture = capture
        self.cursor = capture.cursor
        self.styled = "\x1b[" in capture.text
        text = capture.text.removesuffix("\n")
        # Only spaces are padding: a no-break space changes what a command means.
        lines = [line.rstrip(" ") for line in strip_styles(text).expandtabs().split("\n")]
        self.width = capture.width or max(map(len, lines))
        self._edges: list[tuple[int, int]] = []  # the last character of each edge that was removed
        self.toast: dict[int, str] = {}  # the rows of a note that is drawn over the conversation
        self._skipped: dict[int, int] = {}  # the characters that were removed from each row's start
        if margins:
            lines = self._without(margins, lines)
        self.lines = tuple(lines)
        end = len(self.lines)
        while end and not self.lines[end - 1]:
            end -= 1
        self.rows = self.lines[:end]  # without a tall pane's blank bottom
        self._raw = text.split("\n")
        self.starts: dict[int, tuple[MessageStart, int] | None] = {}  # the rows that `messages.py` has read
        self._styled: dict[int, list[tuple[str, Style]]] = {}
        self._carried = [Style()]
        self._margins = margins

    def styles(self, row: int, column: int = 0, end: int | None = None) -> list[Style]:
        """The style of each visible character in part of a row."""
        cells = self._cells(row)[: len(self.lines[row])]
        return [style for character, style in cells[column:end] if not character.isspace()]

    def background(self, row: int, column: int) -> tuple[int, ...]:
        return next((style.background for _, style in self._cells(row)[column:]), ())

    def alarming(self, row: int, column: int) -> bool:
        return any(style.alarming for style in self.styles(row, column)[:1])

    def follows(self, row: int, shape: re.Pattern[str]) -> bool:
        """Whether the two rows above fit a shape. Rows over the screen's top count as blank."""
        return shape.search("\n".join(("", "", *self.rows[max(row - 2, 0) : row])[-2:])) is not None

    def cursor_within(self, first: int, end: int) -> bool:
        return self.cursor is not None and first <= self.cursor[1] < end

    @property
    def is_scrolled_back(self) -> bool:
        """Whether a scrollbar has its thumb above its end."""
        track = self._margins.track if self._margins else NEVER

        def is_track(row: int, column: int) -> bool:
            cells = self._cells(row)[column : column + 1]
            return any(track.match(character) and (style.faint or not style.colour) for character, style in cells)

        return bool(self._edges) and is_track(*self._edges[-1]) and not all(starmap(is_track, self._edges))

    def _without(self, margins: Margins, lines: list[str]) -> list[str]:
        # Only the last row can tell of a sidebar: the model writes in any other, and could hide a command's end.
        last = next(filter(None, reversed(lines)), "")
        left = margins.left.match(last)
        if left and all(_up_to(line, columns(left[0])).endswith(left[0][-1:]) for line in lines[-4:] if line):
            start = columns(left[0])
            self._skipped = {row: len(_up_to(line, start)) for row, line in enumerate(lines)}
            lines, self.width = [line[self._skipped[row] :] for row, line in enumerate(lines)], self.width - start
            if self.cursor:  # in the sidebar, it is on no row of ours
                self.cursor = (self.cursor[0] - start, self.cursor[1] if self.cursor[0] >= start else -1)
        elif sidebar := margins.sidebar.search(last):
            self.width = columns(sidebar.string[: sidebar.start()]) or self.width
            lines = [_up_to(line, self.width).rstrip(" ") for line in lines]
        for row, line in enumerate(lines):
            if (edge := margins.edge.search(line)) and columns(line) >= self.width - _NEAR_THE_EDGE:
                lines[row] = line[: edge.start()].rstrip(" ")
                if toast := edge.groupdict().get("toast"):
                    self.toast[row] = toast.strip()
                if columns(line) >= self.width:  # a frame stands further in than a scrollbar
                    self._edges.append((row, len(line) - 1))
        return lines if margins.stamp is NEVER else [margins.stamp.sub("", line) for line in lines]

    def _cells(self, row: int) -> list[tuple[str, Style]]:
        if row not in self._styled:
            self._styled[row] = styled_characters(self._raw[row], self._style_before(row))[self._skipped.get(row, 0) :]
        return self._styled[row]

    def _style_before(self, row: int) -> Style:
        # One look skips to the last reset; many looks share one pass, which keeps the cost linear.
        if len(self._carried) == 1:
            self._carried.append(style_after(self._raw[0], Style()))
            return style_after("".join(self._raw[:row]), Style())
        while len(self._carried) <= row:
            self._carried.append(style_after(self._raw[len(self._carried) - 1], self._carried[-1]))
        return self._carried[row]


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(map(_columns_of, text))


@lru_cache(maxsize=4096)
def _columns_of(character: str) -> int:
    return 0 if category(character) in ("Mn", "Me", "Cf") else 2 if east_asian_width(character) in "WF" else 1


def _up_to(line: str, column: int) -> str:
    return line[: bisect_right(list(accumulate(map(_columns_of, line))), column)]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def may_wrap(line: str, following: str, room: int) -> bool:
    """Whether the next line's first word would have overflowed this one."""
    word = following.lstrip(" ").partition(" ")[0]
    return bool(line and word) and columns(line) + 1 + indent(following) + columns(word) > room


def context(rows: tuple[str, ...], end: int) -> str:
    """The few lines of text over a row."""
    return "\n".join([row for row in rows[:end] if row][-8:])

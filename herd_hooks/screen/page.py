"""A capture as rows of plain text, with each row's styles on demand."""

from unicodedata import combining, east_asian_width

from herd_hooks.screen.model import Capture
from herd_hooks.screen.styles import Style, strip_styles, style_after, styled_characters


class Page:
    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self.cursor = capture.cursor
        self.styled = "\x1b[" in capture.text
        text = capture.text.removesuffix("\n")
        # Only spaces are padding: a no-break space changes what a command means.
        self.lines = tuple(line.rstrip(" ") for line in strip_styles(text).expandtabs().split("\n"))
        end = len(self.lines)
        while end and not self.lines[end - 1]:
            end -= 1
        self.rows = self.lines[:end]  # without a tall pane's blank bottom
        self.width = capture.width or max(map(len, self.lines))
        self._raw = text.split("\n")
        self._starts = [Style()]

    def styles(self, row: int, column: int = 0, end: int | None = None) -> list[Style]:
        """The style of each visible character in part of a row."""
        characters = styled_characters(self._raw[row], self._style_before(row))
        return [style for character, style in characters[column:end] if not character.isspace()]

    def alarming(self, row: int, column: int) -> bool:
        return any(style.alarming for style in self.styles(row, column)[:1])

    def cursor_within(self, first: int, end: int) -> bool:
        return self.cursor is not None and first <= self.cursor[1] < end

    def _style_before(self, row: int) -> Style:
        # One look skips to the last reset; many looks share one pass, which keeps the cost linear.
        if len(self._starts) == 1:
            self._starts.append(style_after(self._raw[0], Style()))
            return style_after("".join(self._raw[:row]), Style())
        while len(self._starts) <= row:
            self._starts.append(style_after(self._raw[len(self._starts) - 1], self._starts[-1]))
        return self._starts[row]


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(character) else 2 if east_asian_width(character) in "WF" else 1 for character in text)


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def may_wrap(line: str, following: str, room: int) -> bool:
    """Whether the next line's first word would have overflowed this one."""
    word = following.lstrip(" ").partition(" ")[0]
    return bool(line and word) and columns(line) + 1 + indent(following) + columns(word) > room


def context(rows: tuple[str, ...], end: int) -> str:
    """The few lines of text over a row."""
    return "\n".join([row for row in rows[:end] if row][-8:])

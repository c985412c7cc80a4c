"""The escapes that `capture-pane -e` adds: removing them, and telling how a character looks."""

import re
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

# Colours, then hyperlinks (tmux 3.4 and newer). A pattern that begins with one letter is searched for fastest.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?)?")
_SGR = re.compile(r"\x1b\[([0-9;:]{0,80})m")
_RESET = re.compile(r"(?s:.*)\x1b\[0?[;m]")
_LINE_DRAWING = str.maketrans("jklmnqtuvwx", "┘┐┌└┼─├┤┴┬│")
_SHIFTED = re.compile("\x0e([^\x0f]*)")
_CUBE = (0, 95, 135, 175, 215, 255)
_BRIGHT_BLACK = 8


class Style(NamedTuple):
    bold: bool = False
    dim: bool = False
    inverse: bool = False
    underlined: bool = False
    colour: tuple[int, ...] = ()  # red, green and blue; empty for the default
    background: tuple[int, ...] = ()

    @property
    def coloured(self) -> bool:
        return bool(self.colour) and max(self.colour) - min(self.colour) > 30

    @property
    def alarming(self) -> bool:
        """Red, orange or yellow, as errors and warnings are."""
        return self.coloured and self.colour[0] == max(self.colour)

    @property
    def faint(self) -> bool:
        """Dim or mid-grey, as hints and placeholders are. A theme may tint its grey."""
        is_grey = bool(self.colour) and max(self.colour) - min(self.colour) <= 40
        return self.dim or (is_grey and 85 <= max(self.colour) <= 190)


def strip_styles(text: str) -> str:
    """Remove the escapes, and the shifts around line-drawing characters."""
    return _ESCAPE.sub("", text).replace("\x0e", "").replace("\x0f", "").replace("\r", "")


def draw_lines(capture: str) -> str:
    """Turn the letters that stand for line-drawing characters into those, and keep the colours between them."""

    def draw(shifted: re.Match[str]) -> str:
        parts = enumerate(_SGR.split(shifted[1]))
        return "".join(f"\x1b[{part}m" if at % 2 else part.translate(_LINE_DRAWING) for at, part in parts)

    return _SHIFTED.sub(draw, capture)


def style_after(text: str, style: Style) -> Style:
    """The style in force at the end of `text`; tmux carries it from one row to the next."""
    reset = _RESET.match(text)
    for codes in _SGR.findall(text, text.rfind("\x1b", 0, reset.end()) if reset else 0):
        style = _apply(codes, style)
    return style


def styled_characters(row: str, style: Style) -> list[tuple[str, Style]]:
    characters: list[tuple[str, Style]] = []
    for index, part in enumerate(_SGR.split(row)):
        if index % 2:
            style = _apply(part, style)
        elif part:
            characters += zip(strip_styles(part), repeat(style))
    return characters


@lru_cache(maxsize=512)
def _apply(parameters: str, style: Style) -> Style:
    bold, dim, inverse, underlined, colour, background = style
    codes = iter(parameters.split(";"))
    for code in codes:
        head, *rest = code.split(":")
        number = int(head or 0)
        if number in (38, 48, 58):
            if not rest:
                rest = [next(codes, "")]
                rest += [next(codes, "") for _ in range(3 if rest[0] == "2" else 1)]
            values = [int(value) if value.isdigit() else 0 for value in rest]
            shade = tuple(values[-3:]) if rest[0] == "2" else _palette(values[-1])
            colour, background = shade if number == 38 else colour, shade if number == 48 else background
        elif number == 0:
            bold, dim, inverse, underlined, colour, background = Style()
        elif number in (4, 24):
            underlined = number == 4 and rest != ["0"]
        elif number in (1, 2, 22):
            bold, dim = number != 22 and (bold or number == 1), number != 22 and (dim or number == 2)
        elif number in (7, 27):
            inverse = number == 7
        elif number == 39:
            colour = ()
        elif 30 <= number <= 37 or 90 <= number <= 97:
            colour = _palette(number - (30 if number < 90 else 82))
        elif number == 49:
            background = ()
        elif 40 <= number <= 47 or 100 <= number <= 107:
            background = _palette(number - (40 if number < 100 else 92))
    return Style(bold, dim, inverse, underlined, colour, background)


def _palette(index: int) -> tuple[int, ...]:
    if index < 16:
        return (127,) * 3 if index == _BRIGHT_BLACK else tuple(229 * bool(index & bit) for bit in (1, 2, 4))
    if index < 232:
        return tuple(_CUBE[(index - 16) // step % 6] for step in (36, 6, 1))
    return (8 + 10 * (index - 232),) * 3

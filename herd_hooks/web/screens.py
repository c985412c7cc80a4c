"""A capture as rows of styled text for the page. A colour is three numbers, so no markup can come from a pane."""

from itertools import groupby
from typing import Any

from herd_hooks.screen.styles import Style, draw_lines, style_after, styled_characters

Colour = tuple[int, ...]

# The page's screen is dark in both themes, and a terminal's plain red and blue are hard to read there.
_TEXT, _GROUND = (222, 226, 232), (17, 20, 26)
_SOFTER: dict[Colour, Colour] = {
    (229, 0, 0): (255, 112, 112),
    (0, 229, 0): (127, 209, 132),
    (229, 229, 0): (242, 193, 78),
    (0, 0, 229): (116, 174, 250),
    (229, 0, 229): (215, 155, 245),
    (0, 229, 229): (95, 208, 220),
}
_LEAST_CONTRAST = 70  # in brightness, of 255


def styled_rows(capture: str) -> list[list[dict[str, Any]]]:
    """Each row is a list of runs: `text`, and whichever of `colour`, `ground`, `bold`, `dim` and `underlined` apply."""
    rows, style = [], Style()
    for row in draw_lines(capture).split("\n"):
        runs = groupby(styled_characters(row, style), key=lambda each: each[1])
        rows.append([{"text": "".join(character for character, _ in run), **_attributes(each)} for each, run in runs])
        style = style_after(row, style)
    while rows and not any(run["text"].strip() for run in rows[-1]):
        rows.pop()
    return rows


def _attributes(style: Style) -> dict[str, Any]:
    colour, ground = (_SOFTER.get(each, each) if len(each) == 3 else () for each in (style.colour, style.background))
    if style.inverse:
        colour, ground = ground or _GROUND, colour or _TEXT
    behind = _brightness(ground or _GROUND)
    if abs(_brightness(colour or _TEXT) - behind) < _LEAST_CONTRAST:  # its program may expect a light terminal
        colour = _GROUND if behind > 127 else tuple((part + 255) // 2 for part in colour)
    attributes = {
        "colour": colour,
        "ground": ground,
        "bold": style.bold,
        "dim": style.dim,
        "underlined": style.underlined,
    }
    return {name: value for name, value in attributes.items() if value}


def _brightness(colour: Colour) -> float:
    return 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2]

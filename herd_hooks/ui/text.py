"""Turn untrusted strings into text for widgets. A bare `str` would be read as markup, so none is handed over."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rich.ansi import AnsiDecoder
from rich.style import Style
from rich.table import Table
from rich.text import Span, Text
from textual.color import Color

from herd_hooks.screen.styles import draw_lines, strip_styles
from herd_hooks.text.printable import printable

STATE_STYLES = {
    "needs-input": "bold yellow",
    "ready-for-review": "bold yellow",
    "stalled": "yellow",
    "stale": "red",
    "error": "bold red",
    "rate-limited": "magenta",
    "working": "green",
    "finished": "cyan",
    "completed": "cyan",
}

_COLOUR = re.compile(r"(\x1b\[[0-9;]{0,80}m)")
_LEAST_CONTRAST = 0.33


def plain(value: object, style: str = "") -> Text:
    return Text.assemble((printable("" if value is None else str(value)), style))


def refusal(error: object) -> Text:
    return plain(f"✗ {error}", "red")


def lines_of(lines: Iterable[Text]) -> Text:
    return Text("\n").join(lines)


def editable(text: str) -> str:
    """Keeps lines and tabs. Escape codes go, and any other control character is spelt out."""
    parts = re.split(r"([\n\t])", strip_styles(re.sub(r"\r\n?", "\n", text)))
    return "".join(part if part in ("\n", "\t") else printable(part) for part in parts)


def grid(rows: Iterable[tuple[Text, ...]]) -> Table:
    """Columns of which only the last one wraps."""
    table, listed = Table.grid(padding=(0, 2)), list(rows)
    for _ in range(max(map(len, listed), default=0) - 1):
        table.add_column(no_wrap=True, max_width=28)
    table.add_column(overflow="fold")
    for row in listed:
        table.add_row(*row)
    return table


def facts(rows: Iterable[tuple[str, object]]) -> Table:
    """Names beside their values; a row without a value is left out."""
    return grid((plain(name, "dim"), each if isinstance(each, Text) else plain(each)) for name, each in rows if each)


def screen_rows(capture: str, *, is_dark: bool) -> list[Text]:
    """The rows of a `capture-pane -e`, with their colours and no other escape code."""
    decoder, rows = AnsiDecoder(), []
    for row in draw_lines(capture).split("\n"):
        parts = _COLOUR.split(row)
        parts[::2] = (editable(part) for part in parts[::2])
        text = decoder.decode_line("".join(parts))
        text.expand_tabs(8)
        text.spans = [Span(span.start, span.end, _legible(span.style, is_dark)) for span in text.spans]
        rows.append(text)
    while rows and not rows[-1].plain.strip():
        rows.pop()
    return rows


@lru_cache(maxsize=1024)
def _legible(style: Style | str, is_dark: bool) -> Style | str:
    """The pane's program chose its colours for a background that may not be ours."""
    if isinstance(style, str):
        return style
    ink, paper = (None if not each or each.is_default else each for each in (style.color, style.bgcolor))
    behind = Color.from_rich_color(paper).brightness if paper else 0.07 if is_dark else 0.88
    front = Color.from_rich_color(ink).brightness if ink else 0.88 if is_dark else 0.12
    follows_theme = ink and ink.is_system_defined and not paper
    if abs(front - behind) < _LEAST_CONTRAST and not follows_theme:
        faded = Color.from_rich_color(ink) if ink else Color(128, 128, 128)
        ink = faded.blend(Color(255, 255, 255) if behind < 0.5 else Color(0, 0, 0), 0.55).rich_color
    effects = {name: getattr(style, name) for name in ("bold", "dim", "italic", "underline", "reverse", "strike")}
    return Style(color=ink, bgcolor=paper, **effects)

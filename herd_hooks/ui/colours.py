"""The sixteen named colours. In Textual's own sets yellow is faint on light, and red and magenta are alike on dark."""

from rich.terminal_theme import TerminalTheme
from textual.color import Color


def _theme(background: str, foreground: str, named: str) -> TerminalTheme:
    colours = [Color.parse(f"#{code}").rgb for code in named.split()]
    return TerminalTheme(
        Color.parse(background).rgb, Color.parse(foreground).rgb, colours[:8], [colours[8], *colours[1:8]]
    )


# Black, red, green, yellow, blue, magenta, cyan, white and grey.
DARK_COLOURS = _theme("#121212", "#e0e0e0", "606060 ff7070 7fd184 f2c14e 74aefa d79bf5 5fd0dc e0e0e0 909090")
LIGHT_COLOURS = _theme("#e0e0e0", "#1f1f1f", "1f1f1f b71c1c 1b6e22 8a5200 1550b0 8a24a8 00666e 606060 707070")

import pytest
from rich.console import Console
from textual.color import Color

from herd_hooks.ui.codecs import BARS, COMMAS, NUMBER, TEXT, WORDS
from herd_hooks.ui.text import editable, screen_rows

CAPTURES = {
    "link": ("\x1b]8;;file:///x\x1b\\here\x1b]8;;\x1b\\", "here"),
    "clipboard": ("a\x1b]52;c;aGk=\x07b", "ab"),
    "cursor": ("a\x1b[2J\x1b[Hb", "ab"),
    "markup": ("[red]x[/] [@click=app.quit]y", "[red]x[/] [@click=app.quit]y"),
    "C1 and bidi": ("a\x9bb\u202ec", "a\\u009bb\\u202ec"),
    "line drawing": ("\x0elq\x1b[31mqk\x0f ok", "┌──┐ ok"),
    "tab": ("a\tb", "a       b"),
}


@pytest.mark.parametrize(("capture", "shown"), CAPTURES.values(), ids=CAPTURES)
def test_only_text_and_colours_pass(capture, shown):
    [row] = screen_rows(f"{capture}\n\n", is_dark=True)
    assert row.plain == shown
    assert not any(span.style.link for span in row.spans)


def test_a_colour_carries_on_to_the_next_row():
    rows = screen_rows("\x1b[1;31mone\ntwo\x1b[0m three", is_dark=True)
    styles = [rows[1].get_style_at_offset(Console(), offset) for offset in (0, 5)]
    assert [(style.bold, style.color and style.color.number) for style in styles] == [(True, 1), (None, None)]


def test_white_text_is_darkened_only_on_a_light_background():
    def brightness(is_dark):
        [row] = screen_rows("\x1b[38;5;231mwhite", is_dark=is_dark)
        return Color.from_rich_color(row.spans[0].style.color).brightness

    assert brightness(is_dark=True) > 0.99 and brightness(is_dark=False) < 0.5


def test_editable_text_keeps_lines_and_tabs():
    assert editable("a\r\n\tb\x1b[31m\x07") == "a\n\tb\\u0007"


VALUES = {
    "text": (TEXT, "y", True),
    "two lines": (TEXT, "a\nb", False),
    "a list as text": (TEXT, ["a"], False),
    "duration": (NUMBER, "5m", True),
    "one glob": (COMMAS, "worker-*", True),
    "a comma inside": (COMMAS, ["a,b"], False),
    "a comma in the only glob": (COMMAS, "a,b", False),
    "labels": (BARS, ["Yes, proceed", "Allow"], True),
    "arguments": (WORDS, ["say", "it's done"], True),
}


@pytest.mark.parametrize(("codec", "value", "fits"), VALUES.values(), ids=VALUES)
def test_a_field_holds_only_what_it_would_give_back(codec, value, fits):
    assert codec.can_hold(value) is fits

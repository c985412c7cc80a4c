"""A typed `/compact` on real screens of OpenCode 2, Copilot and Kimi Code."""

import pytest

from herd_hooks.screen.pasting import is_only
from tests.screen.samples import PROFILES, ROOT, load, read

CAPTURES = load(ROOT / "tests/data/slash-commands.json")


def typed(agent, *changes, **fields):
    capture = CAPTURES[agent] | {"cursor": tuple(CAPTURES[agent]["cursor"])} | fields
    for old, new in changes:
        assert old in capture["text"]
        capture["text"] = capture["text"].replace(old, new)
    return read(agent, **capture)


@pytest.mark.parametrize("agent", CAPTURES)
def test_the_command_is_the_whole_draft(agent):
    reading, profile = typed(agent), PROFILES[agent]
    assert (reading.is_covered, reading.dialog, reading.input_box.content) == (False, None, "draft")
    assert is_only(profile, reading.input_box.text, profile.compact)


def test_a_list_that_would_run_another_command_hides_the_box():
    reading = typed("opencode", ("/compact      Compact", "/compact-all  Compact"))
    assert (reading.is_covered, reading.input_box) == (True, None)


def test_a_list_whose_highlight_has_moved_hides_the_box():
    changes = ("48;5;216m", "48;5;234m"), ("/review", "\x1b[48;5;216m/review")
    assert typed("opencode", *changes).input_box is None


def test_words_before_the_cursor_are_no_hint():
    assert typed("copilot", cursor=(31, 27)).input_box.text == "/compact [focus instructions]"


def test_other_words_after_the_cursor_are_no_hint():
    assert typed("copilot", ("[focus instructions]", "the cart")).input_box.text == "/compact the cart"


def test_only_an_escape_that_ends_a_turn_is_an_interrupt():
    """Grok ignores Escape during a turn, and its Ctrl+C can also quit."""
    keys = {agent: PROFILES[agent].interrupt for agent in ("kimi", "vibe", "cline", "grok")}
    assert keys == {"kimi": ("Escape",), "vibe": ("Escape",), "cline": ("Escape",), "grok": ()}

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.rules.templates import fill, placeholders

VARIABLES = {"a": "{b}", "b": "B", "$1": "one", "none": None, "evil": "x\r\ny\x1b[0m\u202e"}
FILLED = {
    "filled once": ("{a}{$1}", {}, "{b}one"),
    "other braces stay": ('{"k": {a b}} {}', {}, '{"k": {a b}} {}'),
    "doubled braces are literal": ("{{b}}", {}, "{b}"),
    "controls are dropped": ("{evil}", {}, "x y[0m"),
    "lenient": ("{x}|{none}|{$9}|{{b}}", {"lenient": True}, "{x}|||{B}"),
    "tmux's formats": ("#{b} {b}", {"keep_formats": True}, "#{b} B"),
    "only values are quoted": ("b{b}", {"quote": repr}, "b'B'"),
}


@pytest.mark.parametrize(("template", "options", "text"), FILLED.values(), ids=FILLED)
def test_fill(template, options, text):
    assert fill(template, VARIABLES, **options) == text


@pytest.mark.parametrize("template", ["{x}", "{none}", "{$2}"])
def test_a_missing_value_fails(template):
    with pytest.raises(ValueError, match="has no value"):
        fill(template, VARIABLES)


TEMPLATES = st.lists(st.sampled_from(["{", "}", "{a}", "{$1}", "{x}", "a", "$", "#", "\\1", "é"]), max_size=8).map(
    "".join
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEMPLATES, st.text(st.characters(exclude_categories=())) | TEMPLATES, st.booleans())
def test_a_value_is_only_ever_text(template, value, lenient):
    try:
        text = fill(template, {"a": value, "$1": value}, lenient=lenient)
    except ValueError:
        assert not lenient
        assert placeholders(template) - {"a", "$1"}
        return
    assert not any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in text)
    outline = fill(template, {"a": "§", "$1": "§"}, lenient=lenient)
    assert text == outline.replace("§", fill("{a}", {"a": value}))

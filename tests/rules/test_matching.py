import pytest

from herd_hooks.rules.matching import CompiledMatcher
from herd_hooks.rules.model import Matcher

A, B = {"regex": r"a(?<n>\d)"}, {"regex": r"b(?<m>\d)(x)?"}


def compiled(data):
    return CompiledMatcher(Matcher.model_validate(data))


FOUND = {
    "groups by name and number": (B, "b1", ("b1", {"m": "1", "$1": "1", "$2": None})),
    "all gives every name, and the first's numbers": (
        {"all": [A, B]},
        "b2 a1",
        ("a1", {"n": "1", "m": "2", "$1": "1"}),
    ),
    "all lacks one": ({"all": [A, B]}, "a1", None),
    "any takes the first pattern": ({"any": [A, B]}, "b2 a1", ("a1", {"n": "1", "$1": "1"})),
    "not vetoes": ({"all": [{"not": B}, A]}, "a1 b2", None),
    "not alone takes the line": ({"not": A}, "  hello", ("hello", {})),
    "an llm is left for later": ({"all": [{"llm": "?"}, A]}, "a1", ("a1", {"n": "1", "$1": "1"})),
}


@pytest.mark.parametrize(("matcher", "text", "expected"), FOUND.values(), ids=FOUND)
def test_find(matcher, text, expected):
    found = compiled(matcher).find(text)
    assert (found and (found.text, found.groups)) == expected


def test_all_and_not_look_at_the_context_and_the_occurrence_keeps_its_own_groups():
    assert compiled({"all": [A, B]}).find("a2", "a1\nb3\na2").groups["n"] == "2"
    assert compiled({"all": [A, {"not": B}]}).find("a2", "b3\na2") is None


def test_a_runaway_pattern_times_out():
    with pytest.raises(TimeoutError):
        compiled({"regex": r"(a|aa)+\1$"}).find("a" * 80 + "!")


@pytest.mark.parametrize("pattern", ["a b", "a\xa0b"])
@pytest.mark.parametrize("text", ["a b", "a\xa0b"])
def test_a_no_break_space_is_a_space_on_either_side(pattern, text):
    assert CompiledMatcher(Matcher(contains=pattern)).find(text).text == "a b"

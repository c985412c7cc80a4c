"""The prefilter may offer too many rules, but must never lose a match."""

import random

import pytest
import regex

from herd_hooks.rules import prefilter
from herd_hooks.rules.literals import required_words
from herd_hooks.rules.patterns import compile_pattern
from herd_hooks.rules.prefilter import Prefilter, fold

ENGINES = [
    pytest.param(False, id="loop"),
    pytest.param(True, id="re2", marks=pytest.mark.skipif(prefilter.re2 is None, reason="re2 is not installed")),
]
WORDS = {
    "the longest run": (r"job \d+ Failed\.", {" failed."}),
    "alternatives": ("retry|try again", {"retry", "try again"}),
    "an optional letter": ("colou?r", {"colo"}),
    "an optional branch": ("retry|.", set()),
    "a look-ahead is not required": ("(?!never)ab", {"ab"}),
    "an open count": ("ab{,3}", set()),
    "one wide character": ("继", {"继"}),
    "verbose": ("(?x) a b c", set()),
    "fuzzy": ("(?:hello){e<=1}", set()),
}


@pytest.mark.parametrize(("source", "words"), WORDS.values(), ids=WORDS)
def test_required_words(source, words):
    assert required_words(source) == words


@pytest.mark.parametrize("use_re2", ENGINES)
def test_candidates(use_re2):
    words = {"always": frozenset(), "one": frozenset(["fail"]), "two": frozenset(["继续", "fail"])}
    under_test = Prefilter(words.items(), use_re2=use_re2)
    assert [set(under_test.candidates(text)) for text in ("ok", "FAIL", "请继续\udc80")] == [
        {"always"},
        {"always", "one", "two"},
        {"always", "two"},
    ]


def test_every_character_that_matches_an_ascii_letter_folds_to_it():
    everything = "".join(map(chr, range(0x20000)))
    for letter in "abcdefghijklmnopqrstuvwxyz":
        found = regex.findall(f"(?i){letter}", everything) + regex.findall(f"(?i){letter.upper()}", everything)
        assert set(map(fold, found)) == {letter.encode()}


# Each piece of a regex, with texts that it may match.
ATOMS = [
    *((letter, [letter, letter.upper()]) for letter in "ab1 -]}#é继σǆ"),
    ("k", "kK\u212a"),
    ("S", "sSſ"),
    ("i", "iIİı"),
    ("İ", "İi"),
    ("ß", ["ß", "ẞ", "ss"]),
    (r"\.", "."),
    (r"\ ", " "),
    (r"\s", " \xa0\n"),
    (r"\d", "1٣"),
    (r"\x61", "a"),
    (r"\u00e9", "é"),
    (r"\n", "\n"),
    (r"\1", ["a", "ab", ""]),
    (r"\p{L}", "a继"),
    (".", "a😀"),
    ("[ab]", "ab"),
    ("[]a]", "]a"),
    ("[^]a]", "b"),
    (r"[a\]|]", "a]|"),
    ("[[:alpha:]]", "a"),
    ("{", "{"),
    *((empty, [""]) for empty in (r"\b", "^", "$", "(?i)", "(?-i)", "(?#ab)", r"\K")),
]
REPEATS = {"?": (0, 1), "*": (0, 2), "+": (1, 2), "+?": (1, 2), "?+": (0, 1), "{2}": (2, 2), "{0}": (0, 0)}
REPEATS |= {"{,2}": (0, 2), "{0,1}": (0, 1), "{1,}": (1, 2), "{,}": (0, 2), "{01}": (1, 1)}
GROUPS = ["(", "(?:", "(?<g>", "(?i:", "(?-i:", "(?>", "(?=", "(?!", "(?<=", "(?|"]


def generate(chance, depth):
    """A regex, and a text that is likely to match it."""
    source = text = ""
    for _ in range(chance.randint(1, 5)):
        if depth and chance.random() < 0.25:
            branches = [generate(chance, depth - 1) for _ in range(chance.randint(1, 3))]
            opening = chance.choice(GROUPS)
            piece = opening + "|".join(branch for branch, _ in branches) + ")"
            samples = [""] if opening == "(?!" else [sample for _, sample in branches]
        else:
            piece, samples = chance.choice(ATOMS[:17] if chance.random() < 0.7 else ATOMS)
        repeat = chance.choice(list(REPEATS)) if chance.random() < 0.25 else ""
        source += piece + repeat
        text += "".join(chance.choice(samples) for _ in range(chance.randint(*REPEATS.get(repeat, (1, 1)))))
    return source, text


@pytest.mark.parametrize("use_re2", ENGINES)
def test_no_match_is_lost(use_re2):
    chance, filtered = random.Random(4), 0
    for _ in range(40):
        patterns, texts = [], []
        for source, text in (generate(chance, 2) for _ in range(40)):
            mode = chance.choice(["regex"] * 9 + ["contains", "exact", "starts_with", "ends_with"])
            try:
                patterns.append(compile_pattern(mode, source, chance.random() < 0.3))
            except ValueError:
                continue
            texts.append(chance.choice(["", "x ", "😀\n"]) + (text if mode == "regex" else source))
        words = {pattern: required_words(pattern.pattern) for pattern in patterns}
        under_test = Prefilter(words.items(), use_re2=use_re2)
        for text in texts:
            matching = {pattern for pattern in patterns if words[pattern] and pattern.search(text)}
            assert matching <= set(under_test.candidates(text)), text
            filtered += len(matching)
    assert filtered > 500


def test_very_many_words_are_compiled_in_short_passes_that_prefilters_share(monkeypatch):
    compiled, search = [], prefilter._search_with_loop
    monkeypatch.setattr(prefilter, "WORDS_PER_PASS", 10)
    monkeypatch.setattr(prefilter, "_search_with_loop", lambda words: compiled.append(len(words)) or search(words))
    many = [(number, frozenset([f"<{number}>"])) for number in range(25)]
    first, second = (Prefilter(many, [(word, frozenset([word]))], use_re2=False) for word in ("one", "two"))
    assert compiled == [10, 10, 5, 1, 1]
    assert (first.candidates("<3> <24> one two"), second.candidates("<10> two")) == ([3, 24, "one"], [10, "two"])

"""One cheap pass over a text that tells which of many patterns could match it."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from herd_hooks.rules.literals import Words

try:
    import re2
except ImportError:  # it has no wheel for some platforms
    re2 = None

Key = TypeVar("Key")
WORDS_PER_PASS = 5_000  # RE2 holds up every thread while it compiles, for some 50 ms at this size

# The only characters outside ASCII that match an ASCII letter when case is ignored.
_LOOKALIKES = {"İ": "i", "ı": "i", "ſ": "s", "\u212a": "k"}


def fold(text: str) -> bytes:
    """The form in which words are searched for. Newlines keep their order, so a hit can be traced to its line."""
    if not text.isascii():
        for lookalike, letter in _LOOKALIKES.items():
            text = text.replace(lookalike, letter)
    return text.encode(errors="replace").lower()


class _Part(Generic[Key]):
    def __init__(self, entries: Iterable[tuple[Key, Words]], use_re2: bool) -> None:
        keys_by_word: dict[bytes, list[Key]] = {}
        for key, words in entries:
            for word in words:
                keys_by_word.setdefault(fold(word), []).append(key)
        search = _search_with_re2 if use_re2 else _search_with_loop
        folded, keys = list(keys_by_word), list(keys_by_word.values())
        self.passes = [
            (search(folded[start : start + WORDS_PER_PASS]), keys[start : start + WORDS_PER_PASS])
            for start in range(0, len(folded), WORDS_PER_PASS)
        ]


_PARTS: WeakValueDictionary[object, _Part[Any]] = WeakValueDictionary()


class Prefilter(Generic[Key]):
    """With more words than one pass takes, each group is compiled alone, and once for all prefilters that have it."""

    def __init__(self, *groups: Iterable[tuple[Key, Words]], use_re2: bool = re2 is not None) -> None:
        apart = list(map(tuple, groups))
        entries = tuple(chain(*apart))
        self._always = [key for key, words in entries if not words]
        self._parts: list[_Part[Key]] = []
        for group in apart if sum(len(words) for _, words in entries) > WORDS_PER_PASS else [entries]:
            self._parts.append(part := _PARTS.get((group, use_re2)) or _Part(group, use_re2))
            _PARTS[group, use_re2] = part
        self._passes = [each for part in self._parts for each in part.passes]

    def candidates(self, text: str) -> list[Key]:
        folded, found = fold(text), self._always
        for search, keys in self._passes:
            if present := search(folded):
                found = found + [key for index in present for key in keys[index]]
        return found if found is self._always else list(dict.fromkeys(found))


def _search_with_loop(words: list[bytes]) -> Callable[[bytes], list[int]]:
    return lambda text: [index for index, word in enumerate(words) if word in text]


def _search_with_re2(words: list[bytes]) -> Callable[[bytes], list[int]]:
    """RE2 gets only literal bytes, so its dialect cannot differ from the rules' own."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 64 << 20
    options.log_errors = False
    automaton = re2.Set.SearchSet(options)
    for word in words:
        automaton.Add(b"".join(b"\\x%02x" % byte for byte in word))
    try:
        automaton.Compile()
    except re2.error:
        return _search_with_loop(words)
    return automaton.Match  # type: ignore[no-any-return]

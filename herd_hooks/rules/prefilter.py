"""One cheap pass over a text that tells which of many patterns could match it."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from herd_hooks.rules.literals import Words

try:
    import re2
except ImportError:  # it has no wheel for some platforms
    re2 = None

Key = TypeVar("Key")

# The only characters outside ASCII that match an ASCII letter when case is ignored.
_LOOKALIKES = {"İ": "i", "ı": "i", "ſ": "s", "\u212a": "k"}


def fold(text: str) -> bytes:
    """The form in which words are searched for. Newlines keep their order, so a hit can be traced to its line."""
    if not text.isascii():
        for lookalike, letter in _LOOKALIKES.items():
            text = text.replace(lookalike, letter)
    return text.encode(errors="replace").lower()


class Prefilter(Generic[Key]):
    def __init__(self, entries: Iterable[tuple[Key, Words]], *, use_re2: bool = re2 is not None) -> None:
        self._always: list[Key] = []
        keys_by_word: dict[bytes, list[Key]] = {}
        for key, words in entries:
            if not words:
                self._always.append(key)
            for word in words:
                keys_by_word.setdefault(fold(word), []).append(key)
        self._keys = list(keys_by_word.values())
        self._present = (_search_with_re2 if use_re2 and keys_by_word else _search_with_loop)(list(keys_by_word))

    def candidates(self, text: str) -> list[Key]:
        present = self._present(fold(text))
        if not present:
            return self._always
        return list(dict.fromkeys(self._always + [key for index in present for key in self._keys[index]]))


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

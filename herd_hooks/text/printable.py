"""Make untrusted text safe to show: nothing in it can steer a terminal or reorder a line."""

import re

# C0, DEL and C1; bidi marks, embeddings and isolates; line separators; lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SHORT_FORMS = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def printable(text: str) -> str:
    """One line, with each unsafe character spelt as JSON spells it. Compact JSON therefore keeps its value."""
    return _UNSAFE.sub(lambda found: _SHORT_FORMS.get(found[0]) or f"\\u{ord(found[0]):04x}", text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def without_surrogates(text: str) -> str:
    """Bytes that were not UTF-8 arrive as lone surrogates, which no encoder takes; each becomes `?`."""
    return text if text.isascii() else text.encode(errors="replace").decode()

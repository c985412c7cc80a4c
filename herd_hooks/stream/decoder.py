"""Terminal bytes to plain text, the same however the bytes are split.

This is no emulator: tmux's screen is the truth. Cursor movement is kept only as far as it separates
one piece of text from the next, or shows that a line is being painted again.
"""

import codecs
import re
from functools import lru_cache
from typing import NamedTuple

RETURN = "\r"  # the same row starts again
UP = "\v"  # one row up
CLEAR = "\f"  # the screen was wiped

_MAX_STRING = 1024
_MAX_MOVE = 200

_AS_NEWLINE = bytes.maketrans(b"\v\f", b"\n\n")
_IGNORED = bytes(set(range(32)) - set(b"\a\t\n\v\f\r\x1b")) + b"\x7f"

_MOVE = r"\[\d{0,5}(?:;\d{0,5})?[A-HJdf]|[Mc]"
_STRING = r"[\]PX^_k][^\a\x1b\n]*"
_DROPPED = re.compile(
    rf"\x1b(?:\[[0-9;]{{0,64}}m|(?!{_MOVE})(?:\[[0-?]{{0,64}}[ -/]{{0,4}}[@-~]|{_STRING}|[ -/]{{0,4}}[0-~]|))", re.ASCII
)
_MOVES = re.compile(rf"\x1b({_MOVE})", re.ASCII)
_UNFINISHED = re.compile(rf"\x1b(?:\[[0-?]{{0,64}}[ -/]{{0,4}}|{_STRING}|[ -/]{{0,4}})")
_SIGNALS = re.compile(r"\x1b\](0|2|7501);([^\a\x1b\n]{0,1000})")


class Decoded(NamedTuple):
    text: str
    title: str | None = None
    announced: str | None = None  # OSC 7501, in which a program states what it is doing


class Decoder:
    def __init__(self) -> None:
        self._utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""

    def feed(self, data: bytes) -> Decoded:
        text = self._unfinished + self._utf8.decode(data.translate(_AS_NEWLINE, _IGNORED))
        self._unfinished = ""
        title = announced = None
        if (last_escape := text.rfind("\x1b")) >= 0:
            if _UNFINISHED.fullmatch(text, last_escape):
                text, self._unfinished = text[:last_escape], text[last_escape : last_escape + _MAX_STRING]
            for number, payload in _SIGNALS.findall(text) if "]" in text else ():
                if number == "7501":
                    announced = payload
                else:
                    title = payload
            text = _DROPPED.sub("", text)
            if "\x1b" in text:
                parts = _MOVES.split(text)
                parts[1::2] = map(_movement, parts[1::2])
                text = "".join(parts)
        return Decoded(text.replace("\a", "").replace("\xa0", " "), title, announced)


@lru_cache(1024)
def _movement(move: str) -> str:
    count = min(int(move[1:-1].partition(";")[0] or 0), _MAX_MOVE)
    match move[-1]:
        case "C":
            return " " * (count or 1)
        case "G" if count > 1:
            return " "
        case "A" | "F" | "M":
            return UP * (count or 1)
        case "B" | "E":
            return "\n" * (count or 1)
        case "J":
            return CLEAR if count >= 2 else ""
        case "c":
            return CLEAR
    return RETURN

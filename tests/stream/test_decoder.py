import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.stream.decoder import CLEAR, UP, Decoder
from herd_hooks.stream.ring import Ring

CASES = {
    "colours": (b"\x1b[1;38;5;174mred\x1b[0m", "red"),
    "a cursor move is a space": (b"a\x1b[1Cb\x1b[3Cc\x1b[9Gd", "a b   c d"),
    "a repaint starts over": (b"old\x1b[Gnew\x1b[2A", "old\rnew" + UP * 2),
    "clearing": (b"\x1b[H\x1b[2Jx\x1bc", f"\r{CLEAR}x{CLEAR}"),
    "a link keeps its text": (b"\x1b]8;;http://x\x1b\\here\x1b]8;;\x07", "here"),
    "private modes and charsets": (b"\x1b[?2004h\x1b(B\x1b=ok\x1b[>4;2m", "ok"),
    "utf-8": ("继续\xa0✓".encode(), "继续 ✓"),
    "bad utf-8": (b"a\xff\xe7\xbbb", "a\ufffd\ufffdb"),
    "controls": (b"a\x00\x07\x08b\x0cc", "ab\nc"),
    "an unterminated title ends at the line": (b"\x1b]0;title\nnext", "\nnext"),
    "an escape that is cut off joins nothing": (b"\x1b\x1b[0m[31mx", "[31mx"),
    "a huge cursor move is capped": (b"\x1b[99999C", " " * 200),
}
PIECES = [
    b"\x1b",
    b"[",
    b"]",
    b"0;",
    b"7501;",
    b"2",
    b"m",
    b"A",
    b"J",
    b"\\",
    b"\x07",
    b"\n",
    b"\r",
    b" ",
    b"\xe7",
    b"\xbb",
]
terminal_bytes = st.lists(st.sampled_from([*PIECES, b"1" * 70, b"t" * 1100]) | st.binary(max_size=3)).map(b"".join)


def decode(chunks):
    decoder = Decoder()
    parts = [decoder.feed(chunk) for chunk in chunks]
    titles = [part.title for part in parts if part.title is not None]
    return "".join(part.text for part in parts), titles[-1:]


@pytest.mark.parametrize("data, text", CASES.values(), ids=CASES)
def test_decodes_whole_and_byte_by_byte(data, text):
    assert decode([data])[0] == text
    assert decode(data[at : at + 1] for at in range(len(data)))[0] == text


def test_reports_titles_and_announced_states():
    decoded = Decoder().feed(b"\x1b]2;one\x07\x1b]7501;state=idle\x1b\\\x1b]0;two\x07")
    assert decoded == ("", "two", "state=idle")


@settings(derandomize=True, deadline=None, max_examples=1500)
@given(terminal_bytes, st.lists(st.integers(1, 40), min_size=1))
def test_any_split_gives_the_same_text(data, sizes):
    chunks, rest = [], data
    for size in sizes:
        chunks.append(rest[:size])
        rest = rest[size:]
    whole = decode([data])
    assert decode([*chunks, rest]) == whole
    assert "\x1b" not in whole[0]


def test_an_endless_escape_is_not_kept():
    decoder = Decoder()
    decoder.feed(b"\x1b]0;")
    assert {decoder.feed(b"t" * 100_000).text for _ in range(50)} == {""}
    ended = decoder.feed(b"\x07after")
    assert (ended.text, len(ended.title)) == ("after", 1000)


def test_the_ring_keeps_its_capacity_before_the_latest_text():
    ring = Ring(5000)
    for number in range(10_000):
        ring.append(f"{number:09}\n")
    assert ring.end == 100_000
    assert 5000 <= ring.end - ring.start < 7000
    assert ring.since(ring.end - 15) == "9998\n000009999\n"
    assert len(ring.since(0)) == ring.end - ring.start

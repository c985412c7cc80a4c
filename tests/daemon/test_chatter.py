"""A crowd of spinners is read in rounds, and loses nothing by it."""

import asyncio
import os
from types import SimpleNamespace

import pytest

from herd_hooks.daemon import chatter
from tests.support.herd import QUESTION, YES, shares_daemon, until


@pytest.fixture
def spin(monkeypatch):
    """Play frames, a tenth of a second apart, into one pane of a crowd. Returns the pieces that are passed on."""
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr(chatter, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(chatter, "_CROWD", 1)
    reader, writer = os.pipe()

    async def play(frames):
        pieces = []
        crowd, source = chatter.Chatter(lambda output: pieces.append(output.data)), chatter.Source("%1", reader)
        for frame in frames:
            clock.now += 0.1
            if frame and not crowd.takes_frame(source, frame):
                pieces.append(frame)
                crowd.note_read(source, lambda: None, len(frame), was_idle=True)
            crowd._do_round()
        crowd.close()
        return pieces

    yield lambda frames: asyncio.run(play(frames))
    os.close(reader)
    os.close(writer)


FRAMES = [f"\r{'⠋⠙⠸'[tick % 3]} working {tick}".encode() for tick in range(95)]


@pytest.mark.parametrize("end", [[b"\rgo on? "], [b"1"], [b""] * 3], ids=["other words", "an echoed digit", "a pause"])
def test_repeated_frames_go_together_and_in_order_before_whatever_follows(spin, end):
    pieces = spin([*FRAMES, *end])
    assert b"".join(pieces) == b"".join([*FRAMES, *end])
    assert len(pieces) < len(FRAMES) / 3
    assert max(piece.count(b"working") for piece in pieces) <= 21


def test_frames_that_are_read_together_are_no_news(spin):
    late = [*FRAMES[:30], b"".join(FRAMES[30:32]), FRAMES[32], b"".join(FRAMES[33:36]), *FRAMES[36:], b"end"]
    pieces = spin(late)
    assert b"".join(pieces) == b"".join(late)
    assert late[30] not in pieces and late[32] not in pieces


def test_new_lines_are_never_held(spin):
    lines = [b"item %d\r\n" % number for number in range(40)]
    assert spin(lines) == lines


@shares_daemon
def test_in_a_crowd_a_number_is_matched_once_and_a_prompt_is_answered(herd):
    herd.start(YES, {"id": "number", "match": {"regex": r"working 60\b"}, "do": [{"log": "{match}"}]})
    spinner = "for tick in range(75): say(f'\\rworking {tick} '); time.sleep(0.04)\n"
    panes = [herd.program(f"wait_for()\n{spinner}" + f"ask({QUESTION!r})" * (number % 2)) for number in range(6)]
    herd.open()
    assert [pane.reads() for pane in panes[1::2]] == [["y"]] * 3
    until(lambda: len(herd.events("log")) >= 6)
    assert sorted(entry["pane"] for entry in herd.events("log")) == sorted(pane.id for pane in panes)


@pytest.mark.parametrize(("pause", "joins"), [(0.08, True), (0.001, False)], ids=["an agent's frames", "a flood"])
def test_large_reads_go_into_rounds_only_if_they_come_slowly(monkeypatch, pause, joins):
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr(chatter, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(chatter, "_CROWD", 1)

    async def is_read_in_a_round():
        reads, (reader, writer) = [], os.pipe()
        crowd, source = chatter.Chatter(lambda output: False), chatter.Source("%1", reader)
        for _ in range(20):
            clock.now += pause
            crowd.note_read(source, lambda: reads.append(1), 4096, was_idle=True)
        crowd._do_round()
        crowd.close()
        os.close(reader)
        os.close(writer)
        return bool(reads)

    assert asyncio.run(is_read_in_a_round()) == joins

"""Read a crowd of panes that chatter to no effect in shared rounds: waking up costs more than a spinner's frame does.

A frame that differs from a recent one only in digits and glyphs is held back, and matched with two seconds' worth of
its kind. Any other byte, or a pause, passes on at once what was held.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from herd_hooks.engine.events import Output
from herd_hooks.system.machine import clock

LULL = 1
_CHATTY_AFTER_READS = 8
_CROWD = 4
_SHORT_ROUND, _LONG_ROUND, _MOST_IN_SHORT_ROUNDS = 0.05, 0.1, 40
_LEAD = 0.008  # a round comes just before the engine's routine captures, so that those of its hints join them
_SMALL_READ, _LARGE_READ, _BYTES_PER_SECOND = 2048, 16_384, 200_000
_PAUSE = 0.25  # less than what the engine takes for quiet
_HOLD = 2
_LONGEST_FRAME = 512
_SHAPES = 6
_VARYING = b"0123456789" + bytes(range(128, 256))


@dataclass(slots=True, eq=False)
class Source:
    pane: str
    descriptor: int
    last_read: float = 0
    idle_reads: int = 0
    shapes: list[bytes] = field(default_factory=list)
    held: list[bytes] = field(default_factory=list)
    held_until: float | None = None


def _one_frame_of(shape: bytes) -> bytes:
    """A late round reads the same frame several times over."""
    return shape[: (shape * 2).find(shape, 1)]


class Chatter:
    def __init__(self, feed: Callable[[Output], bool]) -> None:
        self._feed = feed
        self._loop = asyncio.get_running_loop()
        self._chatty: set[Source] = set()
        self._in_rounds: dict[Source, Callable[[], object]] = {}
        self._timer: asyncio.TimerHandle | None = None

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def takes_frame(self, source: Source, data: bytes) -> bool:
        """True for a repeated frame. Else all that was held has been passed on, and `data` is the caller's."""
        now = time.monotonic()
        if source in self._in_rounds and len(data) <= _LONGEST_FRAME and now - source.last_read < _PAUSE:
            shape = data.translate(None, _VARYING)
            if shape in source.shapes or (shape := _one_frame_of(shape)) in source.shapes:
                source.last_read = now
                source.held.append(data)
                if source.held_until is None or now >= source.held_until:
                    self._pass_on(source, until=(now // _HOLD + 1) * _HOLD)
                return True
            if b"\n" not in shape and any(mover in shape for mover in b"\r\b\x1b"):
                source.shapes = [shape, *source.shapes[: _SHAPES - 1]]
        self._pass_on(source)
        return False

    def note_read(self, source: Source, read: Callable[[], object], size: int, *, was_idle: bool) -> None:
        now = time.monotonic()
        pause = now - source.last_read
        is_flood = size >= min(max(_SMALL_READ, pause * _BYTES_PER_SECOND), _LARGE_READ)
        if not was_idle or is_flood or pause > LULL:
            self.leave(source)
        elif source not in self._in_rounds:
            source.idle_reads += 1
            if source.idle_reads >= _CHATTY_AFTER_READS:
                self._join(source, read)
        source.last_read = now

    def leave(self, source: Source) -> None:
        source.idle_reads, source.shapes = 0, []
        self._chatty.discard(source)
        if read := self._in_rounds.pop(source, None):
            self._loop.add_reader(source.descriptor, read)
            self._pass_on(source)

    def _join(self, source: Source, read: Callable[[], object]) -> None:
        self._chatty.add(source)
        if len(self._chatty) >= _CROWD:
            self._in_rounds[source] = read
            self._loop.remove_reader(source.descriptor)
            self._timer = self._timer or self._plan_round()

    def _pass_on(self, source: Source, *, until: float | None = None) -> None:
        """With `until`, further frames are held till then, and the engine takes the pane to be printing meanwhile."""
        if until is None and source.held_until is None:
            return
        data, source.held, source.held_until = b"".join(source.held), [], until
        last_frame = source.last_read if until is None else until + _PAUSE
        if self._feed(Output(source.pane, data, repeats_for=last_frame - time.monotonic())):
            self.leave(source)

    def _do_round(self) -> None:
        for source, read in list(self._in_rounds.items()):  # nearly all have bytes, so asking first would cost more
            if source in self._in_rounds:
                read()
        now = time.monotonic()
        for source in [each for each in self._chatty if now - each.last_read > _PAUSE]:
            self._pass_on(source)
            if now - source.last_read > LULL:
                self.leave(source)
        self._timer = self._plan_round() if self._in_rounds else None

    def _plan_round(self) -> asyncio.TimerHandle:
        length = _SHORT_ROUND if len(self._in_rounds) <= _MOST_IN_SHORT_ROUNDS else _LONG_ROUND
        return self._loop.call_later(length - (clock.steady() + _LEAD) % length, self._do_round)

"""Take the errors of the wall clock out of a log's times.

A step back shows that the clock was wrong, before the step or after it. If a step forward matches it, the events
between the two were logged by the wrong clock. If none does, the clock is taken to be right now, and wrong before.
A step forward by itself is time that has passed, as in a virtual machine that was suspended.
"""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

Reading = tuple[float, float | None, str | None]  # the wall clock, the steady clock, and the tmux server

_TOLERANCE = 2  # seconds
_MOST_SEARCHED = 1_000  # steps on either side


@dataclass(slots=True)
class _Step:
    at: int  # the first reading after it
    size: float
    is_measured: bool  # else it is a gap between two readings, and any part of that may be a step


def true_times(readings: Iterable[Reading], now: float | None = None) -> Sequence[float]:
    """Return a time for each reading. Give `now`, so that a clock that was mended after the last one is noticed."""
    times, steps = array("d"), []
    last: Reading | None = None
    for time, steady, server in chain(readings, [(now, None, None)] if now else []):
        if last:
            passed = _steady_time_between(last, steady, server)
            if abs(size := time - last[0] - (passed or 0)) > _TOLERANCE:
                steps.append(_Step(len(times), size, passed is not None))
        times.append(time)
        last = (time, steady, server)
    _shift(times, _corrections(steps))
    return times[:-1] if now else times


def _steady_time_between(last: Reading, steady: float | None, server: str | None) -> float | None:
    """None unless both readings are of one boot, as those of one tmux server are."""
    if steady is None or last[1] is None or server is None or server != last[2]:
        return None
    return steady - last[1]


def _corrections(steps: list[_Step]) -> dict[int, float]:
    """For each place, the seconds to add to all readings before it."""
    corrections: dict[int, float] = {}
    for number, back in enumerate(steps):
        if back.size < 0:
            corrections[back.at] = corrections.get(back.at, 0) + back.size
            if forward := _match(back, steps[max(0, number - _MOST_SEARCHED) : number + _MOST_SEARCHED]):
                undone = min(forward.size, -back.size)
                corrections[forward.at] = corrections.get(forward.at, 0) + undone
                forward.size -= undone
    return corrections


def _match(back: _Step, steps: list[_Step]) -> _Step | None:
    """The step forward that `back` undoes or is undone by: the nearest of about its size, or else of any larger."""

    def distance(step: _Step) -> tuple[bool, bool, int]:
        return step.size > _TOLERANCE - 1.1 * back.size, not step.is_measured, abs(step.at - back.at)

    return min((step for step in steps if step.size > max(0, -back.size - _TOLERANCE)), key=distance, default=None)


def _shift(times: "array[float]", corrections: dict[int, float]) -> None:
    shift = 0.0
    for at in range(max(corrections, default=0), 0, -1):
        shift += corrections.get(at, 0)
        times[at - 1] += shift

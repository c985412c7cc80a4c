"""Share out the time for slow searches, so that no pattern can hog the loop and no text can turn a rule off.

A search gets 5 ms, and then one more try of 50 ms. Only searches past the first limit are counted, for each rule in
each pane and for all together. Past a first allowance there is no second try; past a second, the rule rests in that
pane. Every ten seconds all is forgotten.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

from herd_hooks.rules.mode import ActiveRule
from herd_hooks.rules.patterns import TIME_LIMIT

Value = TypeVar("Value")

PERIOD = 10
_QUICK = 0.005
_SLOW_SUCCESS = 0.01  # the engine has no clock to tell what it took
_IN_A_PANE, _IN_ALL = (0.15, 0.25), (1.0, 1.5)


class Timed(Protocol):
    """Runs one pane's `search`, which takes a time limit. Raises TimeoutError if it could not be finished."""

    def __call__(self, active: ActiveRule, search: Callable[[float], Value], /) -> Value: ...


class PatternTime:
    def __init__(self) -> None:
        self._spent: dict[tuple[str, str], float] = {}
        self._total = self._ends = 0.0

    def run(self, key: tuple[str, str], now: float, search: Callable[[float], Value]) -> Value:
        """`key` is the pane and the rule. Raises TimeoutError."""
        if self._spent and now >= self._ends:
            self._spent, self._total = {}, 0
        if key in self._spent and self._is_past(key, 1):
            raise TimeoutError
        try:
            return search(_QUICK)
        except TimeoutError:
            is_last_try = self._is_past(key, 0)
            self._charge(key, now, _QUICK)
            if is_last_try:
                raise
        try:
            result = search(TIME_LIMIT)
        except TimeoutError:
            self._charge(key, now, TIME_LIMIT)
            raise
        self._charge(key, now, _SLOW_SUCCESS)
        return result

    def short_until(self, key: tuple[str, str]) -> float | None:
        """When the rule gets its full time again in the pane, if it lacks that now."""
        return self._ends if self._is_past(key, 0) else None

    def _is_past(self, key: tuple[str, str], allowance: int) -> bool:
        return self._spent.get(key, 0) >= _IN_A_PANE[allowance] or self._total >= _IN_ALL[allowance]

    def _charge(self, key: tuple[str, str], now: float, seconds: float) -> None:
        if not self._spent:
            self._ends = now + PERIOD
        self._spent[key] = self._spent.get(key, 0) + seconds
        self._total += seconds

"""Turn the rows of an agent's record into requests, as its profile describes them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import orjson

from herd_hooks.system.usage.records import UNNAMED, Progress, Request, Window

if TYPE_CHECKING:  # the child that reads a long record does without pydantic
    from herd_hooks.screen.usage_profile import ModelRows, QuotaRows, RequestRows, Rows, Sum, UsageRecord

_MOST_TOKENS = 10**10  # of one request; sums of more could overflow the store's integers
_REPLAY_GAP = 1  # a fork writes its parent's rows in a burst, and a real request takes longer than this
_BRACE = ord("{")
_MODEL = re.compile(r"[\w@][\w@:./+\[\]() -]{0,199}", re.ASCII)


@dataclass(slots=True)
class Found:
    requests: dict[int, Request] = field(default_factory=dict)
    windows: dict[str, Window] = field(default_factory=dict)


def parse(line: bytes) -> dict[str, Any] | None:
    try:
        row = orjson.loads(line)
    except ValueError:
        try:  # Node writes half of a surrogate pair where it cuts a text, which orjson refuses
            row = json.loads(line)
        except (ValueError, RecursionError):
            return None
    return row if isinstance(row, dict) else None


@lru_cache(maxsize=1024)
def _steps(path: str) -> tuple[str, ...]:
    return tuple(step.replace("\\.", ".") for step in re.split(r"(?<!\\)\.", path))


def value_at(row: Any, path: str | None) -> Any:
    if path is None:
        return None
    for step in _steps(path):
        if type(row) is not dict:
            return None
        row = row.get(step)
    return row


def moment_of(value: object) -> float | None:
    """Read a time in ISO 8601, in seconds or in milliseconds."""
    try:
        if isinstance(value, str):
            return datetime.fromisoformat(value).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
    if isinstance(value, int | float) and 0 < value < 1e14:
        return value / 1000 if value > 1e11 else value
    return None


def windows_in(row: dict[str, Any], rows: QuotaRows, seen_at: float) -> list[Window]:
    found = []
    for path in rows.windows:
        window = value_at(row, path)
        used, resets_at = value_at(window, rows.used), moment_of(value_at(window, rows.resets_at))
        if isinstance(used, int | float) and 0 <= used <= 1000 and resets_at and resets_at < seen_at + 400 * 86_400:
            found.append((_steps(path)[-1], min(used, 100), resets_at, seen_at))
    return found


class RowReader:
    """Takes the lines of one file. `written_at` stands in for a time that a row lacks, or that is yet to come."""

    def __init__(self, record: UsageRecord, session: str, name: str, progress: Progress, written_at: float) -> None:
        self._record, self._session, self._name = record, session, name
        self._progress, self._written_at = progress, written_at
        self._found, self.count = Found(), 0  # of its requests
        kinds: list[tuple[Rows, Callable[[Any, dict[str, Any], bytes], None]]] = [
            *([(record.quota, self._take_quota)] if record.quota else []),
            *((rows, self._take_model) for rows in record.models),
            *((rows, self._take_request) for rows in record.requests),
            *((rows, self._take_reply) for rows in record.replies),
        ]
        self._kinds = [(_conditions(rows), rows, take) for rows, take in kinds]
        # Most rows are of no kind, and searching for a word is several times faster than parsing.
        self._words = tuple({word for rows, _ in kinds for word in _marker_words(rows)})

    def hand_over(self) -> Found:
        found, self._found, self.count = self._found, Found(), 0
        return found

    def take_first(self, line: bytes) -> None:
        if self._record.fork and value_at(row := parse(line), self._record.fork):
            self._progress.replayed_at = moment_of(value_at(row, self._record.requests[0].time))

    def take(self, line: bytes) -> None:
        for word in self._words:
            if word in line:
                break
        else:
            if (line[0] != _BRACE or line[-2:] != b"}\n") and line.strip():
                self._progress.bad += parse(line) is None
            return
        if (row := parse(line)) is None:
            self._progress.bad += 1
            return
        for conditions, rows, take in self._kinds:
            for path, values in conditions:
                if value_at(row, path) not in values:
                    break
            else:
                take(rows, row, line)
                if take == self._take_request:  # so it is no reply without one
                    return

    def take_again(self, line: bytes) -> None:
        """Take the request of a row that is also read at another time, and so must not be tallied twice."""
        progress = self._progress
        tallies = progress.bad, progress.unbilled
        self.take(line + b"\n")
        progress.bad, progress.unbilled = tallies[0], min(tallies[1], progress.unbilled)

    def skip(self, start: bytes) -> None:
        """Pass over a row that is too long to parse. It is a bad one if it may be of a kind that we read."""
        self._progress.bad += any(word in start for word in self._words)

    def _time(self, rows: Rows, row: dict[str, Any]) -> float:
        return min(moment_of(value_at(row, rows.time)) or self._written_at, self._written_at)

    def _is_replayed(self, rows: Rows, row: dict[str, Any]) -> bool:
        progress = self._progress
        if progress.replayed_at is not None:
            moment = self._time(rows, row)
            progress.replayed_at = moment if moment - progress.replayed_at < _REPLAY_GAP else None
        return progress.replayed_at is not None

    def _take_model(self, rows: ModelRows, row: dict[str, Any], line: bytes) -> None:
        self._progress.model = _model_name(value_at(row, rows.model)) or self._progress.model

    def _take_reply(self, rows: Rows, row: dict[str, Any], line: bytes) -> None:
        self._progress.unbilled += not self._is_replayed(rows, row)

    def _take_quota(self, rows: QuotaRows, row: dict[str, Any], line: bytes) -> None:
        if self._progress.has_new_format or not self._is_replayed(rows, row):
            self._found.windows |= {each[0]: each for each in windows_in(row, rows, self._time(rows, row))}

    def _take_request(self, rows: RequestRows, row: dict[str, Any], line: bytes) -> None:
        progress = self._progress
        if rows.is_fallback and (progress.has_new_format or self._is_replayed(rows, row)):
            return
        if value_at(row, rows.session) not in (None, self._session):
            return
        if (counts := value_at(row, rows.counts)) is None:
            progress.unbilled += not rows.is_optional
            return
        if rows.by_model and isinstance(counts, dict):
            for model, each in counts.items():
                self._bill(rows, row, self._key(rows, row, line, model), model, each)
        else:
            self._bill(rows, row, self._key(rows, row, line), value_at(row, rows.model), counts)

    def _bill(self, rows: RequestRows, row: dict[str, Any], key: int, model: object, counts: object) -> None:
        progress = self._progress
        if (tokens := _tokens(rows, counts)) is None:
            progress.bad += 1
            progress.unbilled += isinstance(counts, dict) and value_at(counts, rows.output[0]) is None
            return
        progress.good, progress.unbilled = progress.good + 1, 0
        progress.has_new_format |= not rows.is_fallback
        if not any(tokens):  # an error, or a reply that has only begun
            return
        progress.model = _model_name(model) or progress.model
        is_fast, calls = value_at(row, rows.speed) == "fast", value_at(counts, rows.calls)
        calls = calls if isinstance(calls, int) and 0 < calls < _MOST_TOKENS else 1
        request = Request(key, self._time(rows, row), progress.model, is_fast, *tokens, calls)
        if (known := self._found.requests.get(key)) is None or request.size > known.size:
            self._found.requests[key] = request
            self.count += known is None

    def _key(self, rows: RequestRows, row: dict[str, Any], line: bytes, model: str = "") -> int:
        parts = [value_at(row, path) for path in rows.id]
        if not (parts and parts[0]):
            parts = [line.strip()]
        elif rows.is_fallback:
            parts += [self._session, self._name]
        elif not all(parts):  # behind a proxy, ids may be short and repeat
            parts.append(self._session)
        return int.from_bytes(blake2b(ascii([*parts, model]).encode(), digest_size=8).digest(), signed=True)


def _conditions(rows: Rows) -> list[tuple[str, tuple[str | None, ...]]]:
    return [(path, (value,) if isinstance(value, str) else value) for path, value in rows.where.items()]


def _marker_words(rows: Rows) -> list[bytes]:
    """One of these is in each such row: the values of the last condition that cannot be met by lacking something."""
    values = next((values for _, values in reversed(_conditions(rows)) if None not in values), None)
    return [orjson.dumps(value) for value in values] if values else [b"{"]


def _model_name(value: object) -> str | None:
    if not value:
        return None
    return value if isinstance(value, str) and _MODEL.fullmatch(value) else UNNAMED


def _tokens(rows: RequestRows, counts: object) -> tuple[int, int, int, int, int] | None:
    """None if they make no sense. The first terms of the input and the output must be there."""
    sums = [0, 0, 0, 0, 0]
    terms = _terms(rows.input, rows.output, rows.cache_read, rows.cache_write, rows.cache_write_1h)
    for at, sign, path, is_needed in terms:
        if (count := value_at(counts, path)) is None and not is_needed:
            continue
        if type(count) not in (int, float) or not 0 <= count <= _MOST_TOKENS:
            return None
        sums[at] += sign * int(count)
    fresh, output, read, write, for_an_hour = sums if min(sums) >= 0 else [max(0, each) for each in sums]
    return fresh, output, read, max(write, for_an_hour), for_an_hour


@lru_cache(maxsize=64)
def _terms(*sums: Sum) -> list[tuple[int, int, str, bool]]:
    """Each term's sum, sign and path, and whether it must be there."""
    return [
        (at, -1 if term.startswith("-") else 1, term.removeprefix("-"), at < 2 and place == 0)
        for at, terms in enumerate(sums)
        for place, term in enumerate(terms)
    ]

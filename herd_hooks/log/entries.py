"""Entries are events as JSON, which is how they are stored, sent to other hosts and shown. Filter them here."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

Entry = dict[str, Any]

_CHARACTERS_PER_PART = 300_000


def iso(epoch: float) -> str:
    return datetime.fromtimestamp(epoch, UTC).astimezone().isoformat(timespec="milliseconds")


def entry_time(entry: Entry) -> datetime | None:
    """The entry's time in the local zone, if it has one."""
    try:
        return datetime.fromisoformat(entry["time"]).astimezone()
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def entry_epoch(entry: Entry) -> float:
    """The entry's time in seconds. One without a time counts as older than any other."""
    return moment.timestamp() if (moment := entry_time(entry)) else -math.inf


def is_routine(entry: Entry) -> bool:
    """What only `-v` shows: the steps of an evaluation that held nothing back, and the states of ordinary panes."""
    event = entry.get("event")
    if event == "state":
        return entry.get("agent", "") is None
    if event == "answered":  # a rule's answer has its `sent`
        return entry.get("by") == "rule"
    return event in ("start", "dispatch", "asked", "answering") or (event == "skip" and entry.get("ok") is not False)


def in_parts(entries: Iterable[Entry], most: int) -> Iterator[list[Entry]]:
    """Group entries into lists of up to `most` that fit a link's message, however long their commands are."""
    part: list[Entry] = []
    filled = 0
    for entry in entries:
        size = sum(len(str(value)) for value in entry.values())
        if part and (len(part) == most or filled + size > _CHARACTERS_PER_PART):
            yield part
            part, filled = [], 0
        part.append(entry)
        filled += size
    if part:
        yield part


@dataclass(frozen=True, kw_only=True)
class LogFilter:
    """An empty tuple allows every value. Times are epoch seconds, and inclusive."""

    panes: tuple[str, ...] = ()
    sessions: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    since: float | None = None
    until: float | None = None
    hide_routine: bool = False
    leave_out: Callable[[Entry], bool] | None = None

    def accepts(self, entry: Entry) -> bool:
        named = (("pane", self.panes), ("session", self.sessions), ("rule", self.rules), ("event", self.events))
        for key, wanted in named:
            if wanted and entry.get(key) not in wanted:
                return False
        if self.hide_routine and not self.events and is_routine(entry):
            return False
        if self.leave_out and self.leave_out(entry):
            return False
        if self.since is None and self.until is None:
            return True
        if (moment := entry_time(entry)) is None:
            return False
        epoch = moment.timestamp()
        return (self.since is None or epoch >= self.since) and (self.until is None or epoch <= self.until)


EVERYTHING = LogFilter()

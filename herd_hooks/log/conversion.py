"""A record to its entry, which is the JSON that `tail --json` prints, and back."""

from dataclasses import MISSING, fields
from functools import cache

from herd_hooks.log.entries import Entry
from herd_hooks.log.events import KINDS, Event, Place, Record


def as_entry(record: Record) -> Entry:
    """Lay a record out as an entry. Its texts are not redacted yet, and its `time` is still a number."""
    event, place = record.event, record.place
    entry: Entry = {"time": record.time, "event": event.name}
    entry["pane"], entry["session"], entry["window"] = (
        (place.pane, place.session, place.window) if place else [None] * 3
    )
    entry["rule"], entry["reason"] = event.rule or None, event.reason
    if place and place.is_described:
        entry |= {"index": place.index, "agent": place.agent, "folder": place.folder, "branch": place.branch}
    for name, is_required in own_fields(event.name):
        if (value := getattr(event, name)) is not None or is_required:
            entry[name] = value
    return entry


def from_entry(entry: Entry, time: float, steady: float | None = None) -> Record | None:
    """Make the record of a stored entry; None for a kind that this release does not know."""
    if (kind := KINDS.get(entry.get("event") or "")) is None:
        return None
    facts = {name: entry.get(name) for name, is_required in own_fields(kind.name) if is_required or name in entry}
    event = kind(entry.get("reason"), rule=entry.get("rule"), **facts)
    return Record(time, event, _place_in(entry) if entry.get("pane") else None, steady, entry.get("server"))


def _place_in(entry: Entry) -> Place:
    get = entry.get
    details = (get("index"), get("agent"), get("folder"), get("branch"))
    return Place(entry["pane"], get("session"), get("window"), *details, is_described="agent" in entry)


@cache
def own_fields(name: str) -> tuple[tuple[str, bool], ...]:
    """The names of a kind's fields beyond `reason` and `rule`, and whether each is in every entry."""
    return tuple((each.name, each.default is MISSING) for each in fields(KINDS[name])[len(fields(Event)) :])

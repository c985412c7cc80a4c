"""Make an entry fit to be stored and shown: redacted, bounded, and valid as JSON."""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

import orjson

from herd_hooks.guard.secrets import REDACTED, redact
from herd_hooks.log.conversion import as_entry
from herd_hooks.log.entries import Entry, iso
from herd_hooks.log.events import Record
from herd_hooks.text.printable import shorten, without_surrogates

MAX_STRING_LENGTH = 2_000
MAX_WHOLE_LENGTH = 200_000  # twice the longest command that a hook call passes on
MAX_NESTED_BYTES = 64_000
MAX_ITEMS = 100
MAX_DEPTH = 8

_LONGEST_NAME = 200


def clean_entry(record: Record) -> Entry:
    """Make the entry that stands for a record everywhere outside the engine."""
    entry: Entry = {"version": 1}
    for key, value in as_entry(record).items():
        if value is None:
            entry[key] = None
        elif not isinstance(value, str):
            entry[key] = _bounded(_clean(value))
        elif len(value) <= _LONGEST_NAME:
            entry[key] = _clean_name(value)
        else:
            entry[key] = _clean_long(value, MAX_WHOLE_LENGTH if key in record.event.whole else MAX_STRING_LENGTH)
    entry["time"], entry["server"] = iso(record.time), record.server
    return entry


def _clean(value: object, depth: int = 0) -> Any:
    if isinstance(value, str):
        return _clean_name(value) if len(value) <= _LONGEST_NAME else _clean_text(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if value.bit_length() < 64 else "…"
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if depth >= MAX_DEPTH:
        return "…"
    if isinstance(value, Mapping):
        pairs = ((_clean(str(key)), _clean(item, depth + 1)) for key, item in islice(value.items(), MAX_ITEMS))
        return {key: _hide_if_named_secret(key, item) for key, item in pairs}
    if isinstance(value, list | tuple | set | frozenset):
        return [_clean(item, depth + 1) for item in islice(value, MAX_ITEMS)]
    return _clean(str(value))


def _clean_text(text: str, limit: int = MAX_STRING_LENGTH) -> str:
    # The last cut comes after redaction: half a secret is no longer recognised.
    return shorten(redact(without_surrogates(text[: 4 * limit])), limit)


# Most strings are the same few events, panes, rules and reasons, and a command is in several events in a row.
_clean_name = lru_cache(maxsize=512)(_clean_text)
_clean_long = lru_cache(maxsize=4)(_clean_text)


def _hide_if_named_secret(key: str, value: Any) -> Any:
    """In {"password": "hunter2"}, only the key shows that the value is a secret."""
    return REDACTED if isinstance(value, str) and _clean(f"{key}=example").endswith(REDACTED) else value


def _bounded(value: Any) -> Any:
    if isinstance(value, dict | list) and len(dumped := orjson.dumps(value)) > MAX_NESTED_BYTES:
        return shorten(dumped.decode(), MAX_STRING_LENGTH)
    return value

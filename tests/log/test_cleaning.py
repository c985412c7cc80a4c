import re
from dataclasses import fields
from datetime import datetime

import orjson
import pytest

from herd_hooks.log import events as logged
from herd_hooks.log.cleaning import MAX_NESTED_BYTES, MAX_STRING_LENGTH, clean_entry
from herd_hooks.log.conversion import as_entry, from_entry
from herd_hooks.log.entries import in_parts
from herd_hooks.log.format import EVENT_STYLES

TOKEN = "ghp_" + "a1" * 18


def cleaned(data):
    return clean_entry(logged.Record(0, logged.Action(sent="signal", ok=True, subject=None, data=data)))["data"]


def test_an_entry_has_the_keys_that_the_manual_promises():
    entry = clean_entry(logged.Record(1_800_000_000.25, logged.Note(text="hello"), server="7-9"))
    time = entry.pop("time")
    assert re.fullmatch(r"2027-01-1\dT\d\d:\d\d:00\.250[+-]\d\d:\d\d", time)
    assert datetime.fromisoformat(time).timestamp() == 1_800_000_000.25
    nulls = dict.fromkeys(["pane", "session", "window", "rule", "reason"])
    assert entry == {"version": 1, "event": "log", "text": "hello", "server": "7-9", **nulls}


@pytest.mark.parametrize("kind", logged.KINDS.values(), ids=logged.KINDS)
def test_every_kind_comes_back_from_its_entry_and_can_be_named_to_tail(kind):
    place = logged.Place("%1", "work", "api", "2.0", "claude", "/srv/shop", "main", is_described=True)
    record = logged.Record(5, kind(**{each.name: f"the {each.name}" for each in fields(kind)}), place, 7)
    assert from_entry(as_entry(record), 5, 7) == record
    assert kind.name in EVENT_STYLES


CLEANED = {
    "secret": (f"use {TOKEN}", "use [redacted]"),
    "nested secret": ({"a": [{TOKEN: (TOKEN,)}]}, {"a": [{"[redacted]": ["[redacted]"]}]}),
    "secret named by its key": ({"password": "hunter2", "user": "me"}, {"password": "[redacted]", "user": "me"}),
    "named secret with spaces": ({"password": "correct horse battery"}, {"password": "[redacted]"}),
    "secret inside a value": ({"note": f"use {TOKEN} now"}, {"note": "use [redacted] now"}),
    "secret across the cut": (" " * 1_985 + TOKEN, " " * 1_985 + "[redacted]"),
    "long": ("x" * 1_000_000, "x" * (MAX_STRING_LENGTH - 1) + "…"),
    "lone surrogates": ({"é\udcff": "\ud800"}, {"é?": "?"}),
    "beyond JSON": ({1: [2**70, float("nan"), b"x"]}, {"1": ["…", None, "b'x'"]}),
}


@pytest.mark.parametrize(("value", "expected"), CLEANED.values(), ids=CLEANED)
def test_cleans(value, expected):
    assert cleaned(value) == expected


def test_bounds_wide_or_circular_data():
    circular = []
    circular.append(circular)
    assert len(orjson.dumps([cleaned(circular), cleaned(["x" * 2_000] * 500)])) < MAX_NESTED_BYTES


def test_a_long_command_is_whole_but_for_its_secrets():
    command = "echo checking\n" * 7_000
    asked = logged.Asked(question="q", kind="permission", text="Proceed?", subject=f"{command}login {TOKEN} && make")
    assert clean_entry(logged.Record(0, asked))["subject"] == f"{command}login [redacted] && make"


def test_long_entries_go_to_another_host_in_small_parts():
    entries = [{"subject": "x" * size} for size in (100_000, 100_000, 400_000, 1, 1, 1, 1)]
    assert [len(part) for part in in_parts(entries, 3)] == [2, 1, 3, 1]

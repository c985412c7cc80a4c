import json
import os
import re
import resource
import shutil
import stat
import subprocess
import sys
from contextlib import closing
from datetime import datetime

import pytest

from herd_hooks.system.log.reader import clear_log, read_last
from herd_hooks.system.log.writer import MAX_ENTRY_BYTES, MAX_STRING_LENGTH, LogWriter

TOKEN = "ghp_" + "a1" * 18


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state" / "server"


@pytest.fixture
def writer(folder):
    with closing(LogWriter(folder)) as writer:
        yield writer


def say(writer, text):
    return writer.write({"time": 1_800_000_000.25, "event": "log", "text": text})


def texts(folder):
    return [entry["text"] for entry in read_last(folder, None)]


def test_stores_one_private_line(writer, folder):
    stored = say(writer, "hello")
    assert json.loads((folder / "log.jsonl").read_text()) == stored
    time = stored.pop("time")
    assert re.fullmatch(r"2027-01-1\dT\d\d:\d\d:00\.250[+-]\d\d:\d\d", time)
    assert datetime.fromisoformat(time).timestamp() == 1_800_000_000.25
    nulls = dict.fromkeys(["pane", "session", "window", "rule", "reason"])
    assert stored == {"version": 1, "event": "log", "text": "hello", **nulls}
    assert stat.S_IMODE((folder / "log.jsonl").stat().st_mode) == 0o600
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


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
def test_cleans(writer, folder, value, expected):
    assert say(writer, value)["text"] == expected
    assert texts(folder) == [expected]


def test_bounds_a_wide_or_circular_entry(writer, folder):
    circular = []
    circular.append(circular)
    say(writer, circular)
    say(writer, ["x" * 2_000] * 500)
    assert len(texts(folder)) == 2
    assert (folder / "log.jsonl").stat().st_size < MAX_ENTRY_BYTES


def test_rotates_and_keeps_the_newest(folder, capsys):
    with closing(LogWriter(folder, max_file_bytes=1_000)) as writer:
        for number in range(100):
            say(writer, number)
    files = sorted(folder.iterdir())
    assert [path.name for path in files] == ["log.1.jsonl", "log.2.jsonl", "log.jsonl"]
    assert all(path.stat().st_size <= 1_000 and stat.S_IMODE(path.stat().st_mode) == 0o600 for path in files)
    kept = texts(folder)
    assert len(kept) > 12
    assert kept == list(range(100 - len(kept), 100))
    assert capsys.readouterr().err == ""


REMOVALS = {
    "file deleted": (lambda folder: (folder / "log.jsonl").unlink(), 1),
    "folder deleted": (lambda folder: shutil.rmtree(folder.parent), 1),
    "cleared": (clear_log, 0),
    "truncated": (lambda folder: os.truncate(folder / "log.jsonl", 0), 0),
}


@pytest.mark.parametrize(("remove", "warnings"), REMOVALS.values(), ids=REMOVALS)
def test_goes_on_after(writer, folder, capsys, remove, warnings):
    say(writer, "old")
    remove(folder)
    say(writer, "one")
    say(writer, "two")
    assert texts(folder) == ["one", "two"]
    assert len(capsys.readouterr().err.splitlines()) == warnings


def test_a_torn_line_costs_only_itself(writer, folder, capsys):
    folder.mkdir(parents=True)
    (folder / "log.jsonl").write_text('{"text": "whole"}\n{"text": "to')
    say(writer, "next")
    assert texts(folder) == ["whole", "next"]
    assert capsys.readouterr().err.count("cut short") == 1


def test_resumes_once_the_folder_can_be_made(writer, folder, capsys):
    folder.parent.touch()
    assert [say(writer, text)["text"] for text in "ab"] == ["a", "b"]
    folder.parent.unlink()
    say(writer, "c")
    assert texts(folder) == ["c"]
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_a_full_disk_warns_once_and_writing_resumes(folder):
    script = f"""
import pathlib, resource
from herd_hooks.system.log.writer import LogWriter
writer = LogWriter(pathlib.Path({str(folder)!r}))
for limit, text in [(250, "fits"), (250, "torn"), (250, "lost"), (250, "lost"), (9999, "again")]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, {resource.getrlimit(resource.RLIMIT_FSIZE)[1]}))
    writer.write({{"time": 0.0, "event": "log", "text": text}})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert texts(folder) == ["fits", "again"]
    assert re.fullmatch(r"herd-hooks: cannot write .*No space left on device; free some space.*\n", done.stderr)

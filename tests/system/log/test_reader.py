import os
import shutil
import threading
from contextlib import closing
from itertools import islice

import pytest

from herd_hooks.system.log.reader import LogFilter, LogReader, clear_log, read_last
from herd_hooks.system.log.writer import LogWriter


def write(folder, numbers, max_file_bytes=1_000):
    with closing(LogWriter(folder, max_file_bytes=max_file_bytes)) as writer:
        for number in numbers:
            writer.write({"time": 1_000.0 + number, "event": "log", "data": number})


def numbers(entries):
    return [entry["data"] for entry in entries]


@pytest.mark.parametrize("count", [0, 1, 700, 1_500, 9_999])
def test_last_spans_blocks_and_files(tmp_path, count):
    write(tmp_path, range(1_500), max_file_bytes=100_000)
    assert (tmp_path / "log.2.jsonl").exists()
    assert numbers(read_last(tmp_path, count)) == list(range(max(0, 1_500 - count), 1_500))


def test_skips_what_is_no_entry(tmp_path):
    (tmp_path / "log.jsonl").write_bytes(b'{"data":1}\n\xff\0\n[1]\n\n{"da\n{"data":2}\n')
    assert numbers(read_last(tmp_path, 2)) == [1, 2]


def test_a_missing_log_is_empty_and_stays_missing(tmp_path):
    clear_log(tmp_path / "none")
    assert read_last(tmp_path / "none", 5) == []
    assert list(tmp_path.iterdir()) == []


ENTRIES = [
    {"event": "sent", "pane": "%1", "rule": "a", "time": "1970-01-01T00:00:10.000+00:00"},
    {"event": "skip", "pane": "%2", "rule": "a", "time": "1970-01-01T01:00:20.000+01:00"},
    {"event": "skip", "pane": "%1", "rule": "b", "ok": False, "time": "1970-01-01T00:00:30.000+00:00"},
    {"event": "start", "time": "soon"},
    {"event": "dispatch"},
]
FILTERS = {
    "none": (LogFilter(), [0, 1, 2, 3, 4]),
    "pane and rule": (LogFilter(panes=("%1",), rules=("a",)), [0]),
    "events": (LogFilter(events=("sent", "start")), [0, 3]),
    "since": (LogFilter(since=20), [1, 2]),
    "until": (LogFilter(until=20), [0, 1]),
    "routine hidden": (LogFilter(hide_routine=True), [0, 2]),
    "a named event is never hidden": (LogFilter(hide_routine=True, events=("skip",)), [1, 2]),
}


@pytest.mark.parametrize(("wanted", "expected"), FILTERS.values(), ids=FILTERS)
def test_filters(wanted, expected):
    assert [index for index, entry in enumerate(ENTRIES) if wanted.accepts(entry)] == expected


DISTURBANCES = {
    "restart": lambda folder: None,
    "clear": clear_log,
    "file deleted": lambda folder: (folder / "log.jsonl").unlink(),
    "folder deleted": shutil.rmtree,
}


@pytest.mark.parametrize("disturb", DISTURBANCES.values(), ids=DISTURBANCES)
def test_reads_each_new_entry_once(tmp_path, disturb):
    write(tmp_path, range(20))
    with LogReader(tmp_path) as reader:
        assert numbers(reader.last(2)) == [18, 19]
        write(tmp_path, [20])
        disturb(tmp_path)
        write(tmp_path, range(21, 33))
        assert numbers(reader.read_new()) == list(range(20, 33))
        assert reader.read_new() == []


def test_starts_again_after_truncation(tmp_path):
    write(tmp_path, range(3))
    with LogReader(tmp_path) as reader:
        os.truncate(tmp_path / "log.jsonl", 0)
        write(tmp_path, [7])
        assert numbers(reader.read_new()) == [7]


def test_waits_for_the_rest_of_a_line(tmp_path):
    with (tmp_path / "log.jsonl").open("wb", buffering=0) as file:
        file.write(b'{"data":1}\n{"da')
        with LogReader(tmp_path) as reader:
            assert numbers(reader.last(9)) == [1]
            file.write(b'ta":2}')
            assert reader.read_new() == []
            file.write(b"\n")
            assert numbers(reader.read_new()) == [2]


def test_a_racing_writer_never_repeats_or_reorders(tmp_path):
    writer = threading.Thread(target=write, args=(tmp_path, range(2_000), 5_000))
    seen = []
    with LogReader(tmp_path) as reader:
        writer.start()
        while writer.is_alive():
            seen += numbers(reader.read_new())
        seen += numbers(reader.read_new())
    assert seen == sorted(set(seen))
    assert seen[-1] == 1_999


def test_follows_a_folder_that_comes_and_goes(tmp_path):
    folder, stop = tmp_path / "later", threading.Event()
    with LogReader(folder) as reader:
        batches = reader.follow(stop)
        assert next(batches) == []
        for number in range(2):
            write(folder, [number])
            assert numbers(next(filter(None, islice(batches, 10)))) == [number]
            shutil.rmtree(folder)
        stop.set()
        assert not any(batches)


def test_clear_removes_rotated_files_too(tmp_path):
    write(tmp_path, range(30))
    clear_log(tmp_path)
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [("log.jsonl", 0)]

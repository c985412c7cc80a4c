import shutil
import threading
import time
from contextlib import closing
from itertools import islice

import pytest

from herd_hooks.client.task_rows import read_task_rows
from herd_hooks.engine.work import Task
from herd_hooks.log import events as logged
from herd_hooks.log.entries import LogFilter
from herd_hooks.report.summary import summarise
from herd_hooks.store import events, work
from herd_hooks.store.database import Store, write_store
from herd_hooks.store.history import read_history
from herd_hooks.store.log_reader import LogReader, find_outcome, read_last
from herd_hooks.store.log_writer import clear_log, write_events
from tests.support.logs import write_entries, write_notes, write_old_log

DAY = 86_400


def numbers(entries):
    return [int(entry["text"]) for entry in entries if entry["event"] == "log"]


def start_daemon(folder):
    with closing(Store(folder)) as store, store.transaction():
        pass


@pytest.mark.parametrize("count", [0, 1, 30, 99])
def test_last(tmp_path, count):
    write_notes(tmp_path, range(30))
    assert numbers(read_last(tmp_path, count)) == list(range(max(0, 30 - count), 30))


def test_a_missing_log_is_empty_and_stays_missing(tmp_path):
    clear_log(tmp_path / "none")
    assert read_last(tmp_path / "none", 5) == []
    assert list(tmp_path.iterdir()) == []


ENTRIES = [
    {"event": "sent", "pane": "%1", "rule": "a", "time": 10},
    {"event": "skip", "pane": "%2", "rule": "a", "time": 20},
    {"event": "skip", "pane": "%1", "rule": "b", "ok": False, "session": "it's", "time": 30},
    {"event": "start", "time": 5},
]
FILTERS = {
    "none": (LogFilter(), [0, 1, 2, 3]),
    "pane and rule": (LogFilter(panes=("%1",), rules=("a",)), [0]),
    "session": (LogFilter(sessions=("it's", "\udcff")), [2]),
    "events": (LogFilter(events=("sent", "start")), [0, 3]),
    "since": (LogFilter(since=20), [1, 2]),
    "since later": (LogFilter(since=40), []),
    "until": (LogFilter(until=20), [0, 1, 3]),
    "routine hidden": (LogFilter(hide_routine=True), [0, 2]),
    "a named event is never hidden": (LogFilter(hide_routine=True, events=("skip",)), [1, 2]),
}


@pytest.mark.parametrize(("wanted", "expected"), FILTERS.values(), ids=FILTERS)
def test_filters(tmp_path, wanted, expected):
    write_entries(tmp_path, *(entry | {"number": number} for number, entry in enumerate(ENTRIES)))
    assert [entry["number"] for entry in read_last(tmp_path, None, wanted)] == expected


DISTURBANCES = {"none": lambda folder: None, "clear": clear_log, "folder deleted": shutil.rmtree}


@pytest.mark.parametrize("count", [3, 40])
@pytest.mark.parametrize("disturb", DISTURBANCES.values(), ids=DISTURBANCES)
def test_reads_each_new_entry_once(tmp_path, disturb, count):
    write_entries(tmp_path, *({"event": "log", "text": str(number), "time": 1_000} for number in range(20)))
    reader = LogReader(tmp_path)
    assert numbers(reader.last(2)) == [18, 19]
    disturb(tmp_path)
    write_notes(tmp_path, range(count))
    assert numbers(reader.read_new()) == list(range(count))
    assert reader.read_new() == []


def test_follows_a_folder_that_comes_and_goes(tmp_path):
    folder, stop = tmp_path / "later", threading.Event()
    batches = LogReader(folder).follow(stop)
    assert next(batches) == []
    for number in range(2):
        write_notes(folder, [number])
        assert numbers(next(filter(None, islice(batches, 10)))) == [number]
        shutil.rmtree(folder)
    stop.set()
    assert not any(batches)


def test_old_files_are_followed_through_their_import(tmp_path):
    def write(name, *texts):
        write_old_log(tmp_path, [{"time": 1_000 + text, "event": "log", "text": str(text)} for text in texts], name)

    write("log.2.jsonl", 0)
    write("log.1.jsonl", 1)
    with (tmp_path / "log.1.jsonl").open("ab") as file:
        file.write(b'\xff\0\n[1]\n\n{"to')
    reader = LogReader(tmp_path)
    assert numbers(reader.last(None)) == [0, 1]
    write("log.jsonl", 2)
    assert numbers(reader.read_new()) == [2]
    start_daemon(tmp_path)
    write_notes(tmp_path, [3])
    assert numbers(reader.read_new()) == [3]
    assert (numbers(read_last(tmp_path, None)), list(tmp_path.glob("log*"))) == ([0, 1, 2, 3], [])


def test_a_clearing_leaves_only_its_own_record(tmp_path):
    write_old_log(tmp_path, [{"time": 1_000, "event": "log", "text": "private"}])
    with closing(Store(tmp_path, is_daemons=False)) as other, other.reading():  # so the WAL stays
        write_notes(tmp_path, ["private"] * 2_500)
        clear_log(tmp_path)
        assert not any(b"private" in path.read_bytes() for path in tmp_path.iterdir())
    assert [entry["event"] for entry in read_last(tmp_path, None)] == ["cleared"]
    assert summarise(read_history(tmp_path))["cleared"]


def test_chatter_has_its_own_cap(tmp_path, monkeypatch):
    monkeypatch.setattr(events, "SHELF_BYTES", {"chatter": 200_000, "steps": 200_000})
    task = logged.Queued(message="m1", text="Add tests")
    write_events(tmp_path, [logged.Record(1, task), logged.Record(1, logged.Gap())])
    for start in range(0, 3_000, 500):
        write_notes(tmp_path, range(start, start + 500))
    kept = read_last(tmp_path, None)
    assert [entry["event"] for entry in kept[:2]] == ["queued", "gap"]
    assert 600 < len(kept) < 1_300
    assert numbers(kept) == list(range(3_002 - len(kept), 3_000))
    assert find_outcome(tmp_path, "m1") == kept[0]


def test_history_ends_at_its_first_recent_event(tmp_path):
    now, ages = time.time(), [100, -400, 91, 89, 20_000, 1]
    write_entries(tmp_path, *({"event": "log", "text": str(age), "time": now - age * DAY} for age in ages))
    with write_store(tmp_path) as db:
        events.forget_some(db, now, 90 * DAY)
    assert numbers(read_last(tmp_path, None)) == [89, 20_000, 1]


def test_a_report_on_last_night_skips_old_events_and_says_the_same(tmp_path):
    def record(at, event, pane="%1"):
        place = logged.Place(pane, "work", "api", "1.0", "claude", "/srv/shop", None, is_described=True)
        return logged.Record(1_800_000_000 + at, event, place, at, "7-1799999999")

    def asked(question):
        return logged.Asked(question=question, kind="permission", text="Proceed?", subject="make")

    records = [record(0, logged.Daemon(change="started")), record(0, logged.State(state="working"), "%3")]
    records += [record(1, logged.Queued(message=name, text=name)) for name in "ab"]
    records += [record(2, logged.Cancelled(subject=None, message="a")), record(2, logged.Closed(state="idle"), "%3")]
    records += [record(3, logged.State(state=state), "%2") for state in ("idle", "working") * 50]
    records += [record(4, asked("q1")), record(4, logged.State(state="needs-input"))]
    records += [record(5 * DAY, logged.State(state="idle"), "%2")]
    write_events(tmp_path, records)
    since = records[-1].time - 60
    some = list(read_history(tmp_path, since))
    report = summarise(some, since, now=since + 120)
    assert len(some) < 15
    assert sorted(report["panes"], key=str) == sorted(summarise(records, since, now=since + 120)["panes"], key=str)
    assert sorted((pane["waited"], len(pane["queue"])) for pane in report["panes"]) == [(0, 0), (120, 1)]


def test_clearing_erases_the_texts_of_ended_tasks_and_of_no_others(tmp_path):
    with write_store(tmp_path) as db:
        for state in ("passed", "done", "failed", "removed"):
            words = dict.fromkeys(("check", "reason", "output", "last_words"), "private")
            work.save(db, task := Task(state, "private", None, "%1", 0, 1, state, ended_at=2, **words), "")
            work.save_commits(db, task, [{"id": "abc", "subject": "private"}])
        for state in ("waiting", "stopped", "dropped"):
            work.save(db, Task(state, "kept", None, "%1", 0, 1, state, ended_at=2), "")
    clear_log(tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"private" in path.read_bytes()]
    listed = {row["id"]: row["text"] for row in read_task_rows(tmp_path, None)}
    assert listed == dict.fromkeys(("waiting", "stopped", "dropped"), "kept")
    with write_store(tmp_path) as db:
        assert work.find_task(db, "passed").outcome == "passed"

"""Logs for tests: written into a store, or as the files of an earlier release."""

import json
import time

from herd_hooks.log.entries import iso
from herd_hooks.log.events import Note, Record
from herd_hooks.store.database import write_store
from herd_hooks.store.events import Row, add_events
from herd_hooks.store.log_writer import write_events


def write_entries(folder, *entries):
    """Store entries as they are. A `time` is in seconds, and now by default."""
    timed = [({"time": time.time()} | entry) for entry in entries]
    with write_store(folder) as db:
        add_events(db, [Row(entry | {"time": iso(entry["time"])}, "trail", entry["time"]) for entry in timed])


def write_notes(folder, texts):
    write_events(folder, [Record(time.time(), Note(text=str(text))) for text in texts])


def write_old_log(folder, entries, name="log.jsonl"):
    """A `time` is in seconds."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / name).open("a") as file:
        file.writelines(json.dumps(entry | {"time": iso(entry["time"])}) + "\n" for entry in entries)

"""Conversations and tasks. Each field of the two records is a column of the same name."""

import time
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection, Row
from typing import Any

import orjson

from herd_hooks.engine.work import OPEN_STATES, SERVER_ENDED, Conversation, Task, given_back
from herd_hooks.guard.secrets import redact
from herd_hooks.store import conversations
from herd_hooks.store.database import read_store, store_path, write_store
from herd_hooks.store.marks import Marks
from herd_hooks.store.part import OldFiles, Part, matching
from herd_hooks.system.machine.lock import is_alive

_TABLES = (
    *conversations.TABLES,
    """CREATE TABLE tasks (
        id TEXT PRIMARY KEY, text TEXT NOT NULL, conversation TEXT REFERENCES conversations,
        pane TEXT NOT NULL, position INTEGER NOT NULL, state TEXT NOT NULL,
        queued_at REAL NOT NULL, ended_at REAL,
        reason TEXT NOT NULL, may_have_arrived INTEGER NOT NULL, server TEXT NOT NULL,
        project TEXT, checkout TEXT NOT NULL, "check" TEXT, has_projects_check INTEGER NOT NULL,
        max_tries INTEGER NOT NULL, tries INTEGER NOT NULL, is_fresh INTEGER NOT NULL, step TEXT NOT NULL,
        began_at REAL, output TEXT NOT NULL, last_words TEXT NOT NULL)""",
    "CREATE INDEX tasks_by_state ON tasks (state, ended_at)",
    "CREATE INDEX tasks_by_conversation ON tasks (conversation)",
    "CREATE TABLE task_commits (task TEXT PRIMARY KEY, ended_at REAL NOT NULL, commits TEXT NOT NULL)",
)
_IS_OPEN = f"state IN {OPEN_STATES}"
_FLAGS = [each.name for each in fields(Task) if each.type is bool]


@dataclass(slots=True)
class OpenWork:
    """A conversation that has not ended or has open tasks, and the tmux server of its pane."""

    server: str
    conversation: Conversation
    tasks: list[Task] = field(default_factory=list)

    def given_back(self, reason: str, now: float, outdated: set[tuple[str, str]]) -> list[Task]:
        """The tasks as dropped ones. `outdated` has the servers and panes in which more happened than was stored."""
        is_outdated = (self.server, self.conversation.pane) in outdated
        return [
            given_back(task, reason, now, may_have_arrived=is_outdated or task.state == "in_flight")
            for task in self.tasks
        ]


def save(db: Connection, record: Conversation | Task, server: str) -> None:
    """Write a record as it is now. A task that will never be typed again no longer keeps its secrets."""
    if isinstance(record, Task) and record.state in ("passed", "done", "removed"):
        record = replace(record, text=redact(record.text), check=record.check and redact(record.check))
    if isinstance(record, Task):
        table, values = "tasks", {each.name: getattr(record, each.name) for each in fields(record)} | {"server": server}
    else:
        table, values = "conversations", conversations.columns_of(record, server)
    columns, marks = ", ".join(f'"{name}"' for name in values), ", ".join("?" * len(values))
    db.execute(f"INSERT OR REPLACE INTO {table} ({columns}) VALUES ({marks})", list(values.values()))


def open_work(db: Connection) -> list[OpenWork]:
    """Of all servers, with the latest conversation last."""
    found = {}
    having_tasks = f"SELECT * FROM conversations WHERE id IN (SELECT conversation FROM tasks WHERE {_IS_OPEN})"
    for row in db.execute(f"SELECT * FROM conversations WHERE ended_at IS NULL OR is_lost UNION {having_tasks}"):
        conversation = conversations.read_conversation(row)
        found[conversation.id] = OpenWork(row["server"], conversation)
    for task in sorted(open_tasks(db), key=lambda task: task.rank):
        if task.conversation in found:
            found[task.conversation].tasks.append(task)
    return sorted(found.values(), key=lambda each: (each.conversation.ended_at is None, each.conversation.began_at))


def open_tasks(db: Connection) -> list[Task]:
    return list(map(_task, db.execute(f"SELECT * FROM tasks WHERE {_IS_OPEN}")))


def pool_tasks(db: Connection) -> list[tuple[str, Task]]:
    """The tasks that no agent has, each with the tmux server whose daemon last stored it."""
    rows = db.execute("SELECT * FROM tasks WHERE state = 'waiting' AND conversation IS NULL AND project IS NOT NULL")
    return [(row["server"], _task(row)) for row in rows]


def tasks_since(db: Connection, folder: Path, since: float) -> list[Task]:
    """The tasks that are open or have ended since then, as they were queued. `read_dropped` says which are dropped."""
    rows = db.execute(f"SELECT * FROM tasks WHERE {_IS_OPEN} OR ended_at >= ?", [since])
    found = {task.id: task for task in (*map(_task, rows), *_stranded(db, folder))}
    return sorted(found.values(), key=lambda task: (task.queued_at, task.position))


def save_commits(db: Connection, task: Task, commits: list[dict[str, str]]) -> None:
    db.execute("INSERT OR REPLACE INTO task_commits VALUES (?, ?, ?)", [task.id, task.ended_at, orjson.dumps(commits)])


def find_commits(db: Connection, task: Task) -> list[dict[str, str]] | None:
    """The commits that were noted when the task last ended, or None."""
    row = db.execute("SELECT commits FROM task_commits WHERE task = ? AND ended_at = ?", [task.id, task.ended_at])
    return next((orjson.loads(each[0]) for each in row), None)


def others_during(db: Connection, task: Task, until: float) -> list[tuple[str, str]]:
    """The pane and folder of each other conversation that was open while the task ran."""
    query = "SELECT pane, folder FROM conversations WHERE id != ? AND began_at <= ? AND IFNULL(ended_at, ?) >= ?"
    return [(row[0], row[1]) for row in db.execute(query, [task.conversation, until, until, task.began_at])]


def find_task(db: Connection, task_id: str) -> Task | None:
    return next(map(_task, db.execute("SELECT * FROM tasks WHERE id = ?", [task_id])), None)


def read_dropped(folder: Path) -> list[dict[str, Any]]:
    """List the tasks that were given back, oldest first, as `queue --dropped --json` shows them.

    Those of a server that has ended are among them, even if no daemon has run since to give them back.
    """
    with read_store(folder, only=PART) as db:
        stranded = [task for task in _stranded(db, folder) if task.state == "dropped"]
        rows = db.execute("SELECT * FROM tasks WHERE state = 'dropped' ORDER BY ended_at, conversation, position")
        return list(map(_describe_dropped, [*map(_task, rows), *stranded]))


def forget_dropped(folder: Path, ids: list[str]) -> None:
    with write_store(folder) as db:
        for task in _stranded(db, folder):
            save(db, task, "")
        db.executemany("DELETE FROM tasks WHERE state = 'dropped' AND id = ?", [[each] for each in ids])


def forget_ended(db: Connection, before: float) -> None:
    """Delete what ended before that time. A dropped task stays until the person clears it."""
    db.execute("DELETE FROM tasks WHERE state IN ('passed', 'done', 'failed', 'removed') AND ended_at < ?", [before])
    db.execute("DELETE FROM task_commits WHERE task NOT IN (SELECT id FROM tasks)")
    has_tasks = "EXISTS (SELECT 1 FROM tasks WHERE conversation = conversations.id)"
    db.execute(f"DELETE FROM conversations WHERE ended_at < ? AND NOT is_lost AND NOT {has_tasks}", [before])


def _stranded(db: Connection, folder: Path) -> list[Task]:
    marks = Marks(store_path(folder), "")
    left = [each for each in open_work(db) if not is_alive(int(each.server.partition("-")[0]))]
    left = [
        each for each in left if each.tasks and not each.conversation.can_resume and not marks.is_alive(each.server)
    ]
    return [task for each in left for task in each.given_back(SERVER_ENDED, time.time(), marks.unsaved())]


def _task(row: Row) -> Task:
    values = {each.name: row[each.name] for each in fields(Task)}
    values.update((name, bool(row[name])) for name in _FLAGS)
    return Task(**values)


def _describe_dropped(task: Task) -> dict[str, Any]:
    when = datetime.fromtimestamp(task.ended_at or task.queued_at).astimezone().isoformat(timespec="seconds")
    about = {"id": task.id, "pane": task.pane, "text": task.text, "reason": task.reason}
    return {"version": 1, **about, "time": when, "may_have_arrived": task.may_have_arrived}


def _import_dropped(db: Connection, path: Path) -> None:
    if not (content := path.read_bytes()):  # as a power cut leaves it
        return
    match orjson.loads(content):
        case {"version": 1, "id": str(task_id), "pane": str(pane), "text": str(text), "reason": str(reason)}:
            when = int(path.stem) / 1e9
            if find_task(db, task_id) is None:
                save(db, Task(task_id, text, None, pane, 0, when, "dropped", ended_at=when, reason=reason), "")
        case _:
            raise ValueError("not a dropped task")


PART = Part({1: _TABLES}, (OldFiles(matching("dropped/[0-9]*.json"), _import_dropped),))

"""What the engine remembers of each pane, and the import of the pane files of earlier releases.

A row is keyed by its tmux server too, so an earlier server's state never meets a reused pane id.
"""

import contextlib
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import orjson
import psutil

from herd_hooks.engine.work import Conversation, Task
from herd_hooks.store import work
from herd_hooks.store.part import OldFiles, Part
from herd_hooks.system.machine.mounts import is_on_network

_TABLE = """CREATE TABLE panes (
    server TEXT NOT NULL, pane TEXT NOT NULL, state BLOB, is_outdated INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (server, pane))"""


def save(db: Connection, server: str, pane: str, state: bytes) -> None:
    update = "ON CONFLICT (server, pane) DO UPDATE SET state = excluded.state, is_outdated = 0"
    db.execute(f"INSERT INTO panes (server, pane, state) VALUES (?, ?, ?) {update}", [server, pane, state])


def remove(db: Connection, server: str, pane: str) -> None:
    db.execute("DELETE FROM panes WHERE server = ? AND pane = ?", [server, pane])


def remove_server(db: Connection, server: str) -> None:
    db.execute("DELETE FROM panes WHERE server = ?", [server])


def servers(db: Connection) -> set[str]:
    return {row["server"] for row in db.execute("SELECT DISTINCT server FROM panes")}


def read_states(db: Connection, server: str) -> dict[str, bytes]:
    return dict(db.execute("SELECT pane, state FROM panes WHERE server = ? AND state IS NOT NULL", [server]).fetchall())


def read_outdated(db: Connection) -> set[tuple[str, str]]:
    """The servers and panes in which an earlier release has acted while it could not save."""
    return {(row["server"], row["pane"]) for row in db.execute("SELECT server, pane FROM panes WHERE is_outdated")}


def upgrade_state(content: bytes, server: str, pane: str, wall: float) -> tuple[bytes, list[Conversation | Task]]:
    """Turn a pane file of version 1 into today's saved state, and its queue into records. Raises ValueError."""
    try:
        saved = orjson.loads(content)
        if saved["version"] != 1:
            raise ValueError("an unknown version")
        records = _take_queue(saved["memory"], f"{server}{pane}", pane, wall)
        _rename_fields(saved["memory"])
        return orjson.dumps(saved | {"version": 2}), records
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("not a pane's state") from error


def _take_queue(memory: dict[str, Any], name: str, pane: str, wall: float) -> list[Conversation | Task]:
    queue, jobs = memory.pop("queue", []), {job["message"]: job for job in memory["jobs"] if job.get("message")}
    for job in jobs.values():
        if job["has_typed"]:  # its task had left the queue, and its Enter may have followed
            job["has_decided"] = True
            queue.insert(0, {"id": job["message"], "text": job["matched"], "program": job["program"], "since": wall})
    conversations: dict[str, Conversation] = {}
    tasks = []
    for position, old in enumerate(queue):
        if (program := old["program"]) not in conversations:
            agent = memory.get("turn", {}).get("agent", "")
            conversations[program] = Conversation(f"c{name}-{position}", agent, "", pane, program, old["since"])
        is_typing = old["id"] in jobs and (jobs[old["id"]]["has_typed"] or jobs[old["id"]]["underway"])
        origin = (conversations[program].id, pane, position, old["since"])
        tasks.append(Task(old["id"], old["text"], *origin, "in_flight" if is_typing else "waiting"))
    return [*conversations.values(), *tasks]


def _rename_fields(memory: dict[str, Any]) -> None:
    for old, new in (("told", "hook_calls"), ("told_until", "stop_notified_until"), ("usage", "firings")):
        if old in memory:
            memory[new] = memory.pop(old)
    for job in memory["jobs"]:
        job["task"] = job.pop("message", "")
    for cancelled in memory.get("cancelled", []):
        memory["serial"] = cancelled["job"] = memory["serial"] + 1
    firings = [(job["serial"], job) for job in memory["jobs"]]
    firings += [(each["job"], each) for each in memory.get("cancelled", [])]

    def job_of(key: str, since: float) -> int:
        began_then = (each for each in firings if each[1]["started"] == since)
        return next((serial for serial, its in began_then if key == f"rule {its['rule']}" or key[0] == "g"), 0)

    cooling = memory.pop("cooling_since", {})
    memory["cooldowns"] = {key: [{"job": job_of(key, since), "since": since}] for key, since in cooling.items()}


def _find_old_files(folder: Path) -> list[Path]:
    """On the network, the files of a server that does not run here may be those of another machine's live one."""
    found = sorted([*folder.glob("panes-*/%*.json"), *folder.glob("panes-*/%*.outdated")])
    return [path for path in found if _runs_here(_server_of(path))] if found and is_on_network(folder) else found


def _server_of(path: Path) -> str:
    return path.parent.name.removeprefix("panes-")


def _runs_here(server: str) -> bool:
    with contextlib.suppress(ValueError, psutil.Error):
        pid, started = map(int, server.split("-"))
        process = psutil.Process(pid)
        return process.name().startswith("tmux") and abs(process.create_time() - started) < 3600  # clocks get set
    return False


def _import_old_file(db: Connection, path: Path) -> None:
    server, pane = _server_of(path), path.stem
    if path.suffix == ".outdated":
        update = "ON CONFLICT (server, pane) DO UPDATE SET is_outdated = 1"
        db.execute(f"INSERT INTO panes (server, pane, is_outdated) VALUES (?, ?, 1) {update}", [server, pane])
        return
    state, records = upgrade_state(path.read_bytes(), server, pane, path.stat().st_mtime)
    save(db, server, pane, state)
    for record in records:
        if isinstance(record, Conversation) or work.find_task(db, record.id) is None:  # else it was dropped already
            work.save(db, record, server)


PART = Part({1: (_TABLE,)}, (OldFiles(_find_old_files, _import_old_file),))

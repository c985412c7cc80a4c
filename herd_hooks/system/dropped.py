"""Queued messages that could not be sent, kept whole for the person. A notice or a log entry would cut them."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from herd_hooks.system.machine.files import make_private_dir, write_atomically

if TYPE_CHECKING:
    from herd_hooks.engine.work import Task

_KEPT = 200


def keep_dropped(state_dir: Path, dropped: "Task") -> None:
    folder = make_private_dir(state_dir / "dropped")
    content = {
        "version": 1,
        "id": dropped.id,
        "pane": dropped.pane,
        "text": dropped.text,
        "reason": dropped.reason,
    }
    write_atomically(folder / f"{time.time_ns()}.json", orjson.dumps(content), durable=False)
    for path in sorted(folder.glob("[0-9]*.json"))[:-_KEPT]:
        path.unlink(missing_ok=True)


def read_dropped(state_dir: Path) -> list[dict[str, Any]]:
    """Oldest first. A file that a power cut has left empty is skipped."""
    contents = (path.read_bytes() for path in sorted(state_dir.glob("dropped/[0-9]*.json")))
    return [orjson.loads(content) for content in contents if content]

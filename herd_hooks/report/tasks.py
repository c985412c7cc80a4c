"""A task's row in the report."""

from collections.abc import Sequence
from typing import Any

from herd_hooks.engine.status_types import Usage
from herd_hooks.engine.work import Task
from herd_hooks.guard.secrets import redact
from herd_hooks.log.entries import iso

SUCCESSES = ("passed", "done")


def task_row(
    task: Task, now: float, commits: Sequence[dict[str, str]], others: Sequence[str], usage: Usage | None
) -> dict[str, Any]:
    """`others` are the panes whose agents shared the task's checkout, and so may have made one of its commits."""
    is_explained = task.outcome not in SUCCESSES
    return {
        "id": task.id,
        "text": redact(task.text),
        "pane": task.pane or None,
        "project": task.project,
        "folder": task.checkout or None,
        "outcome": task.outcome,
        "reason": task.reason or None,
        "check": task.check and redact(task.check),
        "tries": task.tries,
        "max_tries": task.max_tries,
        "queued": iso(task.queued_at),
        "began": task.began_at and iso(task.began_at),
        "ended": task.ended_at and iso(task.ended_at),
        "seconds": round(max(0, (task.ended_at or now) - task.began_at), 1) if task.began_at else 0,
        "commits": [each | {"subject": redact(each["subject"])} for each in commits],
        "shared_with": list(others) if commits else [],
        "last_words": task.last_words or None,
        "output": (is_explained and task.output) or None,
        "usage": usage,
    }

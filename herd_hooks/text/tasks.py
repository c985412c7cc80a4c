"""The words that all views use for tasks."""

from collections.abc import Mapping
from typing import Any

from herd_hooks.text.naming import address, folder_label

OUTCOMES = ("passed", "done", "failed", "dropped", "running", "waiting", "removed")


def count_outcomes(counts: Mapping[str, int]) -> str:
    """Such as `18 passed, 2 failed`."""
    return ", ".join(f"{counts[name]} {name}" for name in OUTCOMES if counts.get(name))


def task_place(task: Mapping[str, Any]) -> str:
    """The address of a task's pane, or such as `the pool of shop`."""
    if task["pane"]:
        return address(task)
    on_host = f" on {task['host']}" if task.get("host") else ""
    return f"the pool of {folder_label(task.get('project') or '', None)}{on_host}"

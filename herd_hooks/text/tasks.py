"""The words that all views use for tasks."""

from collections.abc import Iterator, Mapping
from typing import Any

from herd_hooks.text.naming import address, age_label, folder_label, on_host
from herd_hooks.text.usage import brief

MARKS = {
    "passed": ("✓", "green"),
    "done": ("•", "cyan"),
    "failed": ("✗", "bold red"),
    "dropped": ("!", "bold yellow"),
    "running": ("▸", "blue"),
    "waiting": ("·", "dim"),
    "removed": ("-", "dim"),
}
OUTCOMES = tuple(MARKS)

_MOST_COMMITS = 5
_LINES_OF_OUTPUT = 8


def count_outcomes(counts: Mapping[str, int]) -> str:
    """Such as `18 passed, 2 failed`."""
    return ", ".join(f"{counts[name]} {name}" for name in OUTCOMES if counts.get(name))


def task_place(task: Mapping[str, Any]) -> str:
    """The address of a task's pane, or else such as `the pool of shop` or `a lost agent`."""
    if task["pane"]:
        return address(task)
    if not task.get("project"):
        return f"a lost agent{on_host(task)}"
    return f"the pool of {folder_label(task['project'], None)}{on_host(task)}"


def queued_in_words(task: Mapping[str, Any]) -> str:
    """Such as `queued m1f0c22ab for %3, in place 2`."""
    return f"queued {task['id']} for {task_place(task)}, in place {task['place']}"


def task_figures(task: Mapping[str, Any]) -> str:
    """Such as `%3, 2 tries, 14m, $0.60`, for a row of the report."""
    tries = f"{task['tries']} {'try' if task['tries'] == 1 else 'tries'}" if task["check"] and task["tries"] else ""
    lasted = age_label(task["seconds"]) if task["began"] else ""
    return ", ".join(filter(None, [task_place(task), tries, lasted, brief(task.get("usage"))]))


def task_details(task: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Lines with their labels: a task's commits and, if it went wrong, why."""
    if task["outcome"] in ("failed", "dropped"):
        yield task["id"], task["reason"] or ""
        if task["last_words"]:
            yield "last words", f'"{task["last_words"]}"'
        if task["check"] and task["outcome"] == "failed":
            yield "check", " ".join(task["check"].split())
        for line in (task["output"] or "").splitlines()[-_LINES_OF_OUTPUT:]:
            yield "", line
    for number, commit in enumerate(task["commits"][:_MOST_COMMITS]):
        yield "" if number else "commits", f"{commit['id']} {commit['subject']}"
    if more := len(task["commits"][_MOST_COMMITS:]):
        yield "", f"and {more} more"
    if task["shared_with"]:
        yield "", f"another agent ({', '.join(task['shared_with'])}) was in this checkout, and may have made one"

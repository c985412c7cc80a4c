"""The head of the report as text: what became of each task, and what waits for the person."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from rich.text import Text

from herd_hooks.text.naming import address, age_label
from herd_hooks.text.printable import printable
from herd_hooks.text.tasks import MARKS, count_outcomes, task_details, task_figures

_MOST_ROWS = 100  # of the tasks that need nothing explained
_MOST_WAITING = 10

Item = dict[str, Any]


def render_tasks(tasks: list[Item], width: int) -> Iterator[Text]:
    """Those that went wrong come first, and none of them is left out."""
    yield Text(f"Tasks: {count_outcomes(Counter(task['outcome'] for task in tasks))}", "bold")
    wrong = [task for task in tasks if task["outcome"] in ("failed", "dropped")]
    running = [task for task in tasks if task["outcome"] == "running"]
    ended = [task for task in tasks if task["outcome"] in ("passed", "done")]
    waiting = [task for task in tasks if task["outcome"] == "waiting"]
    for task in (*wrong, *ended[-_MOST_ROWS:], *running, *waiting[:_MOST_WAITING]):
        yield from _task(task, width)
    if left_out := len(ended[:-_MOST_ROWS]) + len(waiting[_MOST_WAITING:]):
        yield Text(f"  and {left_out:,} more; --json has them all", "dim")
    if any(task["outcome"] == "done" for task in tasks):
        yield Text("  `done` is the agent's word: no check has proven it.", "dim")
    if wrong:
        yield Text("  `herd-hooks queue --retry ID` puts a task back.", "dim")


def _task(task: Item, width: int) -> Iterator[Text]:
    mark, style = MARKS[task["outcome"]]
    figures = printable(task_figures(task))
    title = _cut(task["text"].strip().partition("\n")[0], max(12, width - len(figures) - 14))
    yield Text.assemble((f"  {mark} {task['outcome']:<7} ", style), title, (f"  {figures}", "dim"))
    for label, line in task_details(task):
        yield Text.assemble((f"      {label:<11}", "dim"), _cut(line, width - 17))


def render_open_questions(panes: list[Item], width: int) -> Iterator[Text]:
    found = [(pane, each) for pane in panes for each in pane["left_to_you"] if each["outcome"] == "open"]
    if found:
        yield Text("Waiting for you (`herd-hooks inbox`)", "bold yellow")
    for pane, question in sorted(found, key=lambda each: -each[1]["waited"]):
        words = " ".join(question["text" if question["kind"] == "stopped" else "subject"].split())
        yield _cut(f"  {address(pane)}  {age_label(question['waited'])}  {words}", width)


def _cut(text: str, cells: int) -> Text:
    cut = Text(printable(text.expandtabs(4)))
    cut.truncate(max(1, cells), overflow="ellipsis")
    return cut

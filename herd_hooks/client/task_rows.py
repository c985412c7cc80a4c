"""Read the tasks from the store, each with its commits and its cost, for the report and the `tasks` request."""

import time
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from herd_hooks.engine.work import Task
from herd_hooks.report.costs import Costs
from herd_hooks.report.tasks import task_row
from herd_hooks.rules.settings import Price
from herd_hooks.store import work
from herd_hooks.store.database import read_store
from herd_hooks.system.commits import commits_between
from herd_hooks.system.config.loading import Loader
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.places import config_dir


def own_prices() -> dict[str, Price]:
    return Loader(None, config_dir()).load_settings().prices


def read_task_rows(folder: Path, since: float | None, until: float | None = None) -> list[dict[str, Any]]:
    """The tasks that were open at some time in the span, each as it is now."""
    now, root_of = time.time(), cache(lambda path: find_checkout(path).root)

    def row(db: Connection, task: Task) -> dict[str, Any]:
        commits, ended = work.find_commits(db, task), task.ended_at or now
        if commits is None:  # it has not ended, or the daemon did before it could note them
            commits = commits_between(task.checkout, task.began_at, ended) if task.began_at and task.checkout else []
        others = work.others_during(db, task, ended) if commits else []
        sharing = {pane for pane, path in others if task.checkout in (path, root_of(path)) and pane != task.pane}
        return task_row(task, now, commits, sorted(sharing), costs.of_task(task))

    with read_store(folder) as db:
        tasks, costs = work.tasks_since(db, folder, since or 0), Costs(db, own_prices())
        kept = (task for task in tasks if task.text)  # `tail --clear` has erased the others
        return [row(db, task) for task in kept if until is None or task.queued_at <= until]

"""What follows a task's end: its commits are noted, and after the last of several tasks the person is notified."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from herd_hooks.daemon.background import Background
from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.notice import Notice
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.work import Task
from herd_hooks.log import events as logged
from herd_hooks.report.costs import Costs
from herd_hooks.store import work
from herd_hooks.store.database import read_store
from herd_hooks.system.commits import commits_between
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.text.naming import age_label
from herd_hooks.text.tasks import count_outcomes
from herd_hooks.text.usage import total_in_words, total_of

_LONGEST_RUN = 14 * 86_400


class TaskEndings:
    def __init__(
        self,
        engine: Queries,
        committer: Committer,
        background: Background,
        journal: Journal,
        notify: Callable[[Notice], object],
    ) -> None:
        self._engine, self._committer, self._background = engine, committer, background
        self._journal, self._notify = journal, notify
        self._noted: tuple[str, float] | None = None

    def take(self, task: Task) -> None:
        """Called with each change of a task."""
        if task.ended_at is None or task.began_at is None or self._noted == (task.id, task.ended_at):
            return
        self._noted = task.id, task.ended_at
        self._background.spawn(self._follow_up(task, task.began_at, task.ended_at))

    async def _follow_up(self, task: Task, began: float, ended: float) -> None:
        if task.state != "removed" and not self._engine.has_tasks_ahead():
            await self._notify_of_run(task, ended)
        if task.checkout:
            commits = await in_own_thread(partial(commits_between, task.checkout, began, ended))
            self._committer.put(("commits", task.id), partial(work.save_commits, task=task, commits=commits))

    async def _notify_of_run(self, last: Task, now: float) -> None:
        self._committer.commit()
        with self._committer.store.reading() as db:
            tasks = _latest_run(work.tasks_since(db, self._committer.store.folder, now - _LONGEST_RUN), now)
        if any(task.id != last.id and (task.ended_at or 0) > now for task in tasks):  # this one ended earlier
            return
        lasted = now - min((task.queued_at for task in tasks), default=now)
        shortest = self._engine.config.settings.notify_done_after
        if len(tasks) > 1 and shortest is not None and lasted >= shortest:
            counts = count_outcomes(Counter(task.outcome for task in tasks))
            cost = await in_own_thread(partial(self._cost_in_words, tasks))
            text = f"the tasks have ended after {age_label(lasted)}: {counts}{cost}; see `herd-hooks report`"
            self._journal.log(logged.Notify(text, text=text, about="tasks"))
            self._notify(Notice(None, None, None, None, text, about="tasks", quotes_pane=False))

    def _cost_in_words(self, tasks: list[Task]) -> str:
        with read_store(self._committer.store.folder) as db:
            costs = Costs(db, self._engine.config.settings.prices)
            usages = [costs.of_task(task) for task in tasks if task.began_at]
        return f"; {total_in_words(total_of(usages), 'task')}" if any(usages) else ""


def _latest_run(tasks: list[Task], now: float) -> list[Task]:
    """The tasks since the last moment at which none was open."""
    run, began = [], now
    for task in sorted(tasks, key=lambda task: -(task.ended_at or now)):
        if (task.ended_at or now) < began:
            break
        run.append(task)
        began = min(began, task.queued_at)
    return run

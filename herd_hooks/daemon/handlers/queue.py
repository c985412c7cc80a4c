"""The requests behind `send` and `queue`."""

import contextlib
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from herd_hooks.client import replies, requests
from herd_hooks.daemon.handlers.finder import PaneFinder
from herd_hooks.daemon.handlers.serving import handles
from herd_hooks.daemon.state_saver import StateSaver
from herd_hooks.engine.events import Dequeue, Event, MoveToFront
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.status_types import QueuedTask
from herd_hooks.engine.work import DEFAULT_TRIES, MOST_TRIES, Task
from herd_hooks.errors import HerdError
from herd_hooks.rules.task_list import MAX_TASKS, TOO_MANY
from herd_hooks.rules.task_text import clean_check, clean_task
from herd_hooks.store.database import StoreError
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.text.printable import without_surrogates


@dataclass(frozen=True, kw_only=True)
class QueueHandlers:
    engine: Queries
    feed: Callable[[Event], object]
    finder: PaneFinder
    saver: StateSaver

    @handles
    async def send(self, asked: requests.Send) -> replies.Queue:
        return await self._send(requests.SendTasks([asked.text], asked.panes, ids=asked.ids))

    @handles
    async def send_tasks(self, asked: requests.SendTasks) -> replies.Queue:
        if bool(asked.panes) == bool(asked.project):
            raise HerdError("name either panes, or the project whose pool takes the tasks")
        return await self._send(asked)

    async def _send(self, asked: requests.SendTasks) -> replies.Queue:
        """Queue every text for every pane, or nothing. They would outlive a power cut when this returns."""
        self._check_room(len(asked.texts) * max(1, len(set(asked.panes))))
        texts, check = list(map(clean_task, asked.texts)), None if asked.check is None else clean_check(asked.check)
        if asked.tries is not None and not 1 <= asked.tries <= MOST_TRIES:
            raise HerdError(f"a task has 1 to {MOST_TRIES} tries, not {asked.tries}")
        if check and asked.no_check:
            raise HerdError("give a check or no check, not both")
        project = await in_own_thread(lambda: _real_folder(asked.project)) if asked.project else None
        panes = [""] if project else await self._agents(asked.panes)
        for agent in (self.engine.describe(pane)["agent"] for pane in panes if pane and asked.fresh):
            if not self.engine.config.profile(agent or "").new_conversation:
                raise HerdError(f"--fresh needs `new_conversation` in the profile of {agent}; add that command there")
        wanted = [(pane, text) for pane in panes for text in texts]
        ids = asked.ids or self._new_ids(len(wanted))
        if len(set(ids)) != len(wanted):
            raise HerdError("the request is malformed; give one id for each task")
        model = Task("", "", None, "", 0, time.time(), project=project, check=check, is_fresh=asked.fresh)
        model = replace(model, has_projects_check=not (check or asked.no_check), max_tries=asked.tries or DEFAULT_TRIES)
        self._check_room(len(wanted))
        tasks = [replace(model, id=id_, pane=pane, text=text) for id_, (pane, text) in zip(ids, wanted, strict=True)]
        return await self._add(tasks, first=asked.first)

    @handles
    async def retry(self, asked: requests.Retry) -> replies.Queue:
        """A task goes ahead of the others, where it was or to `pane`. A pool task that has left its agent goes back."""
        (target,) = await self._agents([asked.pane]) if asked.pane else [None]
        tasks = [self._revived(task_id, target) for task_id in dict.fromkeys(asked.ids)]
        self._check_room(len({task.id for task in tasks} - self.engine.open_tasks().keys()))
        return await self._add(tasks, first=True)

    def _revived(self, task_id: str, target: str | None) -> Task:
        if (task := self.saver.find_task(task_id)) is None or not task.text:  # `tail --clear` erases it
            raise HerdError(f"no task {task_id!r:.60}; `herd-hooks report` lists them")
        if task.outcome not in ("failed", "dropped"):
            raise HerdError(f"{task_id} is {task.outcome}; only a failed or dropped task can be retried")
        again = replace(task.anew(time.time()), state="waiting")
        if target:
            return replace(again, pane=target, project=None)
        if task.project and task.state != "stopped":
            return again.in_pool()
        pane = self.engine.pane_of(task.conversation)
        if pane is None or self.engine.queue_refusal(pane):
            raise HerdError(f"the agent of {task_id} has gone or takes no task; name another with -t")
        return replace(again, pane=pane)

    @handles
    async def move_to_front(self, asked: requests.MoveToFront) -> replies.Queue:
        waiting = {each["id"] for each in self.engine.queue()}
        if missing := [each for each in asked.ids if each not in waiting]:
            raise HerdError(_not_waiting(missing[0]))
        self.feed(MoveToFront(tuple(dict.fromkeys(asked.ids))))
        moved = self._queued(asked.ids)
        with contextlib.suppress(StoreError):  # they have moved all the same, and the daemon has warned
            await self.saver.sync()
        return {"queue": moved}

    @handles
    async def dequeue(self, asked: requests.Dequeue) -> replies.Removed:
        found = {each["id"]: each for each in (*self.engine.begun_tasks(), *self.engine.queue())}
        if missing := [each for each in asked.ids if each not in found]:
            raise HerdError(_not_waiting(missing[0]))
        ids = list(dict.fromkeys(asked.ids))
        for task_id in ids:
            self.feed(Dequeue(task_id))
        with contextlib.suppress(StoreError):  # they are removed all the same, and the daemon has warned
            await self.saver.sync()
        return {"removed": [found[each] for each in ids]}

    async def _agents(self, named: Sequence[str]) -> list[str]:
        captured = [await self.finder.captured(pane) for pane in dict.fromkeys(named)]
        panes = [await self.finder.known(pane) for pane in captured]  # one may have closed meanwhile
        if refusal := next(filter(None, map(self.engine.queue_refusal, panes)), None):
            raise HerdError(refusal)
        return panes

    def _new_ids(self, count: int) -> list[str]:
        ids: set[str] = set()
        while len(ids) < count:  # a task's row replaces any with the same id
            if self.saver.find_task(task_id := f"m{secrets.token_hex(4)}") is None:
                ids.add(task_id)
        return list(ids)

    def _check_room(self, count: int) -> None:
        if (open_now := len(self.engine.open_tasks())) + count > MAX_TASKS:
            fix = "send fewer, or remove some with `herd-hooks queue --remove`"
            raise HerdError(f"{TOO_MANY}, and {open_now:,} are, so none of the {count:,} was queued; {fix}")

    async def _add(self, tasks: list[Task], *, first: bool) -> replies.Queue:
        self.saver.enqueue(self.engine.placed(tasks, first=first))
        queued = self._queued([task.id for task in tasks])
        try:
            await self.saver.sync()
        except StoreError as error:
            names = ", ".join(task.id for task in tasks)
            raise HerdError(f"queued {names}, which a power cut could lose: {error}") from None
        return {"queue": queued}

    def _queued(self, ids: Sequence[str]) -> list[QueuedTask]:
        wanted = set(ids)
        return [each for each in self.engine.queue() if each["id"] in wanted]


def _not_waiting(task_id: str) -> str:
    return f"{task_id} is not waiting; it may have been sent, and `herd-hooks queue` lists the rest"


def _real_folder(name: str | None) -> str:
    folder = Path(name or "")
    folder = Path.home().joinpath(*folder.parts[1:]) if folder.parts[:1] == ("~",) else folder
    if not folder.is_absolute() or "\0" in str(folder) or not folder.is_dir():
        raise HerdError(f"no folder {name!r:.200}, so nothing was queued; give the project's full path")
    return without_surrogates(str(folder.resolve()))

"""All tasks of one host: see what became of them, retry, reorder or remove one, and add to a project's pool."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.errors import HerdError
from herd_hooks.rules.task_list import parse_list
from herd_hooks.text.naming import folder_label
from herd_hooks.text.tasks import MARKS, count_outcomes, task_details, task_figures
from herd_hooks.ui.fields import Entry
from herd_hooks.ui.link import Link, Message
from herd_hooks.ui.panes.rereading import Rereading
from herd_hooks.ui.panes.task_list import TaskListDialog
from herd_hooks.ui.text import plain

_SHOWN_FOR = 86_400  # a task that has ended


class _ListEntry(Entry):
    """A field that keeps a paste of several lines whole, as a list, and shows only how many lines it has."""

    pasted = stand_in = ""

    def on_paste(self, paste: events.Paste) -> None:
        if len(paste.text.strip().splitlines()) > 1:
            self.pasted, paste.text = paste.text, f"[a list of {len(paste.text.strip().splitlines())} lines]"
            self.value, self.stand_in = "", paste.text

    def texts_of(self, typed: str) -> list[str]:
        if not self.pasted or self.stand_in not in typed:
            return [typed]
        if typed.strip() != self.stand_in:
            raise HerdError("a pasted list goes alone; delete the words beside it")
        return parse_list(self.pasted)


class TasksDialog(TaskListDialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+r", "retry", "Retry", priority=True)]

    def __init__(self, link: Link, pane: Message | None) -> None:
        """New tasks go to the pool of the selected pane's project."""
        host, self._project = (pane.get("host"), pane.get("project")) if pane else (None, None)
        where = folder_label(self._project or "", None)
        self._field = _ListEntry(placeholder=f"a task or a pasted list for any agent of {where}, then Enter")
        super().__init__(f"Tasks on {host}" if host else "Tasks", link, host, self._field if self._project else None)
        self._rereading = Rereading(self._read)

    def on_mount(self) -> None:
        self.run_worker(self._rereading.run())

    async def _read(self) -> None:
        asked = requests.Tasks(time.time() - _SHOWN_FOR, host=self.host)
        try:
            tasks = (await asyncio.to_thread(ask, self.link.socket, asked))["tasks"]
        except HerdError as error:
            self.show_state(f"The tasks are not known just now: {error}")
            return
        places = {each["id"]: each["place"] for each in self.link.queue}
        listed = [each for each in tasks if each["outcome"] != "removed"]
        self.show_tasks(sorted(listed, key=lambda each: places.get(each["id"], 0)))
        counts = count_outcomes(Counter(each["outcome"] for each in listed))
        self.show_state(counts or "No task is open, and none has ended in the last day.")

    def label_of(self, task: Message) -> Text:
        mark, style = MARKS[task["outcome"]]
        return plain(f"{mark} {task['outcome']:<7} ", style)

    def details_of(self, task: Message) -> list[Text]:
        held = [("held", each["held"]) for each in self.link.queue if each["id"] == task["id"] and each["held"]]
        rows = (plain(f"{label:<11}", "dim") + plain(line) for label, line in (*held, *task_details(task)))
        return [plain(task_figures(task), "dim"), *rows, *map(plain, task["text"].split("\n"))]

    def order_for(self, typed: str) -> requests.SendTasks:
        return requests.SendTasks(self._field.texts_of(typed), project=self._project, host=self.host)

    def action_retry(self) -> None:
        if task := self.selected:
            self.submit(requests.Retry([task["id"]], host=self.host))

    async def attempt(self, call: Callable[[], object]) -> bool:
        if has_worked := await super().attempt(call):
            self._rereading.hurry()
        return has_worked

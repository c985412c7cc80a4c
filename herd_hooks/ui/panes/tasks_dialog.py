"""All tasks of one host: see what became of them, retry, reorder or remove one, and add to a project's pool."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar

from rich.text import Text
from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import OptionList, Static

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.queue import send_tasks
from herd_hooks.errors import HerdError
from herd_hooks.rules.task_list import parse_list
from herd_hooks.text.naming import folder_label
from herd_hooks.text.tasks import MARKS, count_outcomes, task_details, task_figures
from herd_hooks.ui.dialogs import Dialog
from herd_hooks.ui.fields import Entry
from herd_hooks.ui.grouped_list import GroupedList
from herd_hooks.ui.link import Link, Message
from herd_hooks.ui.panes.trouble_line import TroubleLine
from herd_hooks.ui.text import lines_of, plain

_LOOKS_BACK = 86_400
_READ_EVERY = 2


class _ListEntry(Entry):
    """A field that keeps a paste of several lines whole, as a list, and shows only how many lines it has."""

    pasted = stand_in = ""

    def on_paste(self, paste: events.Paste) -> None:
        if len(paste.text.strip().splitlines()) > 1:
            self.pasted, paste.text = paste.text, f"[a list of {len(paste.text.strip().splitlines())} lines]"
            self.value, self.stand_in = "", paste.text

    def texts(self) -> list[str]:
        return parse_list(self.pasted) if self.pasted and self.value == self.stand_in else [self.value]


class TasksDialog(Dialog[None]):
    AUTO_FOCUS = "Entry"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "Select", key_display="↑↓", priority=True),
        Binding("down", "move(1)", show=False, priority=True),
        Binding("ctrl+r", "order('retry')", "Retry", priority=True),
        Binding("ctrl+t", "order('move-to-front')", "To front", priority=True),
        Binding("ctrl+x", "order('dequeue')", "Remove", priority=True),
    ]

    def __init__(self, link: Link, pane: Message | None) -> None:
        """New tasks go to the pool of the selected pane's project."""
        self._link, self._host, self._project = (
            link,
            (pane and pane.get("host")) or None,
            (pane and pane.get("project")) or None,
        )
        super().__init__(f"Tasks on {self._host}" if self._host else "Tasks")
        self._state, self._list, self._details, self._trouble = Static(), GroupedList(), Static(), TroubleLine()
        where = folder_label(self._project or "", None)
        self._entry = _ListEntry(placeholder=f"a task or a pasted list for any agent of {where}, then Enter")
        self._check = Entry(placeholder="its check, if not the project's")
        self._tasks: dict[str, Message] = {}
        self._list.can_focus = False

    def body(self) -> ComposeResult:
        yield self._state
        yield self._list
        yield VerticalScroll(self._details, classes="spaced")
        if self._project:
            yield self._entry.add_class("spaced")
            yield self._check
        yield self._trouble

    def on_mount(self) -> None:
        self.set_interval(_READ_EVERY, self._read)
        self._read()

    @work(exclusive=True, group="read")
    async def _read(self) -> None:
        asked = requests.Tasks(time.time() - _LOOKS_BACK, host=self._host)
        try:
            tasks = (await asyncio.to_thread(ask, self._link.socket, asked))["tasks"]
        except HerdError as error:
            self._state.update(plain(f"The tasks are not known just now: {error}", "dim"))
            return
        places = {each["id"]: each["place"] for each in self._link.queue}
        listed = sorted(
            (each for each in tasks if each["outcome"] != "removed"), key=lambda each: places.get(each["id"], 0)
        )
        self._tasks = {each["id"]: each for each in listed}
        counts = count_outcomes(Counter(each["outcome"] for each in listed))
        self._state.update(plain(counts or "No task is open, and none has ended in the last day.", "dim"))
        self._list.show([(each["id"], _row(each)) for each in listed])
        self._list.display = bool(listed)
        self._show_details()

    @on(OptionList.OptionHighlighted)
    def _show_details(self) -> None:
        task = self._tasks.get(self._list.key or "")
        self.query_one(VerticalScroll).display = task is not None
        if task:
            held = [("held", each["held"]) for each in self._link.queue if each["id"] == task["id"] and each["held"]]
            rows = (plain(f"{label:<11}", "dim") + plain(line) for label, line in (*held, *task_details(task)))
            self._details.update(
                lines_of([plain(task_figures(task), "dim"), *rows, *map(plain, task["text"].split("\n"))])
            )

    def action_move(self, rows: int) -> None:
        (self._list.action_cursor_down if rows > 0 else self._list.action_cursor_up)()

    @work
    async def action_order(self, name: str) -> None:
        kinds: dict[str, Callable[..., requests.Request[Any]]]
        kinds = {each.name: each for each in (requests.Retry, requests.MoveToFront, requests.Dequeue)}
        if task_id := self._list.key:
            await self._attempt(lambda: ask(self._link.socket, kinds[name]([task_id], host=self._host)))

    @work
    async def on_input_submitted(self) -> None:
        """The field is emptied at once, so that a second Enter queues nothing. A refusal gives the text back."""
        if not (shown := self._entry.value).strip():
            return
        try:
            texts = self._entry.texts()
        except HerdError as error:
            self._trouble.show(error)
            return
        self._entry.value, check = "", self._check.value.strip() or None
        order = requests.SendTasks(texts, project=self._project, check=check, host=self._host)
        if not await self._attempt(lambda: send_tasks(self._link.socket, order)):
            self._entry.value = shown

    async def _attempt(self, call: Callable[[], object]) -> bool:
        if has_worked := await self._trouble.attempt(call):
            self._read()
        return has_worked


def _row(task: Message) -> Text:
    mark, style = MARKS[task["outcome"]]
    return plain(f"{mark} {task['outcome']:<7} ", style) + plain(" ".join(task["text"][:200].split()))

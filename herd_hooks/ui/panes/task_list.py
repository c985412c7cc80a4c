"""What the dialogs of a queue and of a host's tasks share: a list to reorder and remove from, and a field to add by."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import OptionList, Static

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.queue import send_tasks
from herd_hooks.errors import HerdError
from herd_hooks.ui.dialogs import Dialog
from herd_hooks.ui.fields import Entry
from herd_hooks.ui.grouped_list import GroupedList
from herd_hooks.ui.link import Link, Message
from herd_hooks.ui.text import lines_of, plain, refusal


class TaskListDialog(Dialog[None]):
    AUTO_FOCUS = "Entry"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "Select", key_display="↑↓", priority=True),
        Binding("down", "move(1)", show=False, priority=True),
        Binding("ctrl+t", "to_front", "To front", priority=True),
        Binding("ctrl+x", "remove", "Remove", priority=True),
    ]

    def __init__(self, title: str, link: Link, host: str | None, entry: Entry | None) -> None:
        """Without an `entry`, no task can be added."""
        super().__init__(title)
        self.link, self.host, self._entry = link, host, entry
        self._state, self._list, self._details, self._refusal = Static(), GroupedList(), Static(), Static()
        self._check = Entry(placeholder="its check, if not the project's")
        self._tasks: dict[str, Message] = {}
        self._list.can_focus = self._refusal.display = False

    @abstractmethod
    def label_of(self, task: Message) -> Text:
        """What stands before the task's text in its row."""

    @abstractmethod
    def details_of(self, task: Message) -> list[Text]:
        """The lines below the list while the task is selected."""

    @abstractmethod
    def order_for(self, typed: str) -> requests.SendTasks:
        """The request that adds what is in the field. Raises HerdError if that is no task."""

    def body(self) -> ComposeResult:
        yield self._state
        yield self._list
        yield VerticalScroll(self._details, classes="spaced")
        if self._entry is not None:
            yield self._entry.add_class("spaced")
            yield self._check
        yield self._refusal

    @property
    def selected(self) -> Message | None:
        return self._tasks.get(self._list.key or "")

    def show_state(self, state: str) -> None:
        self._state.update(plain(state, "dim"))

    def show_tasks(self, tasks: Sequence[Message]) -> None:
        self._tasks = {each["id"]: each for each in tasks}
        self._list.show([(each["id"], self.label_of(each) + _first_words(each)) for each in tasks])
        self._list.display = bool(tasks)
        self._show_details()

    @on(OptionList.OptionHighlighted)
    def _show_details(self) -> None:
        lines = self.details_of(self.selected) if self.selected else []
        self.query_one(VerticalScroll).display = bool(lines)
        self._details.update(lines_of(lines))

    def action_move(self, rows: int) -> None:
        (self._list.action_cursor_down if rows > 0 else self._list.action_cursor_up)()

    def action_to_front(self) -> None:
        if task := self.selected:
            self.submit(requests.MoveToFront([task["id"]], host=self.host))

    def action_remove(self) -> None:
        if task := self.selected:
            removal = requests.ForgetDropped if task.get("outcome") == "dropped" else requests.Dequeue
            self.submit(removal([task["id"]], host=self.host))

    def submit(self, request: requests.Request[Any]) -> None:
        self.run_worker(self.attempt(lambda: ask(self.link.socket, request)))

    @work
    async def on_input_submitted(self) -> None:
        """The field is emptied at once, so that a second Enter queues nothing. A refusal gives the text back."""
        if (entry := self._entry) is None or not (typed := entry.value).strip():
            return
        try:
            order = self.order_for(typed)
        except HerdError as error:
            self._show_refusal(error)
            return
        entry.value, order.check = "", self._check.value.strip() or None
        if not await self.attempt(lambda: send_tasks(self.link.socket, order)):
            entry.value = " ".join(filter(None, [typed, entry.value]))
            entry.cursor_position = len(entry.value)

    async def attempt(self, call: Callable[[], object]) -> bool:
        """Make a blocking call in a thread, and return whether it worked. A refusal is shown."""
        self._refusal.display = False
        try:
            await asyncio.to_thread(call)
        except HerdError as error:
            self._show_refusal(error)
            return False
        return True

    def _show_refusal(self, error: HerdError) -> None:
        self._refusal.update(refusal(error))
        self._refusal.display = True


def _first_words(task: Message) -> Text:
    return plain(" ".join(task["text"][:200].split()))

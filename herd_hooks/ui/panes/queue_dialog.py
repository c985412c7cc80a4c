"""See, add and remove the tasks that wait for one agent."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from herd_hooks.client import requests
from herd_hooks.text.naming import address
from herd_hooks.text.questions import who
from herd_hooks.ui.fields import Entry
from herd_hooks.ui.link import Link, Message
from herd_hooks.ui.panes.task_list import TaskListDialog
from herd_hooks.ui.text import plain

_FITS_A_ROW = 66


class _TaskEntry(Entry):
    def on_paste(self, paste: events.Paste) -> None:
        """A field would keep only the first line."""
        paste.text = " ".join(paste.text.splitlines())


class QueueDialog(TaskListDialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+g", "rearm", "Let it go on", priority=True)]

    def __init__(self, link: Link, pane: Message) -> None:
        entry = _TaskEntry(placeholder="a task for its next free turn, then Enter")
        super().__init__(f"Queue: {who(pane)}", link, pane.get("host"), entry)
        self._address = address(pane)

    def on_mount(self) -> None:
        self.link.listeners.append(self._show)
        self._show()

    def on_unmount(self) -> None:
        self.link.listeners.remove(self._show)

    def _show(self) -> None:
        self.show_tasks(tasks := self.link.queue_of(self._address))
        if not self.link.is_up or any(host["name"] == self.host for host in self.link.unreachable):
            self.show_state("The queue is not known just now.")
        elif not tasks:
            self.show_state("No task is waiting.")
        elif held := tasks[0]["held"]:
            self.show_state(f"Held: {held}")
        else:
            self.show_state("One goes per turn, when the agent's box is idle and empty.")

    def label_of(self, task: Message) -> Text:
        return plain(f"{task['place']} ", "bold cyan")

    def details_of(self, task: Message) -> list[Text]:
        """The whole of a text that its row cuts."""
        text = task["text"]
        return list(map(plain, text.split("\n"))) if "\n" in text or len(text) > _FITS_A_ROW else []

    def order_for(self, typed: str) -> requests.SendTasks:
        return requests.SendTasks([typed], [self._address])

    def action_rearm(self) -> None:
        self.submit(requests.Rearm(self._address))

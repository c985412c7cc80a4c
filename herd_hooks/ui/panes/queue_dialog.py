"""See, add and remove the tasks that wait for one agent."""

from typing import ClassVar

from rich.text import Text
from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import OptionList, Static

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.queue import send_tasks
from herd_hooks.text.naming import address
from herd_hooks.text.questions import who
from herd_hooks.ui.dialogs import Dialog
from herd_hooks.ui.fields import Entry
from herd_hooks.ui.grouped_list import GroupedList
from herd_hooks.ui.link import Link, Message
from herd_hooks.ui.panes.trouble_line import TroubleLine
from herd_hooks.ui.text import lines_of, plain


class _TaskEntry(Entry):
    def on_paste(self, paste: events.Paste) -> None:
        """A field would keep only the first line."""
        paste.text = " ".join(paste.text.splitlines())


class QueueDialog(Dialog[None]):
    AUTO_FOCUS = "Entry"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "Select", key_display="↑↓", priority=True),
        Binding("down", "move(1)", show=False, priority=True),
        Binding("ctrl+t", "to_front", "To front", priority=True),
        Binding("ctrl+x", "remove", "Remove", priority=True),
        Binding("ctrl+g", "rearm", "Let it go on", priority=True),
    ]

    def __init__(self, link: Link, pane: Message) -> None:
        super().__init__(f"Queue: {who(pane)}")
        self._link, self._address, self._host = link, address(pane), pane.get("host")
        self._state, self._list, self._whole, self._trouble = Static(), GroupedList(), Static(), TroubleLine()
        self._entry = _TaskEntry(placeholder="a task for its next free turn, then Enter")
        self._check = Entry(placeholder="its check, if not the project's")
        self._tasks: dict[str, Message] = {}
        self._list.can_focus = False

    def body(self) -> ComposeResult:
        yield self._state
        yield self._list
        yield VerticalScroll(self._whole, classes="spaced")
        yield self._entry.add_class("spaced")
        yield self._check
        yield self._trouble

    def on_mount(self) -> None:
        self._link.listeners.append(self._show)
        self._show()

    def on_unmount(self) -> None:
        self._link.listeners.remove(self._show)

    def _show(self) -> None:
        self._tasks = {each["id"]: each for each in self._link.queue if each["pane"] and address(each) == self._address}
        listed = list(self._tasks.values())
        is_known = self._link.is_up and all(host["name"] != self._host for host in self._link.unreachable)
        state = "One goes per turn, when the agent's box is idle and empty." if listed else "No task is waiting."
        if listed and listed[0]["held"]:
            state = f"Held: {listed[0]['held']}"
        self._state.update(plain(state if is_known else "The queue is not known just now.", "dim"))
        rows = [(each["id"], plain(f"{each['place']} ", "bold cyan") + _one_line(each["text"])) for each in listed]
        self._list.show(rows)
        self._list.display = bool(rows)
        self._show_whole()

    @on(OptionList.OptionHighlighted)
    def _show_whole(self) -> None:
        """Only a task that its row cuts."""
        text = self._tasks.get(self._list.key or "", {}).get("text", "")
        self.query_one(VerticalScroll).display = "\n" in text or len(text) > 66
        self._whole.update(lines_of(map(plain, text.split("\n"))))

    def action_move(self, rows: int) -> None:
        (self._list.action_cursor_down if rows > 0 else self._list.action_cursor_up)()

    @work
    async def on_input_submitted(self) -> None:
        """The field is emptied at once, so that a second Enter queues nothing. A refusal gives the text back."""
        text, self._entry.value = self._entry.value, ""
        order = requests.SendTasks([text], [self._address], check=self._check.value.strip() or None)
        if text.strip() and not await self._trouble.attempt(lambda: send_tasks(self._link.socket, order)):
            self._entry.value = " ".join(filter(None, [text, self._entry.value]))
            self._entry.cursor_position = len(self._entry.value)

    @work
    async def action_remove(self) -> None:
        if task := self._list.key:
            await self._trouble.attempt(lambda: ask(self._link.socket, requests.Dequeue([task], host=self._host)))

    @work
    async def action_to_front(self) -> None:
        if task := self._list.key:
            await self._trouble.attempt(lambda: ask(self._link.socket, requests.MoveToFront([task], host=self._host)))

    @work
    async def action_rearm(self) -> None:
        await self._trouble.attempt(lambda: ask(self._link.socket, requests.Rearm(self._address)))


def _one_line(text: str) -> Text:
    return plain(" ".join(text.split()))

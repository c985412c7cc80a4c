"""The agents that were lost, on every host: bring one back, or give its tasks back."""

import asyncio
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList, Static

from herd_hooks.client import restoring
from herd_hooks.engine.status_types import LostAgent
from herd_hooks.errors import HerdError
from herd_hooks.text.naming import folder_label
from herd_hooks.ui.dialogs import Confirm, Dialog
from herd_hooks.ui.grouped_list import GroupedList
from herd_hooks.ui.link import Link
from herd_hooks.ui.panes.rereading import Rereading
from herd_hooks.ui.text import lines_of, plain, refusal


class LostDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "restore", "Restore", priority=True),
        Binding("x", "forget", "Forget"),
    ]

    def __init__(self, link: Link) -> None:
        super().__init__("Lost agents")
        self._link, self._agents = link, dict[str, LostAgent]()
        self._state, self._list, self._details, self._outcome = Static(), GroupedList(), Static(), Static()
        self._rereading = Rereading(self._read)

    def body(self) -> ComposeResult:
        yield self._state
        yield self._list
        yield self._details.add_class("spaced")
        yield self._outcome

    def on_mount(self) -> None:
        self.run_worker(self._rereading.run())

    async def _read(self) -> None:
        agents, unknown = [], []
        for host in (None, *(each["name"] for each in self._link.hosts if each["reachable"])):
            try:
                agents += await asyncio.to_thread(restoring.list_lost, self._link.socket, host)
            except HerdError as error:
                unknown.append(plain(f"Not known just now: {error}", "dim"))
        self._agents = {restoring.address_of(each): each for each in agents}
        count = {0: "No agent is lost.", 1: "1 agent is lost."}.get(len(agents), f"{len(agents)} agents are lost.")
        self._state.update(lines_of(unknown if unknown and not agents else [plain(count, "dim"), *unknown]))
        self._list.show([(key, plain(_row(each))) for key, each in self._agents.items()])
        self._show_details()

    @on(OptionList.OptionHighlighted)
    def _show_details(self) -> None:
        agent = self._agents.get(self._list.key or "")
        lines = [agent["trouble"] or agent["reason"], agent["command"]] if agent else []
        self._details.update(lines_of(list(map(plain, lines))))

    @work
    async def action_restore(self) -> None:
        if key := self._list.key:
            self._outcome.update(plain("Restoring…", "dim"))
            await self._order(key, forget=False)

    @work
    async def action_forget(self) -> None:
        key = self._list.key
        if key and await Confirm("Forget", "Give its tasks back, and never offer it again?").ask(self):
            await self._order(key, forget=True)

    async def _order(self, key: str, *, forget: bool) -> None:
        try:
            (agent,) = await asyncio.to_thread(restoring.restore, self._link.socket, [key], forget=forget)
        except HerdError as error:
            self._outcome.update(refusal(error))
            return
        if forget or agent["pane"]:
            self._outcome.update(plain("It is forgotten." if forget else f"It is back in {agent['pane']}.", "green"))
        else:
            self._outcome.update(refusal(f"It is not back: {agent['trouble']}"))
        self._rereading.hurry()


def _row(agent: LostAgent) -> str:
    host = f"{name}/" if (name := agent.get("host")) else ""
    where = f"{host}{agent['session']}:{agent['index']}"
    return f"{agent['agent']} in {folder_label(agent['folder'], None)}  {where}  open tasks: {agent['tasks']}"

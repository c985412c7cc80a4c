"""The part of the first page that steers the selected pane, on whichever host it is."""

from abc import abstractmethod

from textual import work

from herd_hooks.client import requests, steering
from herd_hooks.client.asking import ask
from herd_hooks.text.naming import address
from herd_hooks.ui.dialogs import Reading
from herd_hooks.ui.explanation import evidence, verdicts
from herd_hooks.ui.link import Message
from herd_hooks.ui.panes.inbox import InboxPage
from herd_hooks.ui.panes.lost_dialog import LostDialog
from herd_hooks.ui.panes.mode_picker import ModePicker
from herd_hooks.ui.panes.pane_rows import place
from herd_hooks.ui.panes.queue_dialog import QueueDialog
from herd_hooks.ui.panes.tasks_dialog import TasksDialog
from herd_hooks.ui.text import grid, plain


class SteeringPage(InboxPage):
    @property
    @abstractmethod
    def selected(self) -> Message | None:
        """The status of the pane under the highlight."""

    @work(exclusive=True, group="dialog")
    async def action_why(self) -> None:
        pane = self.selected
        if pane and (why := await self.attempt(lambda: ask(self.link.socket, requests.Why(address(pane))))):
            self.app.push_screen(Reading(f"Why: {place(pane)}", [evidence(why), verdicts(why)]))

    @work(exclusive=True, group="dialog")
    async def action_mode(self) -> None:
        socket, pane = self.link.socket, self.selected
        if not pane or not (listed := await self.attempt(lambda: ask(socket, requests.Modes(address(pane))))):
            return
        current = {"mode": pane["mode"] if self.link.is_up else listed["mode"]}
        if chosen := await self.app.push_screen_wait(ModePicker(pane | current, listed["modes"])):
            await self.attempt(lambda: ask(socket, requests.SetMode(address(pane), *chosen)))

    @work
    async def action_pause(self, paused: bool) -> None:
        socket, has_hosts = self.link.socket, bool(self.link.hosts) or not self.link.is_up
        async with self.in_turn:
            await self.attempt(lambda: ask(socket, requests.SetPaused(None, paused)))
            done = await self.attempt(lambda: steering.set_paused_elsewhere(socket, paused)) if has_hosts else None
        if done and (missed := done[1]):
            self.say_error(f"Not {'paused' if paused else 'resumed'}, as far as is known: {', '.join(missed)}")

    @work
    async def action_pause_pane(self) -> None:
        if pane := self.selected:
            async with self.in_turn:
                await self.attempt(lambda: ask(self.link.socket, requests.SetPaused(address(pane), not pane["paused"])))

    @work
    async def action_cancel(self) -> None:
        pane = self.selected
        if pane and (reply := await self.attempt(lambda: ask(self.link.socket, requests.Cancel(address(pane))))):
            rules = ", ".join(str(each["rule"]) for each in reply["cancelled"])
            self.say(f"Cancelled {rules} in {address(pane)}" if rules else f"Nothing is pending in {address(pane)}")

    def action_queue(self) -> None:
        if (pane := self.selected) is None or not pane["agent"]:
            self.say("Only an agent has a queue")
        elif pane.get("stale"):
            self.say(f"{pane['host']} cannot be reached, so its queues are not known")
        else:
            self.app.push_screen(QueueDialog(self.link, pane))

    def action_tasks(self) -> None:
        self.app.push_screen(TasksDialog(self.link, self.selected))

    def action_lost(self) -> None:
        self.app.push_screen(LostDialog(self.link))

    def action_hosts(self) -> None:
        rows = [
            (
                plain(host["name"], "bold"),
                plain("linked", "green") if host["reachable"] else plain(host["reason"], "red"),
            )
            for host in self.link.hosts
        ]
        unsettled = [
            plain(f"Not yet known: whether {each} arrived") for host in self.link.hosts for each in host["unsettled"]
        ]
        nothing = plain("There are no other hosts. Add one with `herd-hooks hosts add`.")
        self.app.push_screen(Reading("Hosts", [grid(rows) if rows else nothing, *unsettled]))

"""What the dashboard knows of the daemon and of tmux."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import Any

from herd_hooks.client import following, requests
from herd_hooks.client.asking import ask
from herd_hooks.errors import HerdError
from herd_hooks.log.entries import Entry
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.text.naming import address

Message = dict[str, Any]

_LISTED = {
    "pane": "#{pane_id}",
    "paused": "#{?@herd-paused,1,}",
    "mode": "#{@herd-mode}",
    "command": "#{pane_current_command}",
    "index": "#{window_index}.#{pane_index}",
    "session": "#{session_name}",
    "window": "#{window_name}",
}
_UNKNOWN = dict.fromkeys(("agent", "state", "reason", "question", "needs_person", "last_action", "unwatched"))
_UNPLACED = {"folder": "", "branch": None, "last_message": None, "since": None}
_AS_PANE = {
    "state": "stopped",
    "needs_person": True,
    "window": "herd-hooks",
    "mode": "",
    "paused": False,
    "pending": [],
}


class Link:
    """While the daemon is down, `panes` come from tmux and have no state: an old one would mislead."""

    def __init__(self, tmux: Tmux, own_pane: str | None = None, client: str | None = None) -> None:
        self.tmux, self.socket, self.client = tmux, tmux.socket, client
        self.listeners: list[Callable[[], None]] = []
        self.is_up: bool | None = None
        self.panes: list[Message] = []
        self.hosts: list[Message] = []
        self.queue: list[Message] = []
        self.summary = ""
        self.problems: list[str] = []
        self.tmux_trouble = ""
        self._own_pane = own_pane
        self._questions: list[Message] = []
        self._heard_at = self._rested_at = 0.0
        self._notifications: asyncio.TimerHandle | None = None
        self._answering: set[str] = set()

    @property
    def questions(self) -> dict[str, Message]:
        """Each pane's oldest question by the pane's address, oldest first. One that is being answered is left out."""
        found: dict[str, Message] = {}
        for each in self._questions:
            if _full_id(each) not in self._answering:
                key = address(each) if each["pane"] else _full_id(each)
                found.setdefault(key, each | {"waited": each["waited"] + time.time() - self._heard_at})
        return found

    @property
    def stop_rows(self) -> list[Message]:
        """The stops that have no pane, each in the shape of one, with its id where the pane's would be."""
        return [_UNKNOWN | each | _AS_PANE | {"pane": each["id"]} for each in self._questions if not each["pane"]]

    @property
    def is_all_paused(self) -> bool:
        current = [pane for pane in self.panes if not pane.get("stale")]
        watched = [pane for pane in current if pane["mode"] != "off"] or current
        return bool(watched) and all(pane["paused"] for pane in watched)

    @property
    def unreachable(self) -> list[Message]:
        return [host for host in self.hosts if not host["reachable"]]

    def queue_of(self, pane: str) -> list[Message]:
        """The tasks that wait for the pane at this address."""
        return [each for each in self.queue if each["pane"] and address(each) == pane]

    async def answer(self, asked: Message, **reply: object) -> None:
        """Returns once the answer has taken effect. Raises HerdError if it has not."""
        self._answering.add(question := _full_id(asked))
        self._notify_listeners()
        try:
            await asyncio.to_thread(ask, self.socket, requests.Answer(question, "dashboard", reply))
            self._questions = [each for each in self._questions if _full_id(each) != question]
        finally:
            self._answering.discard(question)
            self._notify_listeners()

    async def watch(self, on_change: Callable[[], Awaitable[None]], on_entry: Callable[[Entry], None]) -> None:
        """Runs until it is cancelled. `on_change` is awaited when the daemon comes or goes, before any later entry."""
        async with aclosing(following.watch_herd(self.socket)) as changes:
            async for change in changes:
                if isinstance(change, HerdError):
                    if self._take(False, await asyncio.to_thread(self._ask_tmux)):
                        await on_change()
                elif "log" in change:
                    on_entry(change["log"])
                elif self._take(True, change["status"]):
                    await on_change()

    def _take(self, is_up: bool, status: Mapping[str, Any]) -> bool:
        """Whether the daemon has just come or gone."""
        was_up, self.is_up = self.is_up, is_up
        self.panes = [_UNPLACED | pane for pane in status["panes"] if address(pane) != self._own_pane]
        self._questions, self._heard_at = status.get("questions", []), time.time()
        self.summary, self.problems = status.get("summary", ""), status.get("problems", [])
        self.hosts, self.queue = status.get("hosts", []), status.get("queue", [])
        self.tmux_trouble = status.get("trouble", "")
        if was_up != is_up or time.monotonic() >= self._rested_at:
            self._notify_listeners()
        elif self._notifications is None:
            self._notifications = asyncio.get_running_loop().call_later(
                self._rested_at - time.monotonic(), self._notify_listeners
            )
        return was_up != is_up

    def _notify_listeners(self) -> None:
        """Afterwards it rests for as long as that took. So a slow list skips to the latest status, and never lags."""
        if self._notifications:
            self._notifications.cancel()
        self._notifications, began = None, time.monotonic()
        for listener in list(self.listeners):
            listener()
        self._rested_at = 2 * time.monotonic() - began

    def _ask_tmux(self) -> Message:
        try:
            listing = self.tmux.run("list-panes", "-aF", "\t".join(_LISTED.values()))
        except HerdError as error:
            return {"panes": [], "trouble": str(error)}
        rows = (line.split("\t", len(_LISTED) - 1) for line in listing.split("\n"))
        panes = {row[0]: dict(zip(_LISTED, row, strict=True)) for row in rows if len(row) == len(_LISTED)}
        return {"panes": [pane | _UNKNOWN | {"pending": []} for pane in panes.values()]}


def _full_id(question: Message) -> str:
    return address(question | {"pane": question["id"]})

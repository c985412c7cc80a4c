"""What the dashboard knows of the daemon and of tmux."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from socket import socket as Socket
from typing import Any

from herd_hooks.errors import HerdError
from herd_hooks.system import control
from herd_hooks.system.log.reader import Entry
from herd_hooks.system.question_text import address
from herd_hooks.system.tmux.client import Tmux

Message = dict[str, Any]

RETRY_AFTER = 1.0
_FRAME = 0.1
_ANSWERS_WITHIN = 8
_LONGEST_LINE = 32 << 20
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


class Link:
    """While the daemon is down, `panes` come from tmux and have no state: an old one would mislead."""

    def __init__(self, tmux: Tmux, own_pane: str | None = None, client: str | None = None) -> None:
        self.tmux, self.client = tmux, client
        self.listeners: list[Callable[[], None]] = []
        self.is_up: bool | None = None
        self.panes: list[Message] = []
        self.summary = ""
        self.problems: list[str] = []
        self.tmux_trouble = ""
        self._own_pane = own_pane
        self._questions: list[Message] = []
        self._heard_at = 0.0
        self._answering: set[str] = set()

    @property
    def questions(self) -> dict[str, Message]:
        """Each pane's oldest question by the pane's address, oldest first. One that is being answered is left out."""
        found: dict[str, Message] = {}
        for each in self._questions:
            if each["id"] not in self._answering:
                found.setdefault(address(each), each | {"waited": each["waited"] + time.time() - self._heard_at})
        return found

    @property
    def is_all_paused(self) -> bool:
        watched = [pane for pane in self.panes if pane["mode"] != "off"] or self.panes
        return bool(watched) and all(pane["paused"] for pane in watched)

    def request(self, name: str, **arguments: object) -> Message:
        return control.request(self.tmux.socket, name, **arguments)

    async def answer(self, question: str, **reply: object) -> None:
        """Returns once the answer has taken effect. Raises HerdError if it has not."""
        self._answering.add(question)
        self._tell_listeners()
        try:
            await asyncio.to_thread(control.answer, self.tmux.socket, question, "dashboard", **reply)
            self._questions = [each for each in self._questions if each["id"] != question]
        finally:
            self._answering.discard(question)
            self._tell_listeners()

    async def watch(self, on_change: Callable[[], Awaitable[None]], on_entry: Callable[[Entry], None]) -> None:
        """Runs until it is cancelled. `on_change` is awaited when the daemon comes or goes, before any later entry."""
        while True:
            with suppress(HerdError):
                async with aclosing(self._subscribe("watch")) as messages:
                    async for message in messages:
                        if "log" in message:
                            on_entry(message["log"])
                        elif self._take(True, message["status"]):
                            await on_change()
            if self._take(False, await asyncio.to_thread(self._ask_tmux)):
                await on_change()
            await asyncio.sleep(RETRY_AFTER)

    async def screens(self, pane: str) -> AsyncGenerator[str]:
        """The pane's screen with its colours, each time that it changes. Raises HerdError once the pane is gone."""
        printed, last = asyncio.Event(), None
        listening = asyncio.create_task(self._listen(pane, printed))
        try:
            while True:
                printed.clear()
                screen = await asyncio.to_thread(self.tmux.run, "capture-pane", "-ept", pane)
                if screen != last:
                    yield (last := screen)
                await asyncio.sleep(_FRAME)
                await printed.wait()
        finally:
            listening.cancel()

    async def _listen(self, pane: str, printed: asyncio.Event) -> None:
        """Without a daemon or a pipe nothing tells when the pane prints, so each new attempt counts as output."""
        while True:
            with suppress(HerdError):
                async with aclosing(self._subscribe("record", pane=pane)) as messages:
                    async for _ in messages:
                        printed.set()
            await asyncio.sleep(RETRY_AFTER)
            printed.set()

    async def _subscribe(self, name: str, **arguments: object) -> AsyncGenerator[Message]:
        # Not in a thread: a local connect does not wait, and a cancelled thread would leave its socket open.
        connection = Socket(fileno=control.connect(self.tmux.socket).detach())
        reader, writer = await asyncio.open_unix_connection(sock=connection, limit=_LONGEST_LINE)
        try:
            writer.write(control.encode_request(name, **arguments))
            async with asyncio.timeout(_ANSWERS_WITHIN):
                line = await reader.readline()
            while line:
                yield control.decode_reply(line)
                line = await reader.readline()
        except (OSError, ValueError):
            return
        finally:
            writer.transport.abort()

    def _take(self, is_up: bool, status: Message) -> bool:
        """Whether the daemon has just come or gone."""
        was_up, self.is_up = self.is_up, is_up
        self.panes = [_UNPLACED | pane for pane in status["panes"] if address(pane) != self._own_pane]
        self._questions, self._heard_at = status.get("questions", []), time.time()
        self.summary, self.problems = status.get("summary", ""), status.get("problems", [])
        self.tmux_trouble = status.get("trouble", "")
        self._tell_listeners()
        return was_up != is_up

    def _tell_listeners(self) -> None:
        for listener in list(self.listeners):
            listener()

    def _ask_tmux(self) -> Message:
        try:
            listing = self.tmux.run("list-panes", "-aF", "\t".join(_LISTED.values()))
        except HerdError as error:
            return {"panes": [], "trouble": str(error)}
        rows = (line.split("\t", len(_LISTED) - 1) for line in listing.split("\n"))
        panes = {row[0]: dict(zip(_LISTED, row, strict=True)) for row in rows if len(row) == len(_LISTED)}
        return {"panes": [pane | _UNKNOWN | {"pending": []} for pane in panes.values()]}

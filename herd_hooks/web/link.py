"""All that the page asks of the daemon, on any host. A pane is named by its address: `%3`, or `HOST/%3`."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any

from herd_hooks.api.log import get_report
from herd_hooks.client import control, following, steering
from herd_hooks.client.screens import screens
from herd_hooks.errors import HerdError
from herd_hooks.system.log.reader import LogFilter, LogReader
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.options import Scope

Message = dict[str, Any]

_RECENT_ANSWERS = 500


class Link:
    """`events` and `screens` belong on the event loop. The other methods block."""

    def __init__(self, tmux: Tmux) -> None:
        self._tmux, self._socket = tmux, tmux.socket

    def request(self, name: str, **arguments: object) -> Message:
        return control.request(self._socket, name, **arguments)

    def answer(self, host: str | None, question: str, **reply: object) -> Message:
        return control.answer(self._socket, f"{host}/{question}" if host else question, "web", **reply)

    def modes(self, address: str) -> Message:
        return steering.list_modes(self._socket, address)

    def set_mode(self, pane: str, scope: Scope, mode: str | None, seconds: int | None) -> Message:
        return steering.set_mode(self._socket, pane, scope, mode, seconds)

    def set_paused(self, address: str | None, paused: bool) -> None:
        """Without an address, on every host."""
        steering.set_paused(self._socket, address or "", paused)
        if not address and (missed := steering.set_paused_elsewhere(self._socket, paused)[1]):
            raise HerdError(f"{'paused' if paused else 'resumed'}, but not on {', '.join(missed)}; try again later")

    def report(self, seconds: int | None) -> Message:
        """This host's, with the others' in `far`, and in `missed` the reason for each host that gave none."""
        since, socket = datetime.fromtimestamp(time.time() - seconds, UTC) if seconds else None, self._socket
        remote, missed = steering.on_every_host(socket, lambda host: get_report(since, host=host, socket=socket))
        return get_report(since, socket=socket) | {"far": remote, "missed": missed}

    def ending(self, host: str | None, question: str) -> Message | None:
        """The log's entry on how a recent question closed."""
        if host:
            asked = {"host": host, "query": {"events": ["answered"]}, "count": _RECENT_ANSWERS, "follow": False}
            entries = [each for reply in control.replies(self._socket, "log", **asked) for each in reply["entries"]]
        else:
            with LogReader(state_dir(self._socket), LogFilter(events=("answered",))) as reader:
                entries = reader.last(_RECENT_ANSWERS)
        return next((each for each in entries if each.get("question") == question), None)

    def screens(self, address: str) -> AsyncGenerator[str]:
        return screens(self._tmux, address)

    async def events(self) -> AsyncGenerator[Message]:
        """Each has `status`, `questions` or `down`. They go on across restarts of the daemon."""
        while True:
            reason = "the daemon has ended; `herd-hooks start` starts it"
            try:
                async with aclosing(self._watch()) as events:
                    async for event in events:
                        yield event
            except HerdError as error:
                reason = str(error)
            yield {"down": reason}
            await asyncio.sleep(following.RETRY_AFTER)

    async def _watch(self) -> AsyncGenerator[Message]:
        """The daemon gathers changes for 100 ms before it pushes its status, so the log tells of a question sooner."""
        shown: set[str] = set()
        async with aclosing(following.subscribe(self._socket, "watch", all=True)) as messages:
            async for message in messages:
                if "status" in message:
                    shown = {each["id"] for each in message["status"]["questions"]}
                    yield {"status": message["status"], "now": time.time()}
                elif _changes_inbox(message.get("log", {}), shown):
                    for inbox in [each async for each in following.subscribe(self._socket, "inbox")]:
                        shown = {each["id"] for each in inbox["questions"]}
                        yield inbox


def _changes_inbox(entry: Message, shown: set[str]) -> bool:
    if entry.get("question") in shown:
        return entry.get("event") == "answered"
    return entry.get("event") in ("asked", "blocked")

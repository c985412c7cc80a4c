"""All that the page asks of the daemon and of tmux. A pane is named by its address: `%3`, or `HOST/%3`."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any

from herd_hooks.api.log import get_report
from herd_hooks.errors import HerdError
from herd_hooks.system import control, following
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.host.places import state_dir
from herd_hooks.system.log.reader import LogFilter, LogReader
from herd_hooks.system.tmux import options
from herd_hooks.system.tmux.client import Tmux

Message = dict[str, Any]

_RECENT_ANSWERS = 500


class Link:
    """`events` and `screens` belong on the event loop. The other methods block."""

    def __init__(self, tmux: Tmux) -> None:
        self._tmux, self._socket = tmux, tmux.socket

    def request(self, name: str, host: str | None = None, **arguments: object) -> Message:
        _require_local(host)
        return control.request(self._socket, name, **arguments)

    def answer(self, host: str | None, question: str, **reply: object) -> Message:
        _require_local(host)
        return control.answer(self._socket, question, "web", **reply)

    def send(self, address: str, text: str) -> Message:
        return self.request("send", panes=[_pane(address)], text=text)

    def rearm(self, address: str) -> Message:
        return self.request("rearm", pane=_pane(address))

    def modes(self, address: str) -> dict[str, str]:
        """The descriptions of those that the pane can have."""
        _pane(address)
        return {name: mode.description for name, mode in sorted(load_config().config.modes.items())}

    def set_mode(self, address: str, scope: options.Scope, mode: str | None) -> None:
        if mode is not None and not (config := load_config().config).has_mode(mode):
            raise HerdError(f"no mode {mode!r}; use one of {', '.join(sorted(config.modes))}")
        options.set_mode(self._tmux, scope, self._tmux.find_pane(_pane(address)), mode and mode.lower())

    def set_paused(self, address: str | None, paused: bool) -> None:
        options.set_paused(self._tmux, address and self._tmux.find_pane(_pane(address)), paused)

    def report(self, seconds: int | None) -> Message:
        return get_report(datetime.fromtimestamp(time.time() - seconds, UTC) if seconds else None, socket=self._socket)

    def ending(self, question: str) -> Message | None:
        """The log's entry on how a recent question closed."""
        with LogReader(state_dir(self._socket), LogFilter(events=("answered",))) as reader:
            return next((each for each in reader.last(_RECENT_ANSWERS) if each.get("question") == question), None)

    def screens(self, address: str) -> AsyncGenerator[str]:
        return following.screens(self._tmux, _pane(address))

    async def events(self) -> AsyncGenerator[Message]:
        """Each has one of `status`, `questions` and `down`. They go on across restarts of the daemon."""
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
        async with aclosing(following.subscribe(self._socket, "watch")) as messages:
            async for message in messages:
                if "status" in message:
                    shown = {each["id"] for each in message["status"]["questions"]}
                    yield {"status": message["status"], "now": time.time()}
                elif _changes_inbox(message.get("log", {}), shown):
                    questions = (await asyncio.to_thread(self.request, "inbox"))["questions"]
                    shown = {each["id"] for each in questions}
                    yield {"questions": questions}


def _changes_inbox(entry: Message, shown: set[str]) -> bool:
    if entry.get("question") in shown:
        return entry.get("event") == "answered"
    return entry.get("event") in ("asked", "blocked")


def _pane(address: str) -> str:
    host, _, pane = address.rpartition("/")
    _require_local(host)
    return pane


def _require_local(host: str | None) -> None:
    if host:
        raise HerdError(f"no host {host!r}; reload the page")

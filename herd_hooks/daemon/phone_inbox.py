"""The inbox as a channel with answers sees it: this host's questions and, for a chat, the linked hosts' too."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.daemon.tickets import Tickets
from herd_hooks.engine.core import Engine
from herd_hooks.engine.events import Answerer, Reply
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import TmuxError
from herd_hooks.system.tmux.people import list_clients

if TYPE_CHECKING:
    from herd_hooks.daemon.hosts.hub import Hub
    from herd_hooks.daemon.hosts.link import Link


class PhoneInbox:
    """Implements `notify.inbox.Inbox`. An answer for another host goes through the control socket."""

    def __init__(
        self,
        engine: Engine,
        tick: Callable[[], None],
        tickets: Tickets,
        batches: Batches,
        hub: "Callable[[], Hub | None]",
    ) -> None:
        self._engine, self._tick, self._tickets, self._batches, self._hub = engine, tick, tickets, batches, hub

    def open_question_ids(self, *, everywhere: bool) -> set[str]:
        remote = (question for link in self._reachable(everywhere) for question in link.mirror.questions)
        return self._engine.open_question_ids().union(remote)

    def questions(self, *, everywhere: bool) -> Sequence[Mapping[str, Any]]:
        self._tick()  # so that each wait is up to date
        remote = [question for link in self._reachable(everywhere) for question in link.mirror.current_questions()]
        return [*self._engine.questions(), *remote]

    def is_out_of_reach(self, host: str) -> bool:
        return host in self._engine.config.settings.hosts and all(link.name != host for link in self._reachable(True))

    async def seconds_since_input(self) -> float:
        try:
            clients = await list_clients(self._batches)
        except TmuxError:
            return math.inf
        return time.time() - max((client.activity for client in clients), default=0)

    async def answer(self, question: str, host: str | None, by: Answerer, reply: Reply) -> str | None:
        if host is None:
            return (await self._tickets.answer(question, by, reply)).error or None
        socket = self._batches.tmux.socket
        try:
            await in_own_thread(lambda: ask(socket, requests.Answer(question, by, asdict(reply), host=host)))
        except HerdError as error:
            return str(error)
        return None

    async def run_command(self, name: str, argument: str) -> str:
        from herd_hooks.daemon.chat_commands import run_command

        return await in_own_thread(lambda: run_command(self._batches.tmux.socket, name, argument))

    def _reachable(self, everywhere: bool) -> "list[Link]":
        hub = self._hub() if everywhere else None
        return [link for link in hub.links if link.is_reachable] if hub else []

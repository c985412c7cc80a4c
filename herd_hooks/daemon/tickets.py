"""Feed the engine an event that it answers later, and wait for that answer. A ticket ties the two together."""

import asyncio
import secrets
from collections.abc import Callable
from functools import partial

from herd_hooks.engine.effects import Answered
from herd_hooks.engine.events import Answer, Answerer, Event, Reply


class Tickets:
    def __init__(self, feed: Callable[[Event], object]) -> None:
        self._feed = feed
        self._awaited: dict[str, asyncio.Future[Answered]] = {}

    async def answer(self, question: str, by: Answerer, reply: Reply) -> Answered:
        """Pass in a person's answer, and return once it has taken effect or has been refused."""
        return await asyncio.shield(self.submit(partial(Answer, question, by, reply)))

    def submit(self, with_ticket: Callable[[str], Event]) -> asyncio.Future[Answered]:
        ticket = secrets.token_hex(8)
        self._awaited[ticket] = ended = asyncio.Future[Answered]()
        self._feed(with_ticket(ticket))
        return ended

    def settle(self, answered: Answered) -> None:
        self._awaited.pop(answered.ticket).set_result(answered)

"""What a handler is: a method that is marked `@handles`, and whose argument `asked` has the type of its request.

It returns the request's reply. That of a stream also takes the `Client`, and pushes its replies there.
"""

import asyncio
import socket
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar, get_type_hints

import orjson

from herd_hooks.client.requests import Request

Handler = Callable[..., Coroutine[Any, Any, Any]]
Method = TypeVar("Method", bound=Handler)
Result = TypeVar("Result")

_MOST_UNSENT = 8 << 20
_marked: set[Handler] = set()


def handles(method: Method) -> Method:
    _marked.add(method)
    return method


def handlers_of(*owners: object) -> dict[type[Request[Any]], Handler]:
    return {
        get_type_hints(method)["asked"]: getattr(owner, method.__name__)
        for owner in owners
        for method in _marked
        if getattr(type(owner), method.__name__, None) is method
    }


class Client:
    """One connection to the control socket."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self._writer = reader, writer

    @property
    def connection(self) -> socket.socket:
        connection: socket.socket = self._writer.get_extra_info("socket")
        return connection

    def push(self, message: object) -> None:
        """Send a line, without waiting. A client that has stopped reading is cut off, or it would grow the daemon."""
        if self._writer.transport.get_write_buffer_size() > _MOST_UNSENT:
            self._writer.transport.abort()
        elif not self._writer.is_closing():
            self._writer.write(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE))

    async def caught_up(self) -> None:
        """Return once the client has read nearly all that was pushed."""
        await self._writer.drain()

    async def gone(self) -> None:
        await self.reader.read(1)

    async def while_here(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Do the work, but cancel it and raise ConnectionError if the client goes first."""
        working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(self.gone())
        try:
            await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                leaving.result()
                raise ConnectionError
            return working.result()
        finally:
            working.cancel()
            leaving.cancel()

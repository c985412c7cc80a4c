"""Server-sent events, with a heartbeat, and a bound on how many streams are open."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

import orjson
from starlette.types import ASGIApp, Receive, Scope, Send

from herd_hooks.errors import HerdError

Events = AsyncGenerator[dict[str, Any]]

MOST_STREAMS = 32
HEARTBEAT = 4
_HEADERS = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]


class Streams:
    """One too many ends the oldest, which is most likely a phone that has left without a word."""

    def __init__(self) -> None:
        self._endings: list[asyncio.Event] = []

    def end_all(self) -> None:
        for ending in self._endings:
            ending.set()

    def respond(self, events: Events, is_admitted: Callable[[], bool]) -> ASGIApp:
        """The stream also ends as soon as `is_admitted` fails."""

        async def response(scope: Scope, receive: Receive, send: Send) -> None:
            ending = asyncio.Event()

            async def write(chunk: bytes) -> None:
                if is_admitted():
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
                else:
                    ending.set()

            async def pass_on() -> None:
                async with aclosing(events):
                    try:
                        async for event in events:
                            await write(_encode(event))
                    except HerdError as error:
                        await write(_encode({"error": str(error)}))
                ending.set()

            async def beat() -> None:
                while True:
                    await asyncio.sleep(HEARTBEAT)
                    await write(b":\n\n")

            async def notice_leaving() -> None:
                while (await receive())["type"] != "http.disconnect":
                    pass
                ending.set()

            self._endings.append(ending)
            for oldest in self._endings[:-MOST_STREAMS]:
                oldest.set()
            try:
                await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
                async with asyncio.TaskGroup() as group:
                    tasks = [group.create_task(work()) for work in (pass_on, beat, notice_leaving)]
                    await ending.wait()
                    for task in tasks:
                        task.cancel()
            finally:
                self._endings.remove(ending)
            await send({"type": "http.response.body"})

        return response


def _encode(event: dict[str, Any]) -> bytes:
    return b"data: " + orjson.dumps(event) + b"\n\n"

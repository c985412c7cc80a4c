"""Load the config and open the store at the start. No pane is read until then, but the daemon shows signs of life."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

import orjson

from herd_hooks.client import replies
from herd_hooks.client.control import MAX_REQUEST_BYTES, SOCKET_NAME
from herd_hooks.daemon.reloader import load_beside_loop
from herd_hooks.store.database import Store
from herd_hooks.system.config.loading import Loaded
from herd_hooks.system.machine.threads import in_own_thread

SILENT_SECONDS = 10  # an ordinary `start` returns only once the panes are watched
_LOADING = "still loading its rules and its store"


async def load_at_start(
    about: replies.Daemon, store: Store, beat: Callable[[], None], ending: asyncio.Future[Any]
) -> Loaded | None:
    """Load while sending heartbeats and, if it takes long, telling clients why. None if the daemon ends first."""
    status: replies.Status = {
        "daemon": about,
        "summary": _LOADING,
        "modes": [],
        "timed": [],
        "problems": [],
        "broken": [],
        "panes": [],
        "questions": [],
        "queue": [],
        "hosts": [],
    }

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            name = orjson.loads(await reader.readline())["request"]
            busy = {"error": f"the daemon is {_LOADING}; try again"}
            reply = status if name == "status" else {} if name in ("bind", "refresh") else busy
            writer.write(orjson.dumps(reply, option=orjson.OPT_APPEND_NEWLINE))

    async def load() -> Loaded:
        return (await asyncio.gather(load_beside_loop(), in_own_thread(store.prepare)))[0]

    loading, seconds = asyncio.ensure_future(load()), 0
    with contextlib.ExitStack() as stack:
        stack.callback(loading.cancel)
        while not (loading.done() or ending.done()):
            if seconds == SILENT_SECONDS:
                stack.callback((await asyncio.start_unix_server(serve, SOCKET_NAME, limit=MAX_REQUEST_BYTES)).close)
            if seconds:  # until the first heartbeat, the supervisor is more patient
                beat()
            await asyncio.wait([loading, ending], timeout=1, return_when=asyncio.FIRST_COMPLETED)
            seconds += 1
        return None if ending.done() else loading.result()

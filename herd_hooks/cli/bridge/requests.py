"""What a linked host may ask. The daemon gets what is its to do; what would hold it up is done in this process."""

import threading
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any

from herd_hooks.client import following, steering
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.system.remote.wire import Message, refuse_if_late
from herd_hooks.system.tmux.client import Tmux

_FOR_THE_DAEMON = ("answer", "send", "dequeue", "cancel", "rearm", "signal", "why", "wait", "fate")
_ENTRIES_PER_REPLY = 50


async def replies_to(socket: str, asked: Message) -> AsyncGenerator[Message]:
    name, asked = asked.pop("request"), asked | {"host": None}  # nothing goes on to a third host
    if "/" in (asked.get("pane") or ""):
        raise HerdError("a host is reached only by its own link")
    if name in _FOR_THE_DAEMON:
        async with aclosing(following.subscribe(socket, name, **asked)) as replies:
            async for reply in replies:
                yield reply
    elif name == "screen":
        async with aclosing(following.screens(Tmux(socket), asked["pane"])) as screens:
            async for screen in screens:
                yield {"screen": screen}
    elif name == "log":
        async with aclosing(_log(socket, asked)) as replies:
            async for reply in replies:
                yield reply
    elif name in _CALLS:
        refuse_if_late(asked)
        yield await in_own_thread(lambda: _CALLS[name](socket, asked))
    else:
        raise HerdError(f"its herd-hooks does not know the request {name!r:.40}; upgrade it")


async def _log(socket: str, asked: Message) -> AsyncGenerator[Message]:
    """The last `count` entries that the query wants, then `{"entries": []}`, and with `follow` the new ones."""
    from herd_hooks.cli.log_targets import LogQuery
    from herd_hooks.system.log.reader import LogReader

    stop, wanted = threading.Event(), await in_own_thread(lambda: LogQuery(**asked["query"]).as_filter(socket))
    with LogReader(state_dir(socket), wanted) as reader:
        entries, batches = await in_own_thread(lambda: reader.last(asked["count"])), reader.follow(stop)
        try:
            for reply in [*_in_parts(entries), {"entries": []}]:
                yield reply
            while asked["follow"]:
                for reply in _in_parts(await in_own_thread(lambda: next(batches, []))):
                    yield reply
        finally:
            stop.set()


def _in_parts(entries: list[Message]) -> list[Message]:
    return [{"entries": entries[at : at + _ENTRIES_PER_REPLY]} for at in range(0, len(entries), _ENTRIES_PER_REPLY)]


def _report(socket: str, asked: Message) -> Message:
    from herd_hooks.api.log import get_report

    since, until = (None if at is None else datetime.fromtimestamp(at, UTC) for at in (asked["since"], asked["until"]))
    return {"report": get_report(since, until, socket=socket)}


def _dropped(socket: str, _: Message) -> Message:
    from herd_hooks.system.dropped import read_dropped

    return {"dropped": read_dropped(state_dir(socket))}


_CALLS: dict[str, Callable[[str, Any], Message]] = {
    "find": lambda socket, asked: {"pane": Tmux(socket).find_pane(asked["target"])},
    "modes": lambda socket, asked: steering.list_modes(socket, asked["pane"] or ""),
    "mode": lambda socket, asked: steering.set_mode(
        socket, asked["pane"] or "", asked["scope"], asked["mode"], asked.get("seconds")
    ),
    "pause": lambda socket, asked: steering.set_paused(
        socket, asked["pane"] or "", asked["paused"], asked.get("seconds")
    ),
    "report": _report,
    "dropped": _dropped,
}

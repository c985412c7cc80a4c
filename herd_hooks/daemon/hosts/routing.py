"""Send a client's request to the host that it concerns, and its replies back."""

import asyncio
import contextlib
import secrets
from collections.abc import Callable
from typing import Any

from herd_hooks.client.control import RELAYED
from herd_hooks.daemon.hosts.hub import Hub
from herd_hooks.daemon.hosts.link import CONNECTING, Link, LostError, UnreachableError
from herd_hooks.daemon.hosts.shapes import REQUESTS
from herd_hooks.daemon.hosts.unconfirmed import Unconfirmed
from herd_hooks.daemon.inbox import NO_KEY, pick_question
from herd_hooks.daemon.queue import while_client_stays
from herd_hooks.engine.act.answers import CLOSED
from herd_hooks.errors import HerdError, NeedsForceError
from herd_hooks.system.machine import clock

Message = dict[str, Any]

_CHANGING = ("dequeue", "cancel", "rearm", "signal", "mode", "pause")
_STREAMS = ("screen", "log")
_CONNECTS_WITHIN = 4
_OUTCOME_WITHIN = 15
_WAIT_OUTLASTS = 600


async def relay(
    hub: Hub, host: str, asked: Message, push: Callable[[Message], None], client: asyncio.StreamReader
) -> None:
    """A request that only waits ends when its client goes. An answer or a message is seen through."""
    if asked["request"] in (*_STREAMS, "wait"):
        await while_client_stays(client, _relay(hub, host, asked, push))
    else:
        await _relay(hub, host, asked, push)


async def _relay(hub: Hub, host: str, asked: Message, push: Callable[[Message], None]) -> None:
    link, name = hub.link(host), asked["request"]
    if name not in REQUESTS:
        raise HerdError(f"`{name}` does not reach other hosts; run it on {host}")
    if name != "screen":
        push(RELAYED)
    if name not in _STREAMS or link.reason == CONNECTING:  # a client opens a stream again and again
        await link.next_try(_CONNECTS_WITHIN)
    link.require(", so nothing was done" if name in ("answer", "send", *_CHANGING) else "")
    if name in _STREAMS:
        async with contextlib.aclosing(link.replies(asked)) as replies:
            async for reply in replies:
                push(reply)
    elif name == "answer":
        push(await _answer(hub, link, asked))
    elif name == "send":
        push(await _send(hub, link, asked))
    else:
        push(_with_host(host, await (_wait if name == "wait" else _ask)(link, asked)))


async def _ask(link: Link, asked: Message) -> Message:
    if asked["request"] not in _CHANGING:
        return await link.ask(asked)
    try:
        return await link.ask(asked | {"limit": link.limit()})
    except LostError as error:
        fix = "it will not be done later, and `herd-hooks status --all` shows which once the host is back"
        raise HerdError(f"{error}, so this may or may not have been done; {fix}") from None


def _with_host(host: str, reply: Message) -> Message:
    """The items of a reply's lists name their host too."""
    lists = ("queue", "removed", "dropped", "cancelled", "rearmed")
    return reply | {key: [each | {"host": host} for each in reply[key]] for key in lists if key in reply}


async def _answer(hub: Hub, link: Link, asked: Message) -> Message:
    """A pane becomes the id of the question that is known here, so that the answer can be asked about afterwards."""
    wanted, reply = asked["question"], asked["reply"]
    if (question := pick_question(link.mirror.current_questions(), wanted, link.name)) is None:
        raise HerdError(CLOSED + NO_KEY)
    if question.get("is_cut") and not reply.get("force") and reply.get("yes") is not False:
        raise NeedsForceError(f"{link.name}: the question is too long to be shown whole here")
    request = Unconfirmed(
        link.name, question["pane"], question["id"], link.limit(), asked["by"], *map(reply.get, ("yes", "option"))
    )
    await _carry(hub, link, asked | {"question": question["id"]}, request)
    link.mirror.take({"questions": {question["id"]: None}})  # its own word of that may come a moment later
    return {"answered": question}


async def _send(hub: Hub, link: Link, asked: Message) -> Message:
    """The ids are chosen here, for the same reason. The host queues all or none, so the first stands for all."""
    panes = list(dict.fromkeys(asked["panes"]))
    ids = [f"m{secrets.token_hex(4)}" for _ in panes]
    request = Unconfirmed(link.name, panes[0], ids[0], link.limit())
    reply = await _carry(hub, link, asked | {"panes": panes, "ids": ids}, request)
    gone = {"text": asked["text"], "place": 1, "held": None}
    queued = [
        link.mirror.queue.get(id_) or {"id": id_, "pane": pane, **gone} for id_, pane in zip(ids, panes, strict=True)
    ]
    return _with_host(link.name, reply or {"queue": queued})


async def _carry(hub: Hub, link: Link, asked: Message, request: Unconfirmed) -> Message | None:
    """Sends it once, and never again. None if it took effect and the reply was lost."""
    hub.unconfirmed.add(request)
    try:
        reply = await link.ask(asked | {"limit": request.limit})
    except LostError as error:
        link.retry_soon()
        inquiry = hub.inquire(request)
        await asyncio.wait([inquiry], timeout=_OUTCOME_WITHIN)
        if not inquiry.done() or inquiry.cancelled():
            hub.notify_when_known(request)
            promise = "it will not take effect later, and you will be told which once the host is back"
            raise HerdError(f"{error}, so {request.label} may or may not have arrived; {promise}") from None
        if not inquiry.result().has_happened:
            raise HerdError(f"the link broke: {inquiry.result().words}") from None
        return None
    except HerdError:
        hub.unconfirmed.remove(request)
        raise
    hub.unconfirmed.remove(request)
    return reply


async def _wait(link: Link, asked: Message) -> Message:
    """Outlives a broken link, but not the host's tmux server, whose successor would reuse the pane's id."""
    server, seconds = link.greeting["server"], asked["seconds"]
    deadline = clock.steady() + (seconds or 0)

    def left() -> float | None:
        return None if seconds is None else max(0, deadline - clock.steady())

    while link.greeting["server"] == server:
        with contextlib.suppress(LostError, UnreachableError):
            return await link.ask(asked | {"seconds": left()})
        await asyncio.sleep(1)
        if not await link.reached_within(min(_WAIT_OUTLASTS, _WAIT_OUTLASTS if seconds is None else left() or 0)):
            raise HerdError(f"{link.name} was lost during the wait: {link.reason}")
    raise HerdError(f"{link.name}/{asked['pane']} has closed with its tmux server")

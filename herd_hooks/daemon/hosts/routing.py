"""Send a client's request to the host that it concerns, and its replies back."""

import asyncio
import contextlib
import secrets
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from herd_hooks.client import replies, requests
from herd_hooks.client.control import RELAYED
from herd_hooks.client.requests import Reach, Reply, Request, Stream
from herd_hooks.client.validation import read_argument
from herd_hooks.daemon.handlers.inbox import NO_KEY, pick_question
from herd_hooks.daemon.handlers.serving import Client
from herd_hooks.daemon.hosts.hub import Hub
from herd_hooks.daemon.hosts.link import CONNECTING, Link, LostError, UnreachableError
from herd_hooks.engine import events
from herd_hooks.engine.act.answers import CLOSED
from herd_hooks.engine.status_types import QueuedTask
from herd_hooks.errors import HerdError, NeedsForceError
from herd_hooks.rules.task_list import MAX_TASKS, TOO_MANY
from herd_hooks.store.unconfirmed import Unconfirmed
from herd_hooks.system.machine import clock

_CONNECTS_WITHIN = 4
_OUTCOME_WITHIN = 15
_WAIT_OUTLASTS = 600


async def relay(hub: Hub, host: str, asked: Request[Any], client: Client) -> None:
    relaying = _relay(hub, host, asked, client)
    await (client.while_here(relaying) if asked.only_waits() else relaying)


async def _relay(hub: Hub, host: str, asked: Request[Any], client: Client) -> None:
    link = hub.link(host)
    if asked.reach is Reach.HERE:
        raise HerdError(f"`{asked.name}` does not reach other hosts; run it on {host}")
    if not isinstance(asked, requests.Screen):
        client.push(RELAYED)
    if not isinstance(asked, Stream) or link.reason == CONNECTING:  # a client opens a stream again and again
        await link.next_try(_CONNECTS_WITHIN)
    link.require(", so nothing was done" if asked.reach is Reach.CHANGES else "")
    match asked:
        case Stream():
            async with contextlib.aclosing(link.replies(asked)) as stream:
                async for reply in stream:
                    client.push(reply)
        case requests.Answer():
            client.push(await _answer(hub, link, asked))
        case requests.Send() | requests.SendTasks():
            client.push(_with_host(host, await _send(hub, link, asked)))
        case requests.Wait() | requests.WaitForTasks():
            client.push(await _wait(link, asked))
        case _:
            client.push(_with_host(host, await _ask(link, asked)))


async def _ask(link: Link, asked: Request[Reply]) -> Reply:
    if asked.reach is not Reach.CHANGES:
        return await link.ask(asked)
    try:
        return await link.ask(asked, link.limit())
    except LostError as error:
        fix = "it will not be done later, and `herd-hooks status --all` shows which once the host is back"
        raise HerdError(f"{error}, so this may or may not have been done; {fix}") from None


def _with_host(host: str, reply: Mapping[str, Any]) -> dict[str, Any]:
    """Name the host in each item of the reply's lists that names a pane."""

    def named(item: Any) -> Any:
        return item | {"host": host} if isinstance(item, dict) and "pane" in item else item

    return {key: list(map(named, value)) if isinstance(value, list) else value for key, value in reply.items()}


async def _answer(hub: Hub, link: Link, asked: requests.Answer) -> replies.Answered:
    """A pane becomes the id of the question that is known here, so that the answer can be asked about afterwards."""
    if (question := pick_question(link.mirror.current_questions(), asked.question, link.name)) is None:
        raise HerdError(CLOSED + NO_KEY)
    reply = read_argument(events.Reply, asked.reply)
    if question["is_cut"] and not reply.force and reply.yes is not False:
        raise NeedsForceError(f"{link.name}: the question is too long to be shown whole here")
    request = Unconfirmed(link.name, question["pane"], question["id"], link.limit(), asked.by, reply.yes, reply.option)
    await _carry(hub, link, replace(asked, question=question["id"]), request)
    link.mirror.take({"questions": {question["id"]: None}})  # its own word of that may come a moment later
    return {"answered": question}


async def _send(hub: Hub, link: Link, asked: requests.Send | requests.SendTasks) -> replies.Queue:
    """The ids are chosen here, for the same reason. The host queues all or none, so the first stands for all."""
    texts, project = ([asked.text], None) if isinstance(asked, requests.Send) else (asked.texts, asked.project)
    panes = list(dict.fromkeys(asked.panes))
    places: list[str | None] = [None] if project else [*panes]
    if len(places) * len(texts) > MAX_TASKS:
        raise HerdError(f"{TOO_MANY}, so nothing was queued; send fewer")
    if not (wanted := [(pane, text) for pane in places for text in texts]):
        return {"queue": []}
    ids = [f"m{secrets.token_hex(4)}" for _ in wanted]
    since = datetime.now().astimezone().isoformat(timespec="seconds")
    request = Unconfirmed(link.name, wanted[0][0] or "", ids[0], link.limit())
    if reply := await _carry(hub, link, replace(asked, panes=panes, ids=ids), request):
        return reply
    already_sent: list[QueuedTask] = [
        {
            "id": id_,
            "pane": pane,
            "project": project,
            "text": text,
            "check": None,
            "since": since,
            "place": 1,
            "held": None,
            "hold": None,
        }
        for id_, (pane, text) in zip(ids, wanted, strict=True)
    ]
    waiting = link.mirror.queue
    return {"queue": [waiting.get(each["id"], each) for each in already_sent]}


async def _carry(hub: Hub, link: Link, asked: Request[Reply], request: Unconfirmed) -> Reply | None:
    """Sends it once, and never again. None if it took effect and the reply was lost."""
    hub.unconfirmed.add(request)
    try:
        reply = await link.ask(asked, request.limit)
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


async def _wait(link: Link, asked: requests.Wait | requests.WaitForTasks) -> Any:
    """Outlives a broken link. A pane's wait ends with the host's tmux server, whose successor would reuse its id."""
    server, seconds = link.greeting["server"], asked.seconds
    deadline = clock.steady() + (seconds or 0)

    def left() -> float | None:
        return None if seconds is None else max(0, deadline - clock.steady())

    while True:
        if isinstance(asked, requests.Wait) and link.greeting["server"] != server:
            raise HerdError(f"{link.name}/{asked.pane} has closed with its tmux server")
        with contextlib.suppress(LostError, UnreachableError):
            again: Request[Any] = replace(asked, seconds=left())
            return await link.ask(again)
        await asyncio.sleep(1)
        if not await link.reached_within(min(_WAIT_OUTLASTS, _WAIT_OUTLASTS if seconds is None else left() or 0)):
            raise HerdError(f"{link.name} was lost during the wait: {link.reason}")

"""The control socket: read a request, and pass it to its handler here, or to the host that it concerns."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import orjson

from herd_hooks.client import requests
from herd_hooks.client.control import MAX_REQUEST_BYTES, encode_error
from herd_hooks.client.requests import Request, Stream
from herd_hooks.client.validation import read_argument, read_request
from herd_hooks.daemon.handlers.serving import Client, Handler
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.act.answers import CLOSED
from herd_hooks.engine.core import Engine
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.callers import ancestors_of_peer

if TYPE_CHECKING:
    from herd_hooks.daemon.hosts.hub import Hub


class ControlServer:
    """`under_way` is where it keeps the time limits of the other hosts' requests that are at work."""

    def __init__(
        self,
        handlers: Mapping[type[Request[Any]], Handler],
        engine: Engine,
        journal: Journal,
        hub: Callable[[], "Hub | None"],
        under_way: list[float],
    ) -> None:
        self._handlers, self._engine, self._journal = handlers, engine, journal
        self._hub, self._under_way = hub, under_way

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = Client(reader, writer)
        try:
            await self._serve(await _read_line(reader), client)
        except HerdError as error:
            client.push(encode_error(error))
        except (ConnectionError, asyncio.CancelledError):
            pass  # the client has gone, or the daemon ends
        except Exception as error:
            self._journal.fault(None, error)
            client.push(encode_error(HerdError("the daemon met an internal error; `herd-hooks tail` names it")))
        finally:
            writer.close()

    async def _serve(self, message: Any, client: Client) -> None:
        host, asked = read_request(message).split_host()
        if isinstance(asked, requests.Answer) and asked.by == "cli" and await self._is_an_agents(client):
            asked.by = "script"
        hub = self._hub()
        if hub and not host and "host" not in message:  # `"host": null` means this one
            host = self._host_by_id(asked, hub)
        if host and hub:
            from herd_hooks.daemon.hosts.routing import relay

            await relay(hub, host, asked, client)
        elif host:
            raise HerdError(f"no host {host!r:.60}; add it with `herd-hooks hosts add`")
        elif not asked.needs_daemon:
            raise HerdError(f"the daemon only passes `{asked.name}` on to other hosts; name one")
        else:
            with self._in_time(None if isinstance(asked, requests.Outcome) else message.get("limit")):
                await self._handle(asked, client)

    async def _is_an_agents(self, client: Client) -> bool:
        """Whether the command runs below the agent of one of our panes."""
        above = await asyncio.to_thread(ancestors_of_peer, client.connection)
        return not above.isdisjoint(self._engine.agent_processes())

    async def _handle(self, asked: Request[Any], client: Client) -> None:
        handler = self._handlers[type(asked)]
        if isinstance(asked, Stream):
            await handler(asked, client)
            return
        if asked.is_slow:
            client.push({})
        client.push(await (client.while_here(handler(asked)) if asked.only_waits() else handler(asked)))

    @contextlib.contextmanager
    def _in_time(self, limit: Any) -> Iterator[None]:
        """Refuse another host's request that has come late, and note one that has not as being at work."""
        if limit is None:
            yield
            return
        from herd_hooks.system.remote.wire import refuse_if_late

        refuse_if_late({"limit": (limit := read_argument(float, limit))})
        self._under_way.append(limit)
        try:
            yield
        finally:
            self._under_way.remove(limit)

    def _host_by_id(self, asked: Request[Any], hub: "Hub") -> str | None:
        """The host that has the request's question or tasks. Ours come first, so no host can draw them to itself."""
        match asked:
            case requests.Dequeue(ids) | requests.MoveToFront(ids) if not self._engine.open_tasks().keys() & ids:
                return hub.host_with(list(ids))
            case requests.Answer(question) if question not in self._engine.open_question_ids():
                host = hub.host_with([question])
                unheard = ", ".join(link.name for link in hub.links if link.last_heard is None)
                if not host and unheard and question.startswith("q"):
                    raise HerdError(f"{CLOSED}, or is on a host that cannot be reached ({unheard}); no key was sent")
                return host
        return None


async def _read_line(reader: asyncio.StreamReader) -> object:
    try:
        return orjson.loads(await reader.readline())
    except ValueError:
        raise HerdError(
            f"the request is malformed; send one line of JSON, of at most {MAX_REQUEST_BYTES // 10**6} MB"
        ) from None

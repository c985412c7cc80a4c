"""Listen, and serve the page until a signal ends it."""

import asyncio
import os
import socket
from ipaddress import ip_address

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from herd_hooks.errors import HerdError
from herd_hooks.web.app import make_app
from herd_hooks.web.streams import Streams
from herd_hooks.web.tokens import Token

HEAD_WITHIN = 10
READS_WITHIN = 60


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise HerdError(f"{host!r} is no address; give --host one of this machine's, such as 127.0.0.1") from None
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise HerdError(f"cannot listen on {host} port {port}: {reason}; choose another --port or --host") from None
    # Connections inherit it. Without it an event can wait 40 ms for the acknowledgement of the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_private(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def own_url(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/"


class _Connection(H11Protocol):
    """uvicorn bounds the size of a request's head, but waits for ever for its end, and for a page to read on."""

    _head_due: asyncio.TimerHandle | None = None
    _reading_due: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_head()

    def on_response_complete(self) -> None:
        self._await_head()
        super().on_response_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._reading_due = self.loop.call_later(READS_WITHIN, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        _cancel(self._reading_due)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        _cancel(self._head_due)
        _cancel(self._reading_due)

    def _await_head(self) -> None:
        _cancel(self._head_due)
        self._head_due = self.loop.call_later(HEAD_WITHIN, self._close_unless_serving)

    def _close_unless_serving(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


def _cancel(timer: asyncio.TimerHandle | None) -> None:
    if timer:
        timer.cancel()


class Server(uvicorn.Server):
    def __init__(self, tmux_socket: str, token: Token, url: str) -> None:
        self._streams = Streams()
        super().__init__(
            uvicorn.Config(
                make_app(tmux_socket, token, url, self._streams),
                http=_Connection,
                ws="none",
                lifespan="off",
                log_level="error",
                access_log=False,
                server_header=False,
                proxy_headers=False,
                timeout_graceful_shutdown=5,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._streams.end_all()
        await super().shutdown(sockets)

"""Listen, and serve the page until a signal ends it."""

import os
import socket
from ipaddress import ip_address

import uvicorn

from herd_hooks.errors import HerdError
from herd_hooks.web.app import make_app
from herd_hooks.web.link import Link
from herd_hooks.web.streams import Streams
from herd_hooks.web.tokens import Token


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


class Server(uvicorn.Server):
    def __init__(self, link: Link, token: Token, url: str) -> None:
        self._streams = Streams()
        super().__init__(
            uvicorn.Config(
                make_app(link, token, url, self._streams),
                http="h11",  # which bounds a request's head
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

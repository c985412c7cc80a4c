"""Make HTTP calls without blocking the event loop. A URL can hold a secret, so no error here quotes one."""

import asyncio
import ipaddress
import logging
import os
import threading
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import orjson

from herd_hooks import __version__

if TYPE_CHECKING:
    import ssl

    import httpx

_ONE_LOADS = threading.Lock()


class WebError(Exception):
    """The message completes the words `the server`."""


class UnreachableError(WebError):
    """No connection was made, so the request has surely not arrived."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes


async def post_json(url: str, payload: object, *, headers: Mapping[str, str], max_bytes: int | None) -> Reply:
    """With `max_bytes` None the reply's body is not read."""
    body = bytearray()
    async with open_reply("POST", url, orjson.dumps(payload), headers) as response:
        if max_bytes is not None:
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > max_bytes:
                    raise WebError(f"sent more than {max_bytes // 1000} kB")
    return Reply(response.status_code, dict(response.headers), bytes(body))


@asynccontextmanager
async def open_reply(
    method: str, url: str, body: bytes, headers: Mapping[str, str], *, silence: float | None = None
) -> AsyncIterator["httpx.Response"]:
    """Follows no redirect, and sets no time limit but on the server's `silence`.

    Calls are minutes apart, so each has its own connection and nothing stays open between them.
    """
    client = await asyncio.to_thread(_make_client, url)
    import httpx

    try:
        async with client, client.stream(method, url, content=body, headers=headers, timeout=silence) as response:
            yield response
    except httpx.ConnectError as error:
        untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        problem = "has a certificate that is not trusted (SSL_CERT_FILE adds one)" if untrusted else "cannot be reached"
        raise UnreachableError(problem) from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise WebError(f"gave no complete reply ({type(error).__name__})") from None


def _make_client(url: str) -> "httpx.AsyncClient":
    """All that is slow: the imports and loading the certificates."""
    import httpx

    try:
        address = httpx.URL(url)
        if not address.host or not 0 <= (address.port or 0) <= 65_535:
            raise WebError("has no valid URL")
    except (httpx.InvalidURL, ValueError):
        raise WebError("has no valid URL") from None
    try:
        with _ONE_LOADS:
            trust = _load_once(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        return httpx.AsyncClient(
            verify=trust,
            # A transport of our own turns proxies off: what is meant for this machine stays on it.
            transport=httpx.AsyncHTTPTransport(verify=trust) if _is_loopback(address.host) else None,
            headers={
                "content-type": "application/json",
                # Uncompressed, so that the size limit is a limit on memory.
                "accept-encoding": "identity",
                "user-agent": f"herd-hooks/{__version__}",
            },
            follow_redirects=False,
            timeout=None,
        )
    except (ImportError, OSError, ValueError, httpx.InvalidURL):
        raise WebError("cannot be reached with the daemon's proxy or SSL_CERT_FILE variables") from None


@lru_cache(maxsize=1)
def _load_once(*_certificate_variables: str | None) -> "ssl.SSLContext":
    """The certificates take a megabyte, which a closed client would hold until the next full garbage collection."""
    import anyio
    import httpx

    # anyio would import its back end on the event loop, at the first connection.
    anyio.run(anyio.sleep, 0)
    # At INFO, httpx logs each URL.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    return httpx.create_ssl_context()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

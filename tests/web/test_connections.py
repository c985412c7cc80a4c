"""Connections that stall do not stay open."""

import asyncio
import contextlib
from unittest.mock import Mock

import pytest

from herd_hooks.web import routes, server

GET = b"GET /api/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer x\r\n\r\n"
HEAD = b"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n"
pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("anyio_backend", ["asyncio"])]


@contextlib.asynccontextmanager
async def connection(monkeypatch, first, events=None):
    """The `first` bytes are there before the server starts, so that no limit can end before they arrive."""
    monkeypatch.setattr(server, "HEAD_WITHIN", 0.1)
    monkeypatch.setattr(server, "READS_WITHIN", 0.1)
    monkeypatch.setitem(routes.STREAMS, "/events", routes.STREAMS["/events"]._replace(work=events))
    with server.listen("127.0.0.1", 0) as listener:
        address, served = listener.getsockname(), server.Server("", Mock(), "http://localhost/")
        reader, writer = await asyncio.open_connection(*address)
        writer.write(first)
        serving = asyncio.create_task(served.serve([listener]))
        try:
            async with asyncio.timeout(30):
                yield reader, writer
        finally:
            writer.close()
            served.should_exit = True
            await serving


@pytest.mark.parametrize("sent", [b"", GET[:30]], ids=["nothing", "half a head"])
@pytest.mark.parametrize("is_second", [False, True])
async def test_a_request_that_never_ends_loses_its_connection(monkeypatch, sent, is_second):
    async with connection(monkeypatch, HEAD if is_second else sent) as (reader, writer):
        if is_second:
            await reader.readuntil(b"\r\n\r\n")
            writer.write(sent)
        with contextlib.suppress(ConnectionError):  # it was closed before those bytes came
            assert await reader.read() == b""


async def test_a_stream_that_is_read_outlasts_that_limit(monkeypatch):
    async def late(*_):
        await asyncio.sleep(3 * server.HEAD_WITHIN)
        yield {"is": "late"}

    async with connection(monkeypatch, GET, late) as (reader, _):
        assert await reader.readuntil(b"late")


async def test_a_stream_that_is_not_read_ends(monkeypatch):
    async def endless(*_):
        try:
            while True:
                yield {"text": "x" * 500_000}
                await asyncio.sleep(0)
        finally:
            ended.set()

    ended = asyncio.Event()
    async with connection(monkeypatch, GET, endless):
        assert await ended.wait()

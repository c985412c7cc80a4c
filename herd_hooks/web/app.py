"""The routes: the page's files, and /api/."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import orjson
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from herd_hooks.client.control import NotRunningError
from herd_hooks.errors import HerdError, NeedsForceError
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.web import requests
from herd_hooks.web.gate import Gate
from herd_hooks.web.link import Link
from herd_hooks.web.screens import styled_rows
from herd_hooks.web.streams import Events, Streams
from herd_hooks.web.tokens import Token

Asked = TypeVar("Asked", bound=requests.Nothing)

MOST_BODY_BYTES = 64_000
_BODY_WITHIN = 10


def make_app(link: Link, token: Token, url: str, streams: Streams) -> ASGIApp:
    def call(method: str, path: str, model: type[Asked], work: Callable[[Asked], object]) -> Route:
        async def endpoint(request: Request) -> Response:
            return _json(await in_own_thread(partial(work, await _read(request, model))) or {})  # a host may hang

        return Route(path, endpoint, methods=[method])

    def stream(path: str, model: type[Asked], events: Callable[[Asked], Events]) -> Route:
        async def endpoint(request: Request) -> ASGIApp:
            given = request.headers["authorization"]
            return streams.respond(events(await _read(request, model)), lambda: token.admits(given))

        return Route(path, endpoint)

    async def screens(asked: requests.Pane) -> Events:
        async with aclosing(link.screens(asked.pane)) as captures:
            async for capture in captures:
                yield {"rows": await asyncio.to_thread(styled_rows, capture)}

    api = [
        stream("/events", requests.Nothing, lambda _: link.events()),
        stream("/screen", requests.Pane, screens),
        call("GET", "/questions", requests.Nothing, lambda _: link.request("inbox")),
        call("GET", "/panes", requests.Nothing, lambda _: link.request("status", all=True)),
        call("GET", "/ending", requests.Question, lambda asked: {"ending": link.ending(**asked.model_dump())}),
        call("GET", "/modes", requests.Pane, lambda asked: link.modes(asked.pane)),
        call("GET", "/report", requests.Period, lambda asked: link.report(asked.seconds)),
        call("POST", "/answer", requests.Answer, lambda asked: {"answered": link.answer(**asked.model_dump())}),
        call("POST", "/send", requests.Send, lambda asked: link.request("send", panes=[asked.pane], text=asked.text)),
        call("POST", "/dequeue", requests.Dequeue, lambda asked: link.request("dequeue", **asked.model_dump())),
        call("POST", "/rearm", requests.Pane, lambda asked: link.request("rearm", pane=asked.pane)),
        call("POST", "/mode", requests.Mode, lambda asked: link.set_mode(**asked.model_dump())),
        call("POST", "/pause", requests.Pause, lambda asked: link.set_paused(asked.pane, asked.paused)),
    ]
    files = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
    app = Starlette(
        routes=[Mount("/api", routes=api), Mount("/", files)],
        exception_handlers=dict.fromkeys((HerdError, HTTPException), _explain),
    )
    return Gate(app, token, url)


async def _read(request: Request, model: type[Asked]) -> Asked:
    try:
        if request.method == "POST":
            return model.model_validate_json(await _body(request))
        return model.model_validate(dict(request.query_params), strict=False)
    except ValidationError as error:
        first = error.errors()[0]
        raise HTTPException(400, f"{'.'.join(map(str, first['loc'])) or 'the body'}: {first['msg']}") from None


async def _body(request: Request) -> bytes:
    body = b""
    try:
        async with asyncio.timeout(_BODY_WITHIN):
            async for chunk in request.stream():
                if len(body := body + chunk) > MOST_BODY_BYTES:
                    raise HTTPException(413, f"the request is over {MOST_BODY_BYTES // 1000} kB; send less")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "the request did not arrive whole, so nothing was done; try again") from None
    return body


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    status = 503 if isinstance(error, NotRunningError) else 409
    return _json({"error": str(error), "needs_force": isinstance(error, NeedsForceError)}, status)


def _json(content: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(content), status, media_type="application/json")

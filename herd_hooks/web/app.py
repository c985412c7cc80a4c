"""Serve the page's files and the routes under /api/, and read what is sent to those."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import orjson
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from herd_hooks.client.control import NotRunningError, encode_error
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.web import forms, routes
from herd_hooks.web.gate import Gate
from herd_hooks.web.streams import Streams
from herd_hooks.web.tokens import Token

Asked = TypeVar("Asked", bound=forms.Nothing)

MOST_BODY_BYTES = 64_000
_BODY_WITHIN = 10


def make_app(socket: str, token: Token, url: str, streams: Streams) -> ASGIApp:
    async def call(route: routes.Route, request: Request) -> Response:
        work = partial(route.work, socket, await _read(request, route.form))
        return _json(await in_own_thread(work) or {})  # a host may hang

    async def stream(route: routes.Route, request: Request) -> ASGIApp:
        given = request.headers["authorization"]
        return streams.respond(route.work(socket, await _read(request, route.form)), lambda: token.admits(given))

    api = [
        Route(path, partial(endpoint, route), methods=[route.method])
        for endpoint, table in ((stream, routes.STREAMS), (call, routes.CALLS))
        for path, route in table.items()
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
    return _json(encode_error(cast(HerdError, error)), status)


def _json(content: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(content), status, media_type="application/json")

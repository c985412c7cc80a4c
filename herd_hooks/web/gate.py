"""What every request must pass: its Host, its Origin and, under /api/, the token."""

import logging
import math
import re
import time
from collections import deque
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from herd_hooks.web.tokens import Token

MOST_FAILURES, _FAILURES_WITHIN = 10, 60
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, app: ASGIApp, token: Token, url: str) -> None:
        """`url` is where people reach the page. Its name counts as ours, beside loopback and the bound address."""
        self._app, self._token, self._url = app, token, urlsplit(url.lower())
        self._failures: deque[float] = deque(maxlen=MOST_FAILURES)
        self._warned = -math.inf

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_policy)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # Any port will do, as `ssh -L` may change it. DNS rebinding needs a name.
        named = _HOST.fullmatch(host)
        if not named or (named[1] or named[2]) not in (*_LOOPBACK, scope["server"][0], self._url.hostname):
            return _refuse(403, "the page is not served under this name; give `herd-hooks web` this address in --url")
        ours = (f"http://{host}", f"https://{host}", f"{self._url.scheme}://{self._url.netloc}")
        if headers.get("origin", ours[0]).lower() not in ours:
            return _refuse(403, "the request comes from another site; use the page itself")
        if scope["path"].startswith("/api/") and not self._token.admits(headers.get("authorization", "")):
            return self._count_failure()
        return None

    def _count_failure(self) -> Response:
        """Only wrong tokens are counted or turned away, so nobody can lock the owner out."""
        if self._has_too_many():
            return _refuse(429, "too many wrong tokens; open the address that `herd-hooks web` prints")
        self._failures.append(time.monotonic())
        if self._has_too_many() and self._failures[-1] > self._warned + 10 * _FAILURES_WITHIN:
            self._warned = self._failures[-1]
            logging.getLogger(__name__).warning("%d wrong tokens were tried within a minute", MOST_FAILURES)
        return _refuse(401, "the token is wrong or missing; open the address that `herd-hooks web` prints")

    def _has_too_many(self) -> bool:
        return len(self._failures) == MOST_FAILURES and self._failures[0] > time.monotonic() - _FAILURES_WITHIN


def _refuse(status: int, error: str) -> Response:
    return JSONResponse({"error": error}, status, {"Connection": "close"})

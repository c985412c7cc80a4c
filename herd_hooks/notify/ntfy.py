"""Talk to an ntfy server. A topic's name is a secret, so no error here quotes one."""

import asyncio
import contextlib
import os
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

import orjson

from herd_hooks.errors import HerdError
from herd_hooks.rules.settings import NtfySettings
from herd_hooks.system.http_client import WebError, open_reply

Message = dict[str, Any]

_TIME_LIMIT = 15
_SILENCE = 120  # the server sends a keepalive every 45 s
_LONGEST_LINE = 32_000
_FIXES = {
    401: "name a variable with a valid token in `notify.ntfy.token_env`",
    403: "give its user access to the topic and to its reply topic",
    404: "check `notify.ntfy.server`",
    429: "it is tried again later",
}


class NtfyError(HerdError):
    def __init__(self, text: str, status: int = 0) -> None:
        super().__init__(text)
        self.status = status

    @property
    def is_about_the_message(self) -> bool:
        """Then sending it again cannot help."""
        return self.status in (400, 413)


class Ntfy:
    def __init__(self, settings: NtfySettings) -> None:
        self._settings, self._server = settings, settings.server.rstrip("/")
        self.topic_url = f"{self._server}/{settings.topic}"
        self.reply_topic = f"{settings.topic}-re"
        self.reply_url = f"{self._server}/{self.reply_topic}"

    async def publish(self, message: Message) -> None:
        await self._call("POST", f"{self._server}/", orjson.dumps({"topic": self._settings.topic, **message}))

    async def withdraw(self, sequence: str) -> None:
        """Take a push off the phones. A server older than 2.16 cannot, and there it stays."""
        try:
            await self._call("DELETE", f"{self.topic_url}/{sequence}", b"")
        except NtfyError as error:
            if error.status not in (400, 404, 405):
                raise

    async def press(self, body: str) -> None:
        """Do what a button does, which is without the person's token."""
        await self._call("POST", self.reply_url, body.encode(), as_nobody=True)

    async def replies(self, since: str, *, poll: bool = False) -> AsyncGenerator[Message, None]:
        """The reply topic's events. For a `since` that it has forgotten, the server sends its whole cache."""
        url = f"{self.reply_url}/json?since={since or 'all'}{'&poll=1' * poll}"
        async with _failing_clearly(), open_reply("GET", url, b"", self._headers(), silence=_SILENCE) as response:
            _check(response.status_code)
            rest = b""
            async for chunk in response.aiter_raw():
                *lines, rest = (rest + chunk).split(b"\n")
                if len(rest) > _LONGEST_LINE:
                    raise NtfyError("the ntfy server sent an endless line; check `notify.ntfy.server`")
                for line in filter(None, lines):
                    if isinstance(event := orjson.loads(line), dict):
                        yield event

    async def _call(self, method: str, url: str, body: bytes, *, as_nobody: bool = False) -> None:
        headers = {} if as_nobody else self._headers()
        async with _failing_clearly(), asyncio.timeout(_TIME_LIMIT), open_reply(method, url, body, headers) as response:
            _check(response.status_code)

    def _headers(self) -> dict[str, str]:
        if self._settings.token_env is None:
            return {}
        token = os.environ.get(self._settings.token_env, "").strip()
        if not (token and token.isascii() and token.isprintable()):
            fix = "export it where tmux starts, then run `herd-hooks stop` and `herd-hooks start`"
            raise NtfyError(f"the variable that `notify.ntfy.token_env` names holds no token; {fix}")
        return {"authorization": f"Bearer {token}"}


def _check(status: int) -> None:
    if status != 200:
        fix = _FIXES.get(status, "check `notify.ntfy.server`, and that the server is up")
        raise NtfyError(f"the ntfy server answered HTTP {status}; {fix}", status)


@contextlib.asynccontextmanager
async def _failing_clearly() -> AsyncIterator[None]:
    try:
        yield
    except (WebError, TimeoutError, orjson.JSONDecodeError) as error:
        problem = error if isinstance(error, WebError) else "gave no proper answer"
        raise NtfyError(f"the ntfy server {problem}; check `notify.ntfy.server` and the network") from None

"""Pushes through an ntfy server. A button posts its token to a second topic, which the daemon reads.

A topic's name is a secret, so no error here quotes one.
"""

import asyncio
import contextlib
import math
import os
import re
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from typing import TYPE_CHECKING, Any

import orjson

from herd_hooks.engine.notice import Notice
from herd_hooks.notify.channel import (
    ChannelError,
    LimitError,
    Message,
    OutageError,
    Press,
    QuestionChannel,
    RefusedError,
    Replies,
)
from herd_hooks.rules.settings import NtfySettings
from herd_hooks.system.http_client import WebError, open_reply
from herd_hooks.system.machine import clock

if TYPE_CHECKING:
    import httpx

_TIME_LIMIT = 15
_SILENCE = 120  # the server sends a keepalive every 45 s
_LONGEST_REPLY = 32_000
_FIREBASE_LIMIT = 4_000
_QUOTA_SPENT = 42908
_MOST_KEPT_FOR_QUESTIONS = 50  # messages, or a fifth of the quota
_COUNT_HOLDS_FOR = 300  # seconds; other hosts behind this address spend the same quota
_REFUSALS = {
    401: "name a variable with a valid token in `notify.ntfy.token_env`",
    403: "give its user access to the topic and to its reply topic",
}
_PROSE = ("closing", "plan", "stopped")  # the kinds of question that hold an agent's reply or a task
_WITHOUT_WORDS = {
    "turn": "Its turn has ended.",
    "death": "An agent has gone; `herd-hooks tail` says how.",
    "dropped": "A task was given back, and its agent may have begun it; `herd-hooks queue --dropped` says more.",
    "stop": "Its work is held up; `herd-hooks tail` says why.",
}


class Ntfy(QuestionChannel):
    answerer = "ntfy"

    def __init__(self, settings: NtfySettings) -> None:
        self._settings, self._server = settings, settings.server.rstrip("/")
        self.topic_url = f"{self._server}/{settings.topic}"
        self._reply_url = f"{self.topic_url}-re"
        super().__init__(self.topic_url)
        self.takes_answers = settings.answers
        self._spare, self._counted_at = math.inf, -math.inf  # messages beyond those that are kept for questions

    def text_of(self, notice: Notice) -> str:
        """The public server passes each message on to Google, so it gets nothing that a pane has printed."""
        if not (self._settings.is_public and notice.quotes_pane):
            return notice.text
        about = f"The rule {notice.rule} has a notification" if notice.rule else "It needs you"
        return _WITHOUT_WORDS.get(notice.about or "", f"{about}; `herd-hooks tail` has the words.")

    def may_show(self, question: Mapping[str, Any]) -> bool:
        """On the public server, a dialog is shown only where it can be answered, and an agent's reply never."""
        return not self._settings.is_public or (self.takes_answers and question["kind"] not in _PROSE)

    def fits(self, message: Message) -> bool:
        return _firebase_size(self._published(message)) <= _FIREBASE_LIMIT

    async def post(self, message: Message) -> str | None:
        await self._call("POST", f"{self._server}/", orjson.dumps(self._published(message)))
        self._spare -= 1
        return message.question

    async def withdraw(self, reference: str, message: Message) -> None:
        """A server older than 2.16 has no such request, and there the push stays."""
        await self._call("DELETE", f"{self.topic_url}/{reference}", b"", tolerated=(400, 404, 405))
        self._spare -= 1

    async def replies(self, cursor: str, *, once: bool = False) -> AsyncGenerator[Replies, None]:
        """For a cursor that it has forgotten, the server sends its whole cache. With `once`, it then ends."""
        url = f"{self._reply_url}/json?since={cursor or 'all'}{'&poll=1' if once else ''}"
        async with _failing_clearly(), open_reply("GET", url, b"", self._headers(), silence=_SILENCE) as response:
            if response.status_code != 200:
                raise _error(response.status_code, await _body(response))
            rest = b""
            async for chunk in response.aiter_raw():
                *lines, rest = (rest + chunk).split(b"\n")
                if len(rest) > _LONGEST_REPLY:
                    raise ChannelError("the ntfy server sent an endless line; check `notify.ntfy.server`")
                for event in map(orjson.loads, filter(None, lines)):
                    if isinstance(event, dict) and event.get("event") == "message" and str(event.get("id")).isalnum():
                        cursor = str(event["id"])
                        yield Replies(cursor, (Press(cursor, str(event.get("message"))),))
                    else:
                        yield Replies(cursor)

    async def shortage(self) -> str | None:
        """Pushes, withdrawals and presses all count against a daily quota, which the server reports."""
        if clock.steady() > self._counted_at + _COUNT_HOLDS_FOR:
            self._spare, self._counted_at = math.inf, clock.steady()
            with contextlib.suppress(ChannelError, KeyError, TypeError):  # a proxy may not pass this request on
                account = await self._call("GET", f"{self._server}/v1/account", b"")
                kept = min(_MOST_KEPT_FOR_QUESTIONS, account["limits"]["messages"] // 5)
                self._spare = account["stats"]["messages_remaining"] - kept if kept else math.inf
        if self._spare > 0:
            return None
        return "the ntfy server's daily quota is nearly spent, so the phone gets only questions until midnight UTC"

    async def press(self, token: str) -> None:
        """Do what a button does, which is without the person's access token."""
        status, said = await self._request("POST", self._reply_url, token.encode(), {})
        if status in _REFUSALS:
            fix = "on the server, run `ntfy access everyone 'herd-*-re' write-only`"
            raise RefusedError(f"a button cannot post to the reply topic, since it carries no account; {fix}")
        if status != 200:
            raise _error(status, said)

    def _published(self, message: Message) -> dict[str, Any]:
        published: dict[str, Any] = {"topic": self._settings.topic, "title": message.title, "message": message.text}
        if message.question:
            actions = [
                {"action": "http", "label": label, "url": self._reply_url, "body": token}
                for token, label in message.buttons.items()
            ]
            published |= {"priority": 4, "sequence_id": message.question, "actions": actions}
            if self._settings.page:
                published["click"] = f"{self._settings.page}#question={message.question}"
        return published

    async def _call(self, method: str, url: str, body: bytes, *, tolerated: tuple[int, ...] = ()) -> dict[str, Any]:
        status, said = await self._request(method, url, body, self._headers())
        if status not in (200, *tolerated):
            raise _error(status, said)
        return said

    async def _request(self, method: str, url: str, body: bytes, headers: dict[str, str]) -> tuple[int, dict[str, Any]]:
        async with _failing_clearly(), asyncio.timeout(_TIME_LIMIT), open_reply(method, url, body, headers) as response:
            return response.status_code, await _body(response)

    def _headers(self) -> dict[str, str]:
        if self._settings.token_env is None:
            return {}
        token = os.environ.get(self._settings.token_env, "").strip()
        if not (token and token.isascii() and token.isprintable()):
            fix = "export it where tmux starts, then run `herd-hooks stop` and `herd-hooks start`"
            raise RefusedError(f"the variable that `notify.ntfy.token_env` names holds no token; {fix}")
        return {"authorization": f"Bearer {token}"}


async def _body(response: "httpx.Response") -> dict[str, Any]:
    """The JSON object in a reply, or an empty one."""
    body = b""
    async for chunk in response.aiter_raw():
        if len(body := body + chunk) > _LONGEST_REPLY:
            break
    try:
        said = orjson.loads(body)
    except orjson.JSONDecodeError:
        return {}
    return said if isinstance(said, dict) else {}


def _error(status: int, said: Mapping[str, Any]) -> ChannelError:
    """The public server bans an address that goes on after a refusal, and its 429 comes without Retry-After."""
    answered = f"the ntfy server answered HTTP {status}"
    if said.get("code") == _QUOTA_SPENT:
        fix = "it is tried again each hour, and the quota starts anew at midnight UTC"
        return LimitError(f"the ntfy server's daily quota is spent, so the phone gets nothing; {fix}", 3600)
    if status == 429:
        return LimitError(f"{answered}, as requests come too fast; it is tried again each minute", 60)
    if status in (400, 413):
        return ChannelError(f"{answered}, so a push was dropped; check the server's limits")
    if status >= 500:
        return OutageError(f"{answered}; check that it is up")
    fix = _REFUSALS.get(status, "check `notify.ntfy.server`")
    return RefusedError(f"{answered}; {fix}")


@contextlib.asynccontextmanager
async def _failing_clearly() -> AsyncIterator[None]:
    try:
        yield
    except (WebError, TimeoutError, orjson.JSONDecodeError) as error:
        problem = error if isinstance(error, WebError) else "gave no proper answer"
        raise OutageError(f"the ntfy server {problem}; check `notify.ntfy.server` and the network") from None


def _firebase_size(published: Mapping[str, Any]) -> int:
    """The bytes of what the server hands to Google's push service, where it cuts the text beyond 4,000.

    That holds each field twice, for Android and for iOS, and the buttons as JSON within JSON.
    """
    added = {"id": "x" * 12, "time": "x" * 10, "event": "message", "priority": "4", "poll_id": "x" * 12}
    empty = dict.fromkeys(("tags", "click", "icon", "content_type", "encoding", "sequence_id"), "")
    fields = {**empty, **published, **added}
    fields["actions"] = _go_json([each | {"id": "x" * 10, "clear": False} for each in published.get("actions", ())])
    aps = {"alert": {"title": published["title"], "body": published["message"][:100]}, "mutable-content": 1}
    whole = {"topic": published["topic"], "android": {"priority": "high"}, "data": fields}
    return len(_go_json(whole | {"apns": {"payload": fields | {"aps": aps}}}).encode())


def _go_json(value: object) -> str:
    """JSON as Go writes it, which escapes HTML's characters."""
    return re.sub("[<>&]", lambda found: f"\\u{ord(found[0]):04x}", orjson.dumps(value).decode())


CHANNEL = Ntfy

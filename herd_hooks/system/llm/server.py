"""A model behind an HTTP API: its address and key, retries, and what its errors mean."""

import asyncio
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import orjson

from herd_hooks.rules.settings import LlmSettings
from herd_hooks.rules.values import format_duration
from herd_hooks.system.http_client import Reply, WebError, post_json
from herd_hooks.system.llm.apis import APIS
from herd_hooks.system.llm.context import SMALL_PROMPT, SMALLEST_PROMPT, may_have_been_cut, says_too_long
from herd_hooks.system.llm.errors import LlmError, quote
from herd_hooks.system.llm.prompt import Prompt

MAX_REPLY_BYTES = 256_000
RETRY_DELAYS = (0.5, 1.0)
LONGEST_HOLD = 3_600
_TOO_LONG = "the prompt does not fit the model's context; shorten the rule's question, or give the model a larger one"


def endpoint_url(settings: LlmSettings) -> str:
    api = APIS[settings.provider]
    try:
        base = urlsplit(settings.base_url or api.default_url)
    except ValueError:
        raise LlmError("llm.base_url is not a valid URL; write one such as http://127.0.0.1:8080/v1") from None
    return base._replace(path=api.path(base.path.rstrip("/").removesuffix(api.endpoint)) + api.endpoint).geturl()


def key_variable(settings: LlmSettings) -> str | None:
    """The vendor's usual variable counts only for the vendor's own URL."""
    at_vendor = endpoint_url(settings) == endpoint_url(settings.model_copy(update={"base_url": None}))
    return settings.api_key_env or (APIS[settings.provider].key_variable if at_vendor else None)


def retry_after(headers: Mapping[str, str], now: float) -> float | None:
    """Seconds, from OpenAI's header in milliseconds or either form of the standard one."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) * unit) >= 0:
                return min(seconds, LONGEST_HOLD)
    with suppress(KeyError, ValueError, OverflowError):
        date = parsedate_to_datetime(headers["retry-after"])
        return min(max(0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now), LONGEST_HOLD)
    return None


class Server:
    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._api = APIS[settings.provider]
        self._features = set(self._api.optional)
        self._room: int | None = None  # in tokens, once a prompt has been too long
        # On the loop's clock. A Retry-After holds back the calls for every pane.
        self._held_until = 0.0

    def read_key(self) -> str:
        if (variable := key_variable(self._settings)) is None:
            return ""
        # A name of the user's is not quoted: it may be a key, pasted into the wrong setting.
        name = "the variable that llm.api_key_env names" if self._settings.api_key_env else variable
        key = os.environ.get(variable, "").strip()
        if not key:
            raise LlmError(f"{name} is not set; export it, then run `herd-hooks stop` and `herd-hooks start`")
        if not (key.isascii() and key.isprintable()):
            raise LlmError(f"{name} holds characters that no key has; set it to the key alone")
        return key

    async def complete(self, prompt: Prompt, key: str, deadline: float) -> str:
        loop = asyncio.get_running_loop()
        delays = list(RETRY_DELAYS)
        while True:
            await self._wait_out_hold(deadline)
            features = frozenset(self._features)
            sent = prompt.within(self._room) if self._room else prompt
            reply = _with_true_status(await self._post(self._api.request(self._settings.model, sent, features), key))
            if room := _room_for_next_try(sent, reply):
                if room < SMALLEST_PROMPT or not prompt.within(room).text:
                    raise LlmError(_TOO_LONG)
                self._room = room
                continue
            if 200 <= reply.status < 300:
                return self._read_text(reply, key)
            if lacking := self._lacking(reply, features):
                self._features -= lacking
                continue
            if not _is_passing(reply):
                raise self._failure(reply, key)
            delay = retry_after(reply.headers, time.time())
            if delay is not None:
                self._held_until = max(self._held_until, loop.time() + delay)
            if not delays or loop.time() + (delays[0] if delay is None else delay) >= deadline:
                raise self._failure(reply, key)
            backoff = delays.pop(0)
            if delay is None:
                await asyncio.sleep(backoff)

    async def _wait_out_hold(self, deadline: float) -> None:
        while (left := self._held_until - asyncio.get_running_loop().time()) > 0:
            if self._held_until >= deadline:
                raise LlmError(f"the LLM server asked for no calls for another {format_duration(left)}; wait for it")
            await asyncio.sleep(left)

    async def _post(self, request: object, key: str) -> Reply:
        url = endpoint_url(self._settings)
        try:
            return await post_json(url, request, headers=self._api.headers(key), max_bytes=MAX_REPLY_BYTES)
        except WebError as error:
            raise LlmError(f"the LLM server {error}; check llm.base_url, and that the server is up") from None

    def _lacking(self, reply: Reply, features: frozenset[str]) -> set[str]:
        """No list of models stays true, so the server's own complaint says what to leave out from now on."""
        if reply.status not in (400, 422):
            return set()
        complaint = _complaint(reply).lower()
        return {name for name in features if any(word in complaint for word in self._api.optional[name])}

    def _read_text(self, reply: Reply, key: str) -> str:
        body = _decode(reply)
        if _error_in(body):
            raise self._failure(reply, key)
        if (text := self._api.text(body)) is not None:
            return text
        raise LlmError(
            f"the LLM server's reply does not follow the {self._settings.provider} API; "
            "check llm.provider and llm.base_url"
        )

    def _failure(self, reply: Reply, key: str) -> LlmError:
        problem = f"the LLM server answered HTTP {reply.status}"
        if 300 <= reply.status < 400:
            return LlmError(f"{problem}, a redirect, which is not followed; set llm.base_url to the final URL")
        if reply.status in (401, 403):
            # Its message is left out: some quote part of the key.
            fix = "check the key and its access to llm.model" if key else "name the key's variable in llm.api_key_env"
            return LlmError(f"{problem}; {fix}")
        if _is_out_of_credit(reply):
            fix = "check the account's billing"
        elif reply.status == 429:
            fix = "lower llm.max_calls_per_hour if this goes on"
        elif _is_passing(reply):
            fix = "check the server's status if this goes on"
        else:
            fix = "check llm.model and llm.base_url"
        said = quote(_complaint(reply), key)
        return LlmError(f"{problem} ({said}); {fix}" if said else f"{problem}; {fix}")


def _decode(reply: Reply) -> object:
    try:
        return orjson.loads(reply.body)
    except orjson.JSONDecodeError:
        return None


def _error_in(body: object) -> object:
    match body:
        case {"error": error} if error:
            return error
        case {"choices": [{"error": error}, *_]} if error:
            return error
        case {"choices": [{"finish_reason": "error"}, *_]}:
            return "the model failed in the middle of its reply"
    return None


def _with_true_status(reply: Reply) -> Reply:
    """OpenRouter has sent its 200 before the model can fail, so it gives the status in the body."""
    match _error_in(_decode(reply)):
        case {"code": code} if 200 <= reply.status < 300 and re.fullmatch(r"[45]\d\d", str(code)):
            return replace(reply, status=int(code))
    return reply


def _room_for_next_try(sent: Prompt, reply: Reply) -> int | None:
    """In tokens, if the prompt was too long for the server."""
    if reply.status in (400, 413, 422) and says_too_long(_complaint(reply)):
        return SMALL_PROMPT if sent.tokens > SMALL_PROMPT else sent.tokens // 2
    match _decode(reply):
        case {"usage": {"prompt_tokens": int(counted)}} if may_have_been_cut(sent.tokens, counted):
            return SMALL_PROMPT
    return None


def _complaint(reply: Reply) -> str:
    body = _decode(reply)
    match _error_in(body), body:
        case ({"message": str(message)}, _) | (str(message), _) | (_, {"message": str(message)}):
            return message
    return reply.body.decode(errors="replace")


def _is_out_of_credit(reply: Reply) -> bool:
    """Both vendors can report it as a 429, but waiting does not help."""
    return reply.status == 402 or b"insufficient_quota" in reply.body or b"enforced_spend_limit_reached" in reply.body


def _is_passing(reply: Reply) -> bool:
    if reply.headers.get("x-should-retry") == "false" or _is_out_of_credit(reply):
        return False
    return reply.status in (408, 409, 429) or reply.status >= 500

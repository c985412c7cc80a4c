"""A private chat with a Telegram bot, which is read by long polling.

The bot's token is part of each URL, so no error here quotes one.
"""

import asyncio
import contextlib
import fcntl
import os
import re
import time
from collections.abc import AsyncGenerator
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from herd_hooks.notify.channel import (
    ChannelError,
    LimitError,
    Message,
    OutageError,
    Press,
    QuestionChannel,
    RefusedError,
    Replies,
    Words,
)
from herd_hooks.rules.settings import TelegramSettings
from herd_hooks.system.http_client import WebError, post_json
from herd_hooks.system.machine import clock
from herd_hooks.system.machine.files import make_private
from herd_hooks.system.machine.places import config_dir, state_root

TOKEN_SHAPE = re.compile(r"[0-9]{1,20}:[\w-]{1,200}", re.ASCII)
SPACING = 1.0  # seconds between two messages to one chat

_TIME_LIMIT = 12
_POLLS_FOR = 50
_MOST_UPDATES = 100
_LONGEST_TEXT = 4_096
_LONGEST_REPLY = 8_000_000
_OFFSET_HOLDS_FOR = 2 * 86_400  # updates are kept for a day, and after a quiet week their ids start anew at random
_AFTER_A_CONFLICT = 120
_NOT_OWN_WORDS = {"forward_origin", "forward_date", "via_bot"}
_PAIR_AGAIN = "run `herd-hooks phone --telegram`"


def token_path() -> Path:
    return config_dir() / "telegram-token"


def read_token(variable: str | None) -> str:
    """The bot's token from that variable, or else from its private file. Empty if there is none."""
    if variable:
        return os.environ.get(variable, "").strip()
    with contextlib.suppress(OSError):
        make_private(token_path())
    try:
        return token_path().read_text(encoding="utf-8-sig").strip()
    except (OSError, ValueError):
        return ""


class Telegram(QuestionChannel):
    answerer, takes_words, serves_linked_hosts = "telegram", True, True
    most_buttons, stale_after = 6, 600

    def __init__(self, settings: TelegramSettings, token: str | None = None) -> None:
        self._settings, self._server = settings, settings.server.rstrip("/")
        self._token = read_token(settings.token_env) if token is None else token
        self._bot = self._token.partition(":")[0][:20]
        super().__init__(f"{self._server} {self._bot} {settings.chat}")
        self._next_message_at = self._limit_ends = 0.0
        self._lock: BinaryIO | None = None

    def fits(self, message: Message) -> bool:
        return len(_text(message).encode("utf-16-le")) // 2 <= _LONGEST_TEXT

    async def post(self, message: Message) -> str:
        keys = [{"text": label, "callback_data": token} for token, label in message.buttons.items()]
        keyboard = {"reply_markup": {"inline_keyboard": [keys] if len(keys) <= 2 else [[key] for key in keys]}}
        sent = await self._to_chat("sendMessage", **_content(message), **(keyboard if keys else {}))
        return str(sent["message_id"])

    async def update(self, reference: str, message: Message) -> str:
        """An edit makes no sound, so the old message loses its buttons and a new one follows."""
        await self._edit("editMessageReplyMarkup", reference, reply_markup={"inline_keyboard": []})
        return await self.post(message)

    async def withdraw(self, reference: str, message: Message) -> None:
        await self._edit("editMessageText", reference, **_content(message), reply_markup={"inline_keyboard": []})

    async def replies(self, cursor: str) -> AsyncGenerator[Replies, None]:
        """The cursor holds the offset, which confirms the updates before it, and when that was set."""
        while not self.is_listening():
            await asyncio.sleep(5)
        waits_for = 0  # what has piled up comes first, so that it is told from what is new
        while True:
            offset, _, set_at = cursor.partition(" ")
            is_current = offset and time.time() < float(set_at) + _OFFSET_HOLDS_FOR
            updates = await self.updates(int(offset) if is_current else None, waits_for)
            if updates:
                cursor = f"{updates[-1]['update_id'] + 1} {time.time():.0f}"
            items = tuple(filter(None, map(self._from_the_person, updates)))
            yield Replies(cursor, items, has_more := len(updates) >= _MOST_UPDATES)
            for press in (item for item in items if isinstance(item, Press)):
                with contextlib.suppress(ChannelError):  # this only ends the app's spinner
                    await self.call("answerCallbackQuery", callback_query_id=press.id)
            waits_for = 0 if has_more else _POLLS_FOR

    def is_listening(self) -> bool:
        """A bot has one reader, and all tmux servers of a user share the settings: the first daemon takes it."""
        if self._lock is None:
            try:
                with contextlib.ExitStack() as on_failure:
                    lock = on_failure.enter_context((state_root() / f"telegram-{self.digest}.lock").open("ab"))
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    on_failure.pop_all()
                self._lock = lock
            except OSError as error:  # without a lock file, Telegram's own refusal of a second reader is left
                return not isinstance(error, BlockingIOError)
        return True

    def close(self) -> None:
        if self._lock:
            self._lock.close()

    async def updates(self, offset: int | None, waits_for: int) -> list[dict[str, Any]]:
        """Wait up to that many seconds for updates."""
        began, given = clock.steady(), {} if offset is None else {"offset": offset}
        kinds = ["message", "callback_query"]
        found = await self.call("getUpdates", **given, timeout=waits_for, limit=_MOST_UPDATES, allowed_updates=kinds)
        if not isinstance(found, list) or not all(isinstance(_at(each, "update_id"), int) for each in found):
            raise OutageError("the server sent no list of updates; check `notify.telegram.server`")
        if waits_for and not found:  # a server that does not wait is not asked in a tight loop
            await asyncio.sleep(began + SPACING - clock.steady())
        return found

    async def call(self, method: str, **given: Any) -> Any:
        """Call a method of the Bot API, and return its result. Raises ChannelError."""
        if not TOKEN_SHAPE.fullmatch(self._token):
            if self._settings.token_env:
                fix = "export it where tmux starts, then run `herd-hooks stop` and `herd-hooks start`"
                raise RefusedError(f"the variable that `notify.telegram.token_env` names holds no bot token; {fix}")
            raise RefusedError(f"{token_path()} holds no bot token; {_PAIR_AGAIN}")
        if method != "getUpdates" and (left := self._limit_ends - clock.steady()) > 0:
            raise _error(429, {"parameters": {"retry_after": left}})
        try:
            async with asyncio.timeout(_TIME_LIMIT + given.get("timeout", 0)):
                url = f"{self._server}/bot{self._token}/{method}"
                reply = await post_json(url, given, headers={}, max_bytes=_LONGEST_REPLY)
        except (WebError, TimeoutError) as error:
            problem = error if isinstance(error, WebError) else "does not answer"
            raise OutageError(f"Telegram's server {problem}; check the network") from None
        said = None
        with contextlib.suppress(orjson.JSONDecodeError):
            said = orjson.loads(reply.body)
        if _at(said, "ok") is True:
            return _at(said, "result")
        if isinstance(failure := _error(reply.status, said), LimitError) and method != "getUpdates":
            self._limit_ends = clock.steady() + failure.seconds
        raise failure

    async def _to_chat(self, method: str, **given: Any) -> Any:
        await asyncio.sleep(self._next_message_at - clock.steady())
        try:
            return await self.call(method, chat_id=self._settings.chat, **given)
        finally:
            self._next_message_at = clock.steady() + SPACING

    async def _edit(self, method: str, reference: str, **given: Any) -> None:
        """Edit a message, unless the person has deleted it or it is as wanted already."""
        try:
            await self._to_chat(method, message_id=int(reference), **given)
        except ChannelError as error:
            if type(error) is not ChannelError:
                raise

    def _from_the_person(self, update: dict[str, Any]) -> Press | Words | None:
        """What an update holds, if the paired person sent it in their private chat, whose id is their own."""
        person, query, message = self._settings.chat, update.get("callback_query"), update.get("message")
        if _at(query, "from", "id") == person and _at(query, "message", "chat", "id") == person:
            return Press(str(_at(query, "id")), str(_at(query, "data")))
        if not isinstance(message, dict) or not _at(message, "from", "id") == _at(message, "chat", "id") == person:
            return None
        text = "" if _NOT_OWN_WORDS & message.keys() else str(message.get("text") or "")
        date, reply_to = message.get("date"), _at(message, "reply_to_message", "message_id")
        return Words(text, date if isinstance(date, int | float) else 0, None if reply_to is None else str(reply_to))


def _text(message: Message) -> str:
    return f"{message.title}\n\n{message.text}"


def _content(message: Message) -> dict[str, Any]:
    """Plain text. With a preview, Telegram would fetch a URL that an agent's command names."""
    return {"text": _text(message), "link_preview_options": {"is_disabled": True}}


def _at(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _error(status: int, said: object) -> ChannelError:
    description = str(_at(said, "description")).lower()
    if status == 429:
        seconds = _at(said, "parameters", "retry_after")
        text = "Telegram takes no more messages for now (HTTP 429); they follow when it allows"
        return LimitError(text, seconds if isinstance(seconds, int | float) and seconds > 0 else 60)
    if status == 409 and "webhook" in description:
        return RefusedError("the bot has a webhook, so its answers go elsewhere; give herd-hooks a bot of its own")
    if status == 409:
        fix = "set Telegram up on one host and link the others to it, or give each a bot of its own"
        return LimitError(f"another program reads this bot, and gets some of your answers; {fix}", _AFTER_A_CONFLICT)
    if status in (401, 404):
        return RefusedError(f"Telegram does not know the bot's token; get it from @BotFather, and {_PAIR_AGAIN}")
    if status == 403:
        return RefusedError("you have blocked the bot, or never started it; open its chat, and send /start")
    if status == 400 and "chat not found" in description:
        return RefusedError(f"the bot does not know this chat; {_PAIR_AGAIN}")
    if status == 400:
        return ChannelError("Telegram answered HTTP 400, so a message was dropped; `herd-hooks tail` has it")
    return OutageError(f"Telegram's server answered HTTP {status} without a result; check `notify.telegram.server`")


CHANNEL = Telegram

"""Pair a Telegram chat: whoever sends the bot a one-time code, in a private chat, is the person."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Any

from herd_hooks.errors import HerdError
from herd_hooks.notify.channel import Message
from herd_hooks.notify.channels.telegram import Telegram
from herd_hooks.rules.settings import TelegramSettings

PAIRS_WITHIN = 600
_POLLS_FOR = 30


async def pair(settings: TelegramSettings, token: str, show: Callable[[str, str], None]) -> TelegramSettings:
    """Return the settings with the person's chat. `show` gets the bot's name and the code, once the token works."""
    bot, code = Telegram(settings, token), secrets.token_hex(6)
    show(str((await bot.call("getMe"))["username"]), code)
    try:
        async with asyncio.timeout(PAIRS_WITHIN):
            chat = await _chat_that_sends(bot, code)
    except TimeoutError:
        raise HerdError(f"the code did not arrive within {PAIRS_WITHIN // 60} minutes; run this again") from None
    paired = settings.model_copy(update={"chat": chat})
    greeting = "This chat now gets your agents' questions. Send /help for the commands."
    await Telegram(paired, token).post(Message("herd-hooks", greeting))
    return paired


async def _chat_that_sends(bot: Telegram, code: str) -> int:
    offset = None
    while True:
        for update in await bot.updates(offset, _POLLS_FOR):
            offset = update["update_id"] + 1
            if chat := _sender_of(code, update.get("message") or {}):
                await bot.updates(offset, 0)  # which confirms it, so that the daemon does not read the code
                return chat


def _sender_of(code: str, message: dict[str, Any]) -> int | None:
    """A link sends `/start CODE`, and a person may type the code alone."""
    chat = message.get("chat") or {}
    is_code = str(message.get("text")).lower().split() in ([code], ["/start", code])
    return chat.get("id") if is_code and chat.get("type") == "private" else None

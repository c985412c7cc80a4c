"""Try a set-up of ntfy from end to end, before it is saved."""

import secrets
from contextlib import aclosing

from herd_hooks.errors import HerdError
from herd_hooks.notify.channel import Message, Press
from herd_hooks.notify.channels.ntfy import Ntfy
from herd_hooks.rules.settings import NtfySettings


def new_topic() -> str:
    """Whoever knows it can read it, so it is as long as a key."""
    return f"herd-{secrets.token_hex(16)}"


async def try_out(settings: NtfySettings) -> None:
    ntfy = Ntfy(settings)
    if settings.answers:
        await _try_buttons(ntfy)
    await ntfy.post(Message("herd-hooks", "This phone now gets your agents' questions."))


async def _try_buttons(ntfy: Ntfy) -> None:
    word = f"test-{secrets.token_hex(8)}"
    await ntfy.press(word)
    async with aclosing(ntfy.replies("", once=True)) as replies:
        presses = [item async for each in replies for item in each.items]
    if not any(isinstance(press, Press) and press.token == word for press in presses):
        raise HerdError("the server keeps no messages, so a press could be lost; turn its cache on")

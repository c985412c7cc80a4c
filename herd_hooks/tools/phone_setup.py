"""Try a set-up of ntfy from end to end, before it is saved."""

import secrets
from contextlib import aclosing

from herd_hooks.errors import HerdError
from herd_hooks.notify.ntfy import Ntfy, NtfyError
from herd_hooks.rules.settings import NtfySettings


def new_topic() -> str:
    """Whoever knows it can read it, so it is as long as a key."""
    return f"herd-{secrets.token_hex(16)}"


async def try_out(settings: NtfySettings) -> None:
    ntfy = Ntfy(settings)
    if settings.answers:
        await _try_buttons(ntfy)
    await ntfy.publish({"title": "herd-hooks", "message": "This phone now gets your agents' questions."})


async def _try_buttons(ntfy: Ntfy) -> None:
    word = f"test-{secrets.token_hex(8)}"
    try:
        await ntfy.press(word)
    except NtfyError as error:
        if error.status not in (401, 403):
            raise
        fix = "on the server, run `ntfy access everyone 'herd-*-re' write-only`"
        raise HerdError(f"a button cannot post to the reply topic, since it carries no account; {fix}") from None
    async with aclosing(ntfy.replies("", poll=True)) as events:
        if word not in [event.get("message") async for event in events]:
            raise HerdError("the server keeps no messages, so a press could be lost; turn its cache on")

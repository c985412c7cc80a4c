"""A desktop notification, through `notify-send` or `osascript`."""

import html
import sys

from herd_hooks.notify.channel import Channel, ChannelError, Message
from herd_hooks.notify.wording import clean
from herd_hooks.system.machine.child import run_child

ON_MACOS = sys.platform == "darwin"

_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


class Desktop(Channel):
    keeps_for = 600

    def __init__(self, _is_on: bool) -> None:
        super().__init__()

    async def post(self, message: Message) -> None:
        if ON_MACOS:
            # The title comes first and never starts with a dash, so it ends the options.
            argv = ["osascript", "-e", _APPLESCRIPT, message.title, message.text]
        else:
            # The body, unlike the title, is markup, and notify-send expands backslash escapes in it.
            body = html.escape(message.text, quote=False).replace("\\", "\\\\")
            argv = ["notify-send", "--app-name=herd-hooks", "--", message.title, body]
        try:
            finished = await run_child(argv)
        except OSError as error:
            raise ChannelError(
                f"cannot run {argv[0]}: {error.strerror}; install it, or turn this setting off"
            ) from None
        if finished.status:
            said = clean(" ".join(finished.stderr.decode(errors="replace").split()), 200) or f"exit {finished.status}"
            raise ChannelError(
                f"{argv[0]} failed ({said}); start tmux from a desktop session, or turn this setting off"
            )


CHANNEL = Desktop

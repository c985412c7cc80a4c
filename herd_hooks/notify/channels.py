"""Deliver a notice to the desktop, a webhook and Apprise's services. Their URLs are secrets: no error quotes one."""

import asyncio
import html
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import partial

from herd_hooks.engine.notice import Notice
from herd_hooks.errors import HerdError
from herd_hooks.guard.secrets import redact
from herd_hooks.notify.queues import Queues
from herd_hooks.notify.webhook import post_to_webhook
from herd_hooks.rules.settings import NotifySettings
from herd_hooks.system.machine.child import run_child
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.text.printable import printable, shorten, without_surrogates

ON_MACOS = sys.platform == "darwin"
TIME_LIMIT = 10.0
MAX_TEXT_LENGTH = 1_000

_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


async def deliver(
    settings: NotifySettings, notice: Notice, *, queues: Queues | None = None, time_limit: float = TIME_LIMIT
) -> list[str]:
    """One line, with the fix, for each channel that failed."""
    notice, queues = _redacted(notice), queues or Queues()
    channels: dict[str, Callable[[], Awaitable[None]]] = {}
    if settings.desktop:
        channels["notify.desktop"] = partial(_show_on_desktop, notice)
    if settings.webhook:
        channels["notify.webhook"] = partial(post_to_webhook, settings.webhook, notice)
    for index, url in enumerate(settings.apprise):
        channels[f"notify.apprise[{index}]"] = partial(in_own_thread, partial(_push, url, notice))
    attempts = (_attempt(name, send, queues.turn(name, notice.pane), time_limit) for name, send in channels.items())
    return [failure for failure in await asyncio.gather(*attempts) if failure]


async def _attempt(
    name: str, send: Callable[[], Awaitable[None]], turn: AbstractAsyncContextManager[None], time_limit: float
) -> str | None:
    try:
        async with turn, asyncio.timeout(time_limit):
            await send()
    except HerdError as error:
        return f"{name}: {error}"
    except TimeoutError:
        return f"{name}: no answer within {time_limit:g} s; check that the service is up"
    except Exception as error:
        # Apprise's plugins can raise anything, and the message may hold the URL.
        return f"{name}: failed with {type(error).__name__}; check this setting"
    return None


def _redacted(notice: Notice) -> Notice:
    names = ("session", "window", "rule", "agent", "folder", "branch", "text")
    return replace(notice, **{name: _clean(text) for name in names if (text := getattr(notice, name))})


def _clean(text: str) -> str:
    lines = shorten(redact(without_surrogates(text)), MAX_TEXT_LENGTH).split("\n")
    return "\n".join(map(printable, lines))


async def _show_on_desktop(notice: Notice) -> None:
    if ON_MACOS:
        # The title comes first and never starts with a dash, so it ends the options.
        argv = ["osascript", "-e", _APPLESCRIPT, notice.title, notice.text]
    else:
        # The body, unlike the title, is markup, and notify-send expands backslash escapes in it.
        body = html.escape(notice.text, quote=False).replace("\\", "\\\\")
        argv = ["notify-send", "--app-name=herd-hooks", "--", notice.title, body]
    try:
        finished = await run_child(argv)
    except OSError as error:
        raise HerdError(f"cannot run {argv[0]}: {error.strerror}; install it, or turn this setting off") from None
    if finished.status:
        said = _clean(shorten(" ".join(finished.stderr.decode(errors="replace").split()), 200))
        raise HerdError(
            f"{argv[0]} failed ({said or f'exit {finished.status}'}); "
            "start tmux from a desktop session, or turn this setting off"
        )


def _push(url: str, notice: Notice) -> None:
    try:
        import apprise
    except ImportError:
        raise HerdError("Apprise is not installed; install herd-hooks with its extra, `herd-hooks[apprise]`") from None
    services = apprise.Apprise()
    if not services.add(url):
        raise HerdError("Apprise does not understand this URL; compare it with the service's page in Apprise's manual")
    # Declared as text, it is escaped for the services that take HTML.
    if not services.notify(title=notice.title, body=notice.text or notice.title, body_format=apprise.NotifyFormat.TEXT):
        raise HerdError("the service did not take the message; try the URL with `apprise -vv -b test URL`")

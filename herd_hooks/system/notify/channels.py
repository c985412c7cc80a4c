"""Deliver a notice to the desktop, a webhook and Apprise's services. Their URLs are secrets: no error quotes one."""

import asyncio
import html
import sys
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from dataclasses import replace

from herd_hooks.engine.notice import Notice
from herd_hooks.errors import HerdError
from herd_hooks.guard.secrets import redact
from herd_hooks.rules.settings import NotifySettings
from herd_hooks.system.host.child import run_child
from herd_hooks.system.http_client import WebError, post_json
from herd_hooks.system.printable import printable, shorten, without_surrogates

ON_MACOS = sys.platform == "darwin"
TIME_LIMIT = 10.0
MAX_TEXT_LENGTH = 1_000

_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


async def deliver(settings: NotifySettings, notice: Notice, *, time_limit: float = TIME_LIMIT) -> list[str]:
    """One line, with the fix, for each channel that failed."""
    if not (settings.desktop or settings.webhook or settings.apprise):
        return []
    notice = await asyncio.to_thread(_redacted, notice)
    channels: dict[str, Awaitable[None]] = {}
    if settings.desktop:
        channels["notify.desktop"] = _show_on_desktop(notice)
    if settings.webhook:
        channels["notify.webhook"] = _post_to_webhook(settings.webhook, notice)
    for index, url in enumerate(settings.apprise):
        channels[f"notify.apprise[{index}]"] = _push_in_thread(url, notice)
    failures = await asyncio.gather(*(_attempt(name, sending, time_limit) for name, sending in channels.items()))
    return [failure for failure in failures if failure]


async def _attempt(name: str, sending: Awaitable[None], time_limit: float) -> str | None:
    try:
        async with asyncio.timeout(time_limit):
            await sending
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


async def _post_to_webhook(url: str, notice: Notice) -> None:
    payload = {
        "version": 1,
        "title": notice.title,
        "text": notice.text,
        "pane": notice.pane,
        "session": notice.session,
        "window": notice.window,
        "rule": notice.rule,
        "index": notice.index,
        "agent": notice.agent,
        "folder": notice.folder,
        "branch": notice.branch,
    }
    try:
        reply = await post_json(url, payload, headers={}, max_bytes=None)
    except WebError as error:
        raise HerdError(f"the server {error}; check the URL and the network") from None
    if 300 <= reply.status < 400:
        raise HerdError(f"the server redirects (HTTP {reply.status}), which is not followed; give the final URL")
    if reply.status >= 400:
        raise HerdError(f"the server answered HTTP {reply.status}; check the URL, and that it takes a JSON POST")


async def _push_in_thread(url: str, notice: Notice) -> None:
    outcome: Future[None] = Future()
    outcome.set_running_or_notify_cancel()

    def push() -> None:
        try:
            _push(url, notice)
        except Exception as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    # Not the loop's pool: a service that hangs would use up its threads, and delay the daemon's exit.
    threading.Thread(target=push, name="apprise", daemon=True).start()
    await asyncio.wrap_future(outcome)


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

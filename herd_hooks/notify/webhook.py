"""Post a notice to a webhook, in the form that its service shows."""

import html
import re
from urllib.parse import parse_qs, urlsplit

from herd_hooks.engine.notice import Notice
from herd_hooks.errors import HerdError
from herd_hooks.system.http_client import WebError, post_json
from herd_hooks.text.printable import shorten

_DISCORD = re.compile(r"/api(?:/v\d+)?/webhooks/\d+/[^/]+/?")
_SLACK = re.compile(r"/services/T\w+/B\w+/[^/]+/?")
_DISCORD_LENGTH = 2_000
_DISCORD_NO_PREVIEWS = 4
_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]]|^[-#]", re.MULTILINE)
# ntfy can run under any name, so no URL tells of it. These make it show two of the keys, and mean nothing to others.
_NTFY_TEMPLATE = {"x-template": "yes", "x-title": "{{.title}}", "x-message": "{{.text}}"}
_OWN_TEMPLATE = {"template", "tpl"}
_PLACE = ("pane", "session", "window", "rule", "index", "agent", "folder", "branch")


async def post_to_webhook(url: str, notice: Notice) -> None:
    payload, headers = _request(url, notice)
    try:
        reply = await post_json(url, payload, headers=headers, max_bytes=None)
    except WebError as error:
        raise HerdError(f"the server {error}; check the URL and the network") from None
    if 300 <= reply.status < 400:
        raise HerdError(f"the server redirects (HTTP {reply.status}), which is not followed; give the final URL")
    if reply.status == 429:
        raise HerdError("the server takes no more messages for now (HTTP 429); give the rule a cooldown")
    if reply.status >= 400:
        raise HerdError(f"the server answered HTTP {reply.status}; check the URL, and that it takes a JSON POST")


def _request(url: str, notice: Notice) -> tuple[dict[str, object], dict[str, str]]:
    """The body and the headers. A pane's text must become no mention, link or markup."""
    address, words = urlsplit(url), f"{notice.title}\n{notice.text}"
    if _DISCORD.fullmatch(address.path):
        content = shorten(_MARKDOWN.sub(r"\\\g<0>", words), _DISCORD_LENGTH)
        return {"content": content, "allowed_mentions": {"parse": []}, "flags": _DISCORD_NO_PREVIEWS}, {}
    if _SLACK.fullmatch(address.path):
        return {"text": html.escape(words, quote=False), "mrkdwn": False, "unfurl_links": False}, {}
    place = {key: getattr(notice, key) for key in _PLACE}
    headers = {} if _OWN_TEMPLATE & parse_qs(address.query).keys() else _NTFY_TEMPLATE
    return {"version": 1, "title": notice.title, "text": notice.text, **place}, headers

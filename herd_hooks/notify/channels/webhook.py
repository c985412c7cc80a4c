"""A JSON POST to a URL, in the form that its service shows."""

import html
import re
from urllib.parse import parse_qs, urlsplit

from herd_hooks.notify.channel import Channel, ChannelError, LimitError, Message, OutageError
from herd_hooks.system.http_client import UnreachableError, WebError, post_json
from herd_hooks.text.printable import shorten

_DISCORD = re.compile(r"/api(?:/v\d+)?/webhooks/\d+/[^/]+/?")
_SLACK = re.compile(r"/services/T\w+/B\w+/[^/]+/?")
_DISCORD_LENGTH = 2_000
_DISCORD_NO_PREVIEWS = 4
_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]]|^[-#]", re.MULTILINE)
# ntfy can run under any name, so no URL tells of it. These make it show two of the keys, and mean nothing to others.
_NTFY_TEMPLATE = {"x-template": "yes", "x-title": "{{.title}}", "x-message": "{{.text}}"}
_OWN_TEMPLATE = {"template", "tpl"}
_UNNAMED_LIMIT = 600  # seconds, after a 429 without Retry-After


class Webhook(Channel):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._url = url

    async def post(self, message: Message) -> None:
        """Only a message that surely has not arrived is tried again."""
        payload, headers = self._request(message)
        try:
            reply = await post_json(self._url, payload, headers=headers, max_bytes=None)
        except WebError as error:
            kind = OutageError if isinstance(error, UnreachableError) else ChannelError
            raise kind(f"the server {error}; check the URL and the network") from None
        if 300 <= reply.status < 400:
            raise ChannelError(f"the server redirects (HTTP {reply.status}), which is not followed; give the final URL")
        if reply.status == 429:
            named = re.fullmatch(r"\d{1,9}(\.\d+)?", reply.headers.get("retry-after", ""))
            seconds = max(1, float(named[0])) if named else _UNNAMED_LIMIT
            raise LimitError("the server takes no more messages for now (HTTP 429); give the rule a cooldown", seconds)
        if reply.status in (502, 503):
            raise OutageError(f"the server answered HTTP {reply.status}; check that it is up")
        if reply.status >= 400:
            raise ChannelError(f"the server answered HTTP {reply.status}; check the URL, and that it takes a JSON POST")

    def _request(self, message: Message) -> tuple[dict[str, object], dict[str, str]]:
        """The body and the headers. A pane's text must become no mention, link or markup."""
        address, words = urlsplit(self._url), f"{message.title}\n{message.text}"
        if _DISCORD.fullmatch(address.path):
            content = shorten(_MARKDOWN.sub(r"\\\g<0>", words), _DISCORD_LENGTH)
            return {"content": content, "allowed_mentions": {"parse": []}, "flags": _DISCORD_NO_PREVIEWS}, {}
        if _SLACK.fullmatch(address.path):
            return {"text": html.escape(words, quote=False), "mrkdwn": False, "unfurl_links": False}, {}
        headers = {} if _OWN_TEMPLATE & parse_qs(address.query).keys() else _NTFY_TEMPLATE
        return {"version": 1, "title": message.title, "text": message.text, **message.place}, headers


CHANNEL = Webhook

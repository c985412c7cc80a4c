"""Tell which host a request concerns."""

from typing import TYPE_CHECKING, Any

from herd_hooks.engine.act.answers import CLOSED
from herd_hooks.engine.core import Engine
from herd_hooks.errors import HerdError
from herd_hooks.text.naming import split_address

if TYPE_CHECKING:
    from herd_hooks.daemon.hosts.hub import Hub

Message = dict[str, Any]


def find_host(asked: Message, engine: Engine, hub: "Hub | None") -> tuple[str | None, Message]:
    """The host, or None for this one, and the request in that host's own terms.

    It is named by `host`, or by `HOST/` before a pane or an id. An id alone stands for whichever host has it.
    """
    hosts, plain = {asked["host"]} if "host" in asked else set(), dict(asked)
    for key in ("pane", "question", "panes", "ids"):
        given = asked.get(key)
        pairs = [split_address(each) for each in ([given] if isinstance(given, str) else given or ())]
        if any(host for host, _ in pairs):
            hosts |= {host for host, _ in pairs}
            plain[key] = (pairs[0][1] or None) if isinstance(given, str) else [name for _, name in pairs]
    if len(hosts) > 1:
        raise HerdError("one request cannot concern several hosts; name one at a time")
    if not hosts and hub and (ids := _unknown_ids(asked, engine)):
        hosts.add(found := hub.host_with(ids))
        unheard = [link.name for link in hub.links if link.last_heard is None]
        if not found and unheard and asked["request"] == "answer" and ids[0].startswith("q"):
            raise HerdError(f"{CLOSED}, or is on a host that cannot be reached ({', '.join(unheard)}); no key was sent")
    host = next(iter(hosts), None)
    if host and not hub:
        raise HerdError(f"no host {host!r:.60}; add it with `herd-hooks hosts add`")
    return host, plain


def _unknown_ids(asked: Message, engine: Engine) -> list[str]:
    """Empty if one of them is ours, so that no host can draw our answers to itself."""
    if asked["request"] == "answer":
        return [asked["question"]] * (asked["question"] not in engine.open_question_ids())
    if asked["request"] == "dequeue" and not any(each["id"] in asked["ids"] for each in engine.queue()):
        return list(asked["ids"])
    return []

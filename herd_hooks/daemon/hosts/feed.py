"""Tell a linked host what changes here. Only this server's own panes go out, so links cannot loop."""

import asyncio
import contextlib
import math
import socket
from collections.abc import Callable, Collection
from typing import Any

import orjson

from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.queries import Queries
from herd_hooks.log.entries import in_parts, is_routine
from herd_hooks.rules.settings import NotifySettings
from herd_hooks.system.machine import clock
from herd_hooks.system.remote import wire

Message = dict[str, Any]

_GATHER, _AT_MOST_EVERY = 0.003, 0.04
_WHOLE_EVERY = 60  # seconds after which all panes are compared, for what changes unannounced
_LONGEST_TEXT = 64_000
_ITEMS_PER_MESSAGE = 20


def outside_channels(settings: NotifySettings) -> list[str]:
    """Those that several daemons can share, so that one's notification is enough. A desktop is shared on one machine.

    ntfy is left out, since each host pushes its own questions there.
    """
    keys = [key for key, setting in settings if setting and key not in ("tmux", "bell", "ntfy")]
    return [desktop_channel() if key == "desktop" else key for key in keys]


def desktop_channel() -> str:
    return f"desktop of {socket.gethostname()}"


class Feed:
    """`own_status` describes the panes that it is given. `feeds` holds all of this daemon's, oldest first."""

    def __init__(
        self,
        engine: Queries,
        journal: Journal,
        own_status: Callable[[Collection[str]], Message],
        push: Callable[[Message], None],
        feeds: list["Feed"],
    ) -> None:
        self._engine, self._journal = engine, journal
        self._own_status, self._push, self._feeds = own_status, push, feeds
        self._loop = asyncio.get_running_loop()
        self._channels: list[str] = []  # that the other host has
        self._takes_stops = False  # an earlier release ends the link over a question without a pane
        self._sent: dict[str, Message] = {"panes": {}, "questions": {}, "pool": {}, "queue": {}, "about": {}}
        self._changed: set[str] = set()
        self._entries: list[Message] = []
        self._due: asyncio.TimerHandle | None = None
        self._sent_at = self._pinged_at = self._whole_at = -math.inf

    async def serve(self, reader: asyncio.StreamReader, changes: Changes) -> None:
        """Until the other host goes. A pong follows all changes before it, so it proves the other's view current."""
        with contextlib.ExitStack() as stack:
            self._feeds.append(self)
            stack.callback(self._feeds.remove, self)
            stack.callback(self._cancel_timer)
            stack.enter_context(changes.pane.calling(self._note))
            self._journal.listeners.add(self._take_entry)
            stack.callback(self._journal.listeners.discard, self._take_entry)
            while line := await reader.readline():
                ping = orjson.loads(line)
                self._channels, self._pinged_at = list(ping["channels"]), self._loop.time()
                self._takes_stops = bool(ping.get("stops"))
                if self._pinged_at > self._whole_at + _WHOLE_EVERY:
                    self._whole_at = self._pinged_at
                    self._changed.update(self._engine.pane_ids())
                self._send_changes()
                self._push({"pong": ping["ping"], "steady": clock.steady()})

    def _note(self, pane: str | None) -> None:
        self._changed.update(filter(None, [pane]))
        if self._due is None:
            due = max(self._loop.time() + _GATHER, self._sent_at + _AT_MOST_EVERY)
            self._due = self._loop.call_at(due, self._send_changes)

    def _take_entry(self, entry: Message) -> None:
        if entry["event"] in ("asked", "answered") or not is_routine(entry):
            self._entries.append(entry | {"tell": self._left_to_it()} if entry["event"] == "notify" else entry)
            self._note(None)
        if entry["event"] == "asked":  # a person waits for this, so it does not wait for the pace
            self._cancel_timer()
            self._due = self._loop.call_later(_GATHER, self._send_changes)

    def _left_to_it(self) -> list[str]:
        """The channels that this host lacks, and that no earlier link has either."""
        others = self._feeds[: self._feeds.index(self)]
        live = (each for each in others if self._loop.time() < each._pinged_at + 2 * wire.BEAT)
        taken = outside_channels(self._engine.config.settings.notify)
        taken += [name for each in live for name in each._channels]
        return [name for name in self._channels if name not in taken]

    def _cancel_timer(self) -> None:
        if self._due:
            self._due.cancel()
        self._due = None

    def _send_changes(self) -> None:
        changed, self._changed = self._changed, set()
        self._cancel_timer()
        status = self._own_status(changed)
        kept = {pane: each for pane, each in self._sent["panes"].items() if pane not in changed}
        tasks = status.pop("queue")
        now = {
            "panes": kept | {each["pane"]: each for each in status.pop("panes")},
            "questions": {
                each["id"]: _bounded(each) for each in status.pop("questions") if each["pane"] or self._takes_stops
            },
            "pool": {each["id"]: each for each in tasks if not each["pane"]},
            "queue": {each["id"]: each for each in tasks if each["pane"]},
            "about": {"about": status},
        }
        for part, items in now.items():
            before = self._sent[part]
            changes: list[tuple[str, Message | None]] = [(key, None) for key in before if key not in items]
            changes += [(key, each) for key, each in items.items() if _differs(each, before.get(key))]
            count = 1 if part == "questions" else _ITEMS_PER_MESSAGE  # only a question can be long
            for start in range(0, len(changes), count):
                self._push({part: dict(changes[start : start + count])})
                self._sent_at = self._loop.time()
        entries, self._entries, self._sent = self._entries, [], now
        for some in in_parts(entries, _ITEMS_PER_MESSAGE):
            self._push({"log": some})


def _differs(item: Message, before: Message | None) -> bool:
    """The other host counts a question's wait by itself."""
    return item is not before and (before is None or item | {"waited": 0} != before | {"waited": 0})


def _bounded(question: Message) -> Message:
    """One that is too long for the link is cut, and so cannot be approved from there without force."""
    cut = {key: question[key][:_LONGEST_TEXT] for key in ("text", "subject", "reason") if question[key]}
    if all(text == question[key] for key, text in cut.items()):
        return question
    return question | cut | {"truncated": True, "needs_force": True, "takes_always": False, "is_cut": True}

"""Keep one stream to one host open, mirror its panes, and carry requests to it.

A host is reachable while it has replied to a ping that was sent lately. So one that is frozen, slow, or behind with its
own chatter is not, whatever else arrives from it.
"""

import asyncio
import contextlib
import itertools
import math
import time
from collections.abc import AsyncGenerator
from typing import Any, Protocol, cast

from herd_hooks.client.control import error_kind
from herd_hooks.client.requests import Reply, Request
from herd_hooks.client.validation import reply_type
from herd_hooks.daemon.hosts.messages import Pong, Update, checked
from herd_hooks.daemon.hosts.mirror import Mirror
from herd_hooks.errors import HerdError
from herd_hooks.rules.settings import HostSettings
from herd_hooks.system.machine import clock
from herd_hooks.system.remote import wire
from herd_hooks.system.remote.channel import Channel, MalformedError, open_channel
from herd_hooks.system.remote.ssh import LinkError, RefusedError
from herd_hooks.text.printable import printable, shorten

Message = dict[str, Any]

CONNECTING = "still connecting"
_STALE_AFTER = 1.9 * wire.BEAT  # from the sending of the last ping that was answered
_LONGEST_PAUSE, _AFTER_REFUSAL = 20, 600
_SOONEST_RETRY = 1
_LEAST_SKEW = 2
_SILENT = "it has stopped replying; check the host and the network"


class UnreachableError(HerdError):
    """Nothing was sent."""


class LostError(HerdError):
    """The request was sent, and the host went silent before it replied."""


class Owner(Protocol):
    def admit(self, link: "Link") -> None: ...
    def channels(self) -> list[str]: ...
    def on_change(self) -> None: ...
    def on_entry(self, link: "Link", entry: Message) -> None: ...
    def on_reach(self, link: "Link") -> None: ...
    def on_fault(self, error: Exception) -> None: ...


class Link:
    def __init__(self, name: str, settings: HostSettings, owner: Owner) -> None:
        self.name, self.settings, self.mirror = name, settings, Mirror(name)
        self.greeting: Message = {}
        self.last_heard: float | None = None  # on the wall clock
        self.tries = 0  # that have ended, well or not
        self._owner = owner
        self._channel: Channel | None = None
        self._trouble = CONNECTING
        self._proven = -math.inf
        self._was_reachable: bool | None = None
        self._ahead = self._skew = 0.0  # its steady clock is at least this far ahead; its wall clock so far behind
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Queue[Message | None]] = {}
        self._retry, self._turned = asyncio.Event(), asyncio.Event()

    @property
    def is_reachable(self) -> bool:
        return clock.steady() < self._proven + _STALE_AFTER

    @property
    def is_open(self) -> bool:
        return self._channel is not None

    @property
    def reason(self) -> str | None:
        return None if self.is_reachable else self._trouble

    def limit(self) -> float:
        """The time on the host's clock after which it refuses a request that is sent now."""
        return clock.steady() + self._ahead + wire.GOOD_FOR

    def close(self) -> None:
        """For a host that leaves the settings. Its task is cancelled beside this."""
        self._proven, self._trouble = -math.inf, "its entry in the settings has changed"
        self._abandon_requests()

    def retry_soon(self) -> None:
        self._retry.set()

    async def reached_within(self, seconds: float | None) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self.is_reachable:
                    await self._turned.wait()
        return self.is_reachable

    async def next_try(self, seconds: float) -> None:
        """Without a stream, try now, and return when that has worked or failed."""
        tries = self.tries
        if self._trouble != _SILENT or not self.is_open:
            self.retry_soon()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while not self.is_reachable and self.tries == tries:
                        await self._turned.wait()

    def require(self, outcome: str = ", so nothing was done") -> Channel:
        if self._channel is None or not self.is_reachable:
            raise UnreachableError(f"{self.name} cannot be reached{outcome}: {self.reason}")
        return self._channel

    async def ask(self, asked: Request[Reply], limit: float | None = None) -> Reply:
        async with contextlib.aclosing(self.replies(asked, limit)) as replies:
            async for reply in replies:
                return reply
        raise LostError(f"{self.name}'s daemon ended before it replied")

    async def replies(self, asked: Request[Reply], limit: float | None = None) -> AsyncGenerator[Reply]:
        """The host refuses a request with a `limit` once its clock has passed that."""
        channel, number = self.require(), next(self._numbers)
        arrived = self._waiting[number] = asyncio.Queue()
        envelope = {"id": number, "request": asked.name} | ({} if limit is None else {"limit": limit})
        channel.send(asked.arguments() | envelope)
        try:
            while (message := await arrived.get()) is not None:
                if "reply" not in message:
                    return
                if message["reply"] != {} or not asked.is_slow:
                    yield self._read_reply(asked, message["reply"])
            raise LostError(f"{self.name} went silent before it replied")
        finally:
            del self._waiting[number]
            channel.send({"id": number, "cancel": True})

    def _read_reply(self, asked: Request[Reply], reply: object) -> Reply:
        if isinstance(reply, dict) and "error" in reply:
            said = f"{self.name}: {shorten(printable(str(reply['error'])), 1000)}"
            raise error_kind(reply)(said)
        try:
            return cast(Reply, checked(reply_type(type(asked)), reply, self._skew) | {"host": self.name})
        except MalformedError as error:
            raise LostError(f"{self.name}: {error}") from None

    async def run(self) -> None:
        pause = 0.0
        while True:
            began, is_refused = clock.steady(), False
            try:
                async with open_channel(self.settings) as channel:
                    self.greeting = channel.greeting
                    self._owner.admit(self)
                    await self._follow(channel)
            except LinkError as error:
                self._trouble, is_refused = str(error), isinstance(error, RefusedError)
            except Exception as error:
                self._trouble = "an internal error; see `herd-hooks tail`"
                self._owner.on_fault(error)
            self.tries += 1
            self._note_reach(has_turned=True)
            self._retry.clear()
            has_lasted = clock.steady() > began + wire.GIVE_UP_AFTER
            pause = _AFTER_REFUSAL if is_refused else 0 if has_lasted else min(2 * pause + 1, _LONGEST_PAUSE)
            await asyncio.sleep(_SOONEST_RETRY)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._retry.wait(), pause - _SOONEST_RETRY)

    async def _follow(self, channel: Channel) -> None:
        """The old mirror stays on show, as stale, until the new one is whole."""
        self._channel, mirror = channel, Mirror(self.name)
        skew = time.time() - channel.greeting["wall"]
        self._skew = round(skew) if abs(skew) > _LEAST_SKEW else 0
        beating = asyncio.ensure_future(self._beat())
        try:
            async with asyncio.timeout(wire.GIVE_UP_AFTER) as patience:
                while (message := await channel.receive()) is not None:
                    if "id" in message:
                        self._take_reply(message)
                    elif "pong" in message:
                        self.mirror = mirror
                        self._take_pong(checked(Pong, message))
                        patience.reschedule(asyncio.get_running_loop().time() + wire.GIVE_UP_AFTER)
                    else:
                        self._take_update(mirror, checked(Update, message, self._skew))
            raise LinkError("the link has closed; it is being opened again")
        except TimeoutError:
            raise LinkError(_SILENT) from None
        finally:
            beating.cancel()
            self._channel, self._proven = None, -math.inf

    def ping(self) -> None:
        if self._channel:
            self._channel.send({"ping": clock.steady(), "channels": self._owner.channels(), "stops": True})

    async def _beat(self) -> None:
        while True:
            self.ping()
            await asyncio.sleep(wire.BEAT)
            self._trouble = _SILENT
            self._note_reach()

    def _take_pong(self, pong: Pong) -> None:
        now = clock.steady()
        self._proven, self._ahead, self._trouble = min(pong["pong"], now), pong["steady"] - now, _SILENT
        self.last_heard = time.time() - (now - max(self._proven, now - wire.GIVE_UP_AFTER))
        self._note_reach()

    def _take_update(self, mirror: Mirror, update: Update) -> None:
        mirror.take(update)
        for entry in update.get("log", ()):
            self._owner.on_entry(self, {**entry, "host": self.name})
        if update.keys() != {"log"}:
            self._owner.on_change()

    def _take_reply(self, message: Message) -> None:
        if isinstance(message["id"], int) and (arrived := self._waiting.get(message["id"])):
            arrived.put_nowait(message)

    def _abandon_requests(self) -> None:
        for arrived in self._waiting.values():
            arrived.put_nowait(None)

    def _note_reach(self, *, has_turned: bool = False) -> None:
        is_reachable = self.is_reachable
        if not is_reachable:
            self._abandon_requests()
        if has_turned or is_reachable != self._was_reachable:
            self._was_reachable = is_reachable
            self._turned.set()
            self._turned.clear()
            self._owner.on_reach(self)

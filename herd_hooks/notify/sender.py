"""Send one channel's notifications, and pace all its requests. A channel in trouble holds up no other."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace

from herd_hooks.notify.channel import Channel, ChannelError, LimitError, Message, OutageError, RefusedError
from herd_hooks.notify.outbox import Box
from herd_hooks.system.machine import clock

_PAUSES = {OutageError: (1, 2, 20), RefusedError: (60, 4, 3600)}  # the first, its growth, and the longest
_LONGEST_LIMIT = 86_400
_OUTAGE_LASTS_AFTER = 60
_WAITING_PER_PANE = 100
_LATE_AFTER = 300

# Called with a problem and whether the person should be notified of it, or with None when it has ended.
OnProblem = Callable[[str | None, bool], None]


class Backoff:
    """What is wrong with a service, and when it may be tried again."""

    def __init__(self, on_problem: OnProblem) -> None:
        self.problem: str | None = None
        self._on_problem = on_problem
        self._pause = self._ends = self._since = 0.0
        self._is_refused = False

    @property
    def is_pausing(self) -> bool:
        return clock.steady() < self._ends

    async def wait(self) -> None:
        while (left := self._ends - clock.steady()) > 0:
            await asyncio.sleep(min(left, 5))  # the loop's own clock stops while a laptop sleeps

    def fail(self, error: ChannelError) -> None:
        now = clock.steady()
        if self.problem is None:
            self._since = now
        if isinstance(error, LimitError):
            self._ends = max(self._ends, now + min(error.seconds, _LONGEST_LIMIT))
        elif type(error) in _PAUSES and not self.is_pausing:
            first, growth, longest = _PAUSES[type(error)]
            self._pause = min(max(self._pause * growth, first), longest)
            self._ends = now + self._pause
        may_pass = isinstance(error, OutageError | LimitError) and self._ends <= self._since + _OUTAGE_LASTS_AFTER
        self.problem, self._is_refused = str(error), isinstance(error, RefusedError)
        self._on_problem(self.problem, not may_pass)

    def resume(self, problem: str, seconds: float) -> None:
        """Go on with a limit that the last daemon has reported already."""
        if seconds > 0:
            self.problem, self._ends = problem, clock.steady() + min(seconds, _LONGEST_LIMIT)

    def forgive_refusal(self) -> None:
        """End the pause after a refusal, as there is a sign that the person has mended its cause."""
        if self._is_refused:
            self._ends = 0

    def succeed(self) -> None:
        self._pause = 0
        if self.problem is not None:
            self.problem = None
            self._on_problem(None, False)


class Sender:
    def __init__(self, channel: Channel, box: Box, on_problem: OnProblem, on_loss: Callable[[str], object]) -> None:
        self.channel, self.box = channel, box
        self.backoff, self.shortage = Backoff(on_problem), Backoff(on_problem)
        self.on_loss = on_loss
        self._slots = asyncio.Semaphore(channel.at_once)
        self._under_way: dict[int, str | None] = {}  # each notification's pane
        self._arrived = asyncio.Event()
        self.backoff.resume(box.contact.limit, box.contact.limit_ends - time.time())

    @property
    def is_busy(self) -> bool:
        """Whether notifications are going out, as opposed to waiting for the service."""
        return bool(self.box.waiting) and not self.backoff.is_pausing

    def add(self, message: Message) -> None:
        """Put a notification into the outbox. Where too many wait, the oldest gives way."""
        idle = [number for number in self.box.waiting if number not in self._under_way]
        own = [number for number in idle if self._pane_of(number) == message.place.get("pane")]
        if len(own) >= _WAITING_PER_PANE or len(idle) >= self.channel.most_waiting:
            self.box.remove((own if len(own) >= _WAITING_PER_PANE else idle)[0])
            self.on_loss("notifications pile up, so the oldest are left to the log; give a noisy rule a cooldown")
        self.box.add(message)
        self._arrived.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(self.channel.at_once):
                tasks.create_task(self._send_notifications())

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until a request may go out. That can take an hour, so choose what to send inside the block."""
        async with self._slots:
            await self.backoff.wait()
            yield

    async def attempt(self, request: Callable[[], Awaitable[object]]) -> bool:
        """Make a request within a turn. False if it is to be made again."""
        try:
            await self.bounded(request)
        except ChannelError as error:
            self.fail(error)
            return type(error) is ChannelError
        self.backoff.succeed()
        return True

    async def bounded(self, request: Callable[[], Awaitable[object]]) -> None:
        """Make a request within the channel's time limit. Raises ChannelError, and nothing else."""
        limit = self.channel.time_limit
        try:
            async with asyncio.timeout(limit):
                await request()
        except ChannelError:
            raise
        except TimeoutError:  # it may have arrived, so it is not repeated
            raise ChannelError(f"no answer within {limit:g} s; check that the service is up") from None
        except Exception as error:  # Apprise's plugins can raise anything, and the message may hold the URL
            raise ChannelError(f"failed with {type(error).__name__}; check this setting") from None

    def fail(self, error: ChannelError) -> None:
        if isinstance(error, LimitError):
            contact = self.box.contact
            contact.limit, contact.limit_ends = str(error), time.time() + min(error.seconds, _LONGEST_LIMIT)
            self.box.save_contact()
        self.backoff.fail(error)

    async def has_spare_quota(self) -> bool:
        """Whether anything but a question may go out. The first No is announced on the channel itself."""
        if (shortage := await self.channel.shortage()) is None:
            self.shortage.succeed()
        elif self.shortage.problem is None:
            self.shortage.fail(ChannelError(shortage))
            await self.attempt(
                lambda: self.channel.post(Message("herd-hooks", f"{shortage[:1].upper()}{shortage[1:]}."))
            )
        return shortage is None

    async def _send_notifications(self) -> None:
        while True:
            while self._next() is None:
                self._arrived.clear()
                await self._arrived.wait()
            async with self.turn():
                if (number := self._next()) is not None:
                    self._under_way[number] = self._pane_of(number)
                    try:
                        if await self._send(number):
                            self.box.remove(number)
                    finally:
                        del self._under_way[number]

    def _next(self) -> int | None:
        """The oldest notification of a pane that has none under way."""
        busy = self._under_way.values()
        return next((number for number in self.box.waiting if self._pane_of(number) not in busy), None)

    def _pane_of(self, number: int) -> str | None:
        return self.box.waiting[number].message.place.get("pane")

    async def _send(self, number: int) -> bool:
        message, since = self.box.waiting[number].message, self.box.waiting[number].since
        if (age := time.time() - since) > self.channel.keeps_for:
            self.on_loss("notifications have waited too long, so they are left to the log")
            return True
        if not (message.is_urgent or await self.has_spare_quota()):
            return True
        if age > _LATE_AFTER:
            message = replace(message, text=f"At {time.strftime('%H:%M', time.localtime(since))}: {message.text}")
        return await self.attempt(lambda: self.channel.post(self.channel.cut_to_fit(message)))

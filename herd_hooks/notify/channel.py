"""What a channel is: a class that posts messages to one service and, if it takes answers, reads the replies.

A channel only speaks its service's protocol. Order, retries, buttons and what outlives a crash are the same for all.
"""

import hashlib
import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from herd_hooks.engine.events import Answerer
from herd_hooks.engine.notice import Notice
from herd_hooks.errors import HerdError

_CUT = "\n… (cut short: see all of it in the inbox)"


@dataclass(frozen=True, slots=True)
class Message:
    """Plain text that is redacted, with its control characters spelt out."""

    title: str
    text: str
    place: dict[str, str | None] = field(default_factory=dict)  # the pane, its window, its folder and so on
    question: str | None = None  # its id
    buttons: dict[str, str] = field(default_factory=dict)  # token: label
    is_urgent: bool = False  # it says what became of an answer, so it goes out even when the quota is short


@dataclass(frozen=True, slots=True)
class Press:
    id: str  # the service's, by which a press that is delivered twice is known
    token: str


@dataclass(frozen=True, slots=True)
class Words:
    """What the person has typed."""

    text: str
    sent_at: float
    reply_to: str | None = None  # the reference of the message that it answers


@dataclass(frozen=True, slots=True)
class Replies:
    """What one read has brought, which may be nothing."""

    cursor: str  # where to go on, also after a restart
    items: tuple[Press | Words, ...] = ()
    has_more: bool = False  # more were waiting than one read takes


class ChannelError(HerdError):
    """This message cannot be delivered, and trying again would not help. A URL is a secret, so none is quoted."""


class OutageError(ChannelError):
    """The service is out of reach or down, so the message is tried again soon."""


class RefusedError(ChannelError):
    """The service turns us down until the person mends something. Trying often could get them banned."""


class LimitError(ChannelError):
    """The service wants no request for `seconds`. That holds across a restart."""

    def __init__(self, text: str, seconds: float) -> None:
        super().__init__(text)
        self.seconds = seconds


class Channel(ABC):
    at_once = 8  # messages under way; those of one pane still go in order
    most_waiting = 1_000
    keeps_for = 12 * 3600.0  # seconds for which a notification is worth delivering
    time_limit = 10.0

    def __init__(self, address: str = "") -> None:
        """`address` says where messages go. With another one, those that wait and all buttons are void."""
        self.digest = hashlib.sha256(address.encode()).hexdigest()[:16]

    @abstractmethod
    async def post(self, message: Message) -> str | None:
        """Deliver a message, and return the service's reference to it, if there is one. Raises ChannelError."""

    def text_of(self, notice: Notice) -> str:
        """What this service may be given of a notification."""
        return notice.text

    async def shortage(self) -> str | None:
        """Why what is left of the service's quota is kept for questions, if it is."""
        return None

    def close(self) -> None:  # noqa: B027 (few channels hold anything)
        """Let go of what the channel holds. It is not used again."""

    def fits(self, message: Message) -> bool:
        """Whether the person would see all of it."""
        return True

    def cut_to_fit(self, message: Message) -> Message:
        def cut(length: int) -> Message:
            return replace(message, text=message.text[:length] + _CUT)

        if self.fits(message):
            return message
        too_long = bisect_left(range(len(message.text)), True, key=lambda length: not self.fits(cut(length)))
        return cut(max(0, too_long - 1))


class QuestionChannel(Channel):
    """A channel that shows each open question as a message of its own, and takes it back when the question closes."""

    at_once, most_waiting, time_limit = 1, 100, 30.0
    answerer: Answerer  # the `by` of its answers in the log
    takes_answers = True
    takes_words = False  # typed replies and commands
    serves_linked_hosts = False  # else each host pushes its own questions
    most_buttons = 3
    stale_after = math.inf  # seconds after which a reply that has waited for the daemon is not acted on

    async def update(self, reference: str, message: Message) -> str | None:
        """Replace a question's message, so that it calls for attention again."""
        return await self.post(message)

    @abstractmethod
    async def withdraw(self, reference: str, message: Message) -> None:
        """Take a question's message back. Where it must stay, `message` is what it says from now on."""

    @abstractmethod
    def replies(self, cursor: str) -> AsyncIterator[Replies]:
        """Read what the person sends after `cursor`, which is empty at first. Raises ChannelError."""

    def is_listening(self) -> bool:
        """Whether an answer would come to this daemon, and not to another that shares the service."""
        return self.takes_answers

    def may_show(self, question: Mapping[str, Any]) -> bool:
        """Whether this service may be given a question's words. If not, it learns only that there is one."""
        return True

"""What both ends of a link agree on. docs/development.md describes the messages."""

from typing import Any

import orjson

from herd_hooks.errors import HerdError
from herd_hooks.system.machine import clock

Message = dict[str, Any]

VERSION = 1
MAX_MESSAGE_BYTES = 4_000_000
BEAT = 5.0  # seconds between pings
GIVE_UP_AFTER = 6 * BEAT  # without a ping, or its reply
GOOD_FOR = 5.0  # a request that changes something and takes longer to arrive is refused

# As in RFC 7464, a record separator starts each message. That tells it from whatever a login script prints.
_START = b"\x1e"


def refuse_if_late(asked: Message) -> None:
    """A frozen link may deliver a request long after the person was told that it had failed."""
    if "limit" in asked and clock.steady() > asked["limit"]:
        raise HerdError("the request took too long to arrive, so nothing was done; try again")


def frame(message: Message) -> bytes:
    return _START + orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)


def unframe(line: bytes) -> Message | None:
    """None for a line of noise. Raises ValueError for a message that is malformed."""
    _, is_marked, body = line.rpartition(_START)
    if not is_marked:
        return None
    if not isinstance(message := orjson.loads(body), dict):
        raise ValueError("it is not an object")
    return message

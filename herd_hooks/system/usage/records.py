"""What is kept of an agent's record: each request's numbers, and how far each file has been read."""

from dataclasses import dataclass
from typing import NamedTuple

UNNAMED = "an unnamed model"

Window = tuple[str, float, float, float]  # the fields of the engine's


class Request(NamedTuple):
    key: int
    time: float
    model: str
    is_fast: bool
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    calls: int = 1  # more where an agent records only the sum of a turn

    @property
    def size(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


@dataclass(slots=True)
class Progress:
    """How far a file has been read, and what its later rows depend on. It is stored as JSON."""

    offset: int = 0
    last_bytes: str = ""  # a digest of what comes before the offset, which tells a file that was replaced
    stamp: str = ""  # of the file when it was last read to its end
    model: str = UNNAMED
    good: int = 0  # rows with a request
    bad: int = 0
    unbilled: int = 0  # replies without a request, since the last that had one
    has_new_format: bool = False
    replayed_at: float | None = None  # the time of the last row of a fork's burst, while that goes on

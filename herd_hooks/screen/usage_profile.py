r"""A profile's `usage`: where an agent records its requests to the model, and how to read them. See docs/usage.md.

A path such as `message.usage` leads into a row of JSON; a dot within a key is written `\.`. A sum is a list of paths,
and one after `-` is subtracted.
"""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Sum = tuple[str, ...]


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Rows(_Data):
    """The rows in which each of these paths has that value, or one of those."""

    # The paths of a row, each with the value or values that it must have.
    where: Annotated[dict[str, str | tuple[str | None, ...]], Field(min_length=1)]
    time: str = "timestamp"  # the path of the row's time


class RequestRows(Rows):
    """Rows that each bill one request."""

    id: tuple[str, ...] = ()  # rows that agree in these are one request, in whichever file; the largest counts
    session: str | None = None  # a row that names another conversation here is a fork's copy
    model: str | None = None  # without one, the model is the last that a row has named
    speed: str | None = None  # `fast` has its own prices
    counts: str  # the object that the sums below start from
    by_model: bool = False  # `counts` holds such an object under each model's name
    calls: str | None = None  # in it: how many requests it sums
    input: Annotated[Sum, Field(min_length=1)]  # without the cache
    output: Annotated[Sum, Field(min_length=1)]  # with reasoning
    cache_read: Sum = ()
    cache_write: Sum = ()
    cache_write_1h: Sum = ()  # the part of `cache_write` that is kept for an hour
    is_optional: bool = False  # such a row may lack `counts` without being a reply
    is_fallback: bool = False  # an older format: it counts until the file shows another, and its ids hold only there


class ModelRows(Rows):
    model: str  # the path of the model's name


class QuotaRows(Rows):
    windows: tuple[str, ...]  # each leads to an object with the two keys below
    used: str  # a percentage
    resets_at: str


class Files(_Data):
    """A glob below `home`. It may hold `{session}`, its start `{short}`, and a main file's `{stem}` or `{folder}`."""

    glob: str
    owner: tuple[str, ...] = ()  # in the first row, one of these must be the conversation's id


class UsageRecord(_Data):
    home: str  # may hold `~` and `${VARIABLE:-default}`; conversations with the same one share a plan
    files: Annotated[tuple[Files, ...], Field(min_length=1)]
    subagents: tuple[Files, ...] = ()
    # For SQLite, each query is a list of lines. It selects a rising number and a row of JSON, for `:session` and from
    # `:after` on. The first that fits the file's tables and finds a row is used.
    queries: tuple[tuple[str, ...], ...] = ()
    # For files that are each one JSON object: the path of their list of rows, or "" if the object is the one row.
    document: str | None = None
    is_cumulative: bool = False  # a row has the conversation's totals so far
    requests: Annotated[tuple[RequestRows, ...], Field(min_length=1)]
    models: tuple[ModelRows, ...] = ()
    replies: tuple[Rows, ...] = ()  # the model has answered, so a request must be near, or the format has changed
    fork: str | None = None  # if the first row has this, the burst of rows after it repeats another conversation
    quota: QuotaRows | None = None

r"""A profile's `usage`: where an agent records its requests to the model, and how to read them. See docs/usage.md.

A path such as `message.usage` leads into a row of JSON; a dot within a key is written `\.`. A sum is a list of paths,
and one after `-` is subtracted.
"""

from typing import Annotated

from pydantic import Field

from herd_hooks.screen.section import Section

Sum = tuple[str, ...]


class Rows(Section):
    """The rows in which each of these paths has that value, or one of those."""

    # the paths of a row, each with the value or values that it must have
    where: Annotated[dict[str, str | tuple[str | None, ...]], Field(min_length=1)]
    time: str = "timestamp"  # the path of the row's time


class RequestRows(Rows):
    """Rows that each bill one request."""

    id: tuple[str, ...] = ()  # the paths that identify a request; of its rows in all files, the largest counts
    session: str | None = None  # the path of the conversation's id; a row with another id is a fork's copy
    model: str | None = None  # the path of the model's name; without it, the model last named counts
    speed: str | None = None  # the path of the speed, since `fast` has its own prices
    counts: str  # the path of the object in which the paths below start
    by_model: bool = False  # `counts` holds such an object under each model's name
    calls: str | None = None  # the path of the number of requests that the row sums
    input: Annotated[Sum, Field(min_length=1)]  # the input tokens, without the cache
    output: Annotated[Sum, Field(min_length=1)]  # the output tokens, with reasoning
    cache_read: Sum = ()  # the tokens that were read from the cache
    cache_write: Sum = ()  # the tokens that were written to the cache
    cache_write_1h: Sum = ()  # the part of `cache_write` that is kept for an hour
    is_optional: bool = False  # such a row may lack `counts` without being a reply
    # these rows are an older format, which counts until the file shows another; their ids hold only in that file
    is_fallback: bool = False


class ModelRows(Rows):
    model: str  # the path of the model's name


class QuotaRows(Rows):
    windows: tuple[str, ...]  # the paths of the plan's windows, each an object with the two keys below
    used: str  # the key of the percentage that is used
    resets_at: str  # the key of the time of the reset


class Files(Section):
    """A glob below `home`. It may hold `{session}`, its start `{short}`, and a main file's `{stem}` or `{folder}`."""

    glob: str  # the pattern that finds the files
    owner: tuple[str, ...] = ()  # paths in the first row, one of which must hold the conversation's id


class UsageRecord(Section):
    home: str  # the folder of its records, with `~` and `${VARIABLE:-default}`; agents with the same one share a plan
    files: Annotated[tuple[Files, ...], Field(min_length=1)]  # the conversation's own files
    subagents: tuple[Files, ...] = ()  # the files of its sub-agents, with the keys of `files`
    # For SQLite, each query is a list of lines. It selects a rising number and a row of JSON, for `:session` and from
    # `:after` on. The first that fits the file's tables and finds a row is used.
    queries: tuple[tuple[str, ...], ...] = ()
    # For files that are each one JSON object: the path of their list of rows, or "" if the object is the one row.
    document: str | None = None
    is_cumulative: bool = False  # a row has the conversation's totals so far
    requests: Annotated[tuple[RequestRows, ...], Field(min_length=1)]  # the rows that hold token counts
    models: tuple[ModelRows, ...] = ()  # the rows that name the model of later requests
    replies: tuple[Rows, ...] = ()  # the rows that show a reply; if no request is near one, the format has changed
    # a path that a fork's first row has; the burst of rows after it repeats another conversation
    fork: str | None = None
    quota: QuotaRows | None = None  # the rows that say how full the plan is

"""Check a request that has arrived, or another host's reply, against the table of requests."""

from dataclasses import fields
from functools import cache
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from herd_hooks.client import replies
from herd_hooks.client.requests import TABLE, Request
from herd_hooks.errors import HerdError

_REPLACE = "run `herd-hooks start` to replace the daemon, or upgrade that host"


@cache
def adapter_of(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def read_request(message: object) -> Request[Any]:
    """Make the request from a line's JSON. A link's time limit is left to the caller."""
    name = message.get("request") if isinstance(message, dict) else None
    if not isinstance(message, dict) or not isinstance(name, str):
        raise HerdError('the request is malformed; send one line of JSON, such as {"request": "status"}')
    if name not in TABLE:
        raise HerdError(f"this herd-hooks does not know the request {name!r:.40}; {_REPLACE}")
    row = TABLE[name].as_dataclass()
    known = {each.name for each in fields(row)}
    if unknown := sorted(message.keys() - known - {"request", "limit"}):
        raise HerdError(f"this herd-hooks knows no {unknown[0]!r:.40} for `{name}`, so nothing was done; {_REPLACE}")
    request: Request[Any] = read_argument(row, {key: message[key] for key in known & message.keys()})
    return request


def read_argument(shape: Any, value: object) -> Any:
    try:
        return adapter_of(shape).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "an argument"
        raise HerdError(f"the request is malformed ({where:.60}: {first['msg']}), so nothing was done") from None


def reply_type(row: type[Request[Any]]) -> Any:
    """The type in `replies.py` that the row names."""
    (named,) = get_args(vars(row)["__orig_bases__"][0])
    return getattr(replies, named.__forward_arg__.removeprefix("replies."))

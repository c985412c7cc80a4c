"""The control socket: one line of JSON out, one or more back. `asking.py` sends typed requests through it.

`status`, `signal` and `hook` must start fast, so they call this directly, and it imports no `socket` or pathlib.
"""

import _socket
import json
import os

from herd_hooks.errors import HerdError, NeedsForceError, PartlyAnsweredError
from herd_hooks.system.machine.address import runtime_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

SOCKET_NAME = "control"
LONGEST_SOCKET_PATH = 100
MAX_REQUEST_BYTES = 2_000_000
RELAYED = {"relayed": True}  # the request has gone to another host, and the daemon now keeps the time
_TIME_LIMIT = 8
_ERROR_FLAGS = {"needs_force": NeedsForceError, "is_partial": PartlyAnsweredError}


class NotRunningError(HerdError):
    pass


def connect(socket: str, time_limit: float = _TIME_LIMIT) -> _socket.socket:
    folder = runtime_dir(socket)
    path = os.path.join(folder, SOCKET_NAME)
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(time_limit)
    try:
        if os.lstat(folder).st_uid != os.getuid():
            raise PermissionError
        if len(os.fsencode(path)) <= LONGEST_SOCKET_PATH:
            connection.connect(path)
        else:
            _connect_from_inside(connection, folder)
    except OSError:
        connection.close()
        raise NotRunningError(f"no daemon is running for {socket}; start it with `herd-hooks start`") from None
    return connection


def _connect_from_inside(connection: _socket.socket, folder: str) -> None:
    before = os.open(".", os.O_RDONLY)
    try:
        os.chdir(folder)
        connection.connect(SOCKET_NAME)
    finally:
        os.fchdir(before)
        os.close(before)


def encode_request(name: str, **arguments: object) -> bytes:
    line = json.dumps({"request": name, **arguments}).encode() + b"\n"
    if len(line) > MAX_REQUEST_BYTES:
        raise HerdError(f"the data is too large; the daemon takes {MAX_REQUEST_BYTES // 10**6} MB, so send less")
    return line


def encode_error(error: HerdError) -> "dict[str, Any]":
    return {"error": str(error)} | {flag: isinstance(error, kind) for flag, kind in _ERROR_FLAGS.items()}


def error_kind(reply: "dict[str, Any]") -> type[HerdError]:
    """The class of the error that a refusal stands for."""
    return next((kind for flag, kind in _ERROR_FLAGS.items() if reply.get(flag)), HerdError)


def decode_reply(line: bytes) -> "dict[str, Any]":
    reply: dict[str, Any] = json.loads(line)
    if "error" in reply:
        raise error_kind(reply)(reply["error"])
    return reply


def replies(socket: str, name: str, **arguments: object) -> "Iterator[dict[str, Any]]":
    """Ends when the daemon closes the connection."""
    connection = connect(socket)
    try:
        connection.sendall(encode_request(name, **arguments))
        rest = b""
        while data := connection.recv(1 << 18):
            *lines, rest = (rest + data).split(b"\n")
            for line in lines:
                if (reply := decode_reply(line)) != RELAYED:
                    yield reply
                connection.settimeout(None)
    except OSError:
        raise NotRunningError("the daemon does not answer; see `herd-hooks doctor`") from None
    finally:
        connection.close()


def request(socket: str, name: str, **arguments: object) -> "dict[str, Any]":
    for reply in replies(socket, name, **arguments):
        return reply
    raise NotRunningError("the daemon ended before it answered; try again")


def refresh(socket: str) -> None:
    """Have a running daemon take up a changed tmux option now rather than in a few seconds."""
    try:
        request(socket, "refresh")
    except NotRunningError:
        return

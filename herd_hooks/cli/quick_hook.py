"""`hook`, with nothing imported that it can do without. An agent waits for it, and obeys its status and output."""

import json
import os
import sys
import time

from herd_hooks.client.control import connect, decode_reply, encode_request
from herd_hooks.system.agents.hooks import read_payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATIENCE = 1.5


def serve_hook(socket: str, agent: str) -> None:
    """Print the agent's form of an approval, or nothing. No failure of ours may reach the agent."""
    try:
        payload = json.loads(sys.stdin.buffer.read())
        gives_up = time.monotonic() + PATIENCE
        # The daemon has the profiles loaded. Checking a user's own here would take longer than all the rest.
        table = _ask(socket, gives_up, encode_request("hook-table", agent=agent))["table"]
        origin = {"agent": agent, "pid": os.getpid(), "pane": os.environ.get("TMUX_PANE")}
        origin |= {"session": payload.get("session_id"), "gives_up": gives_up}
        if _ask(socket, gives_up, encode_request("hook", **origin, **read_payload(table, payload)))["approves"]:
            os.write(1, f"{json.dumps(table['approval'])}\n".encode())
    except (Exception, KeyboardInterrupt):
        return


def _ask(socket: str, gives_up: float, request: bytes) -> "dict[str, Any]":
    connection = connect(socket, gives_up - time.monotonic())
    connection.sendall(request)
    reply = b""
    while not reply.endswith(b"\n") and (data := connection.recv(1 << 16)):
        reply += data
    return decode_reply(reply)

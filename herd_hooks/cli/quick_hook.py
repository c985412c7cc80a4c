"""`hook`, with nothing imported that it can do without. An agent waits for it, and obeys its status and output."""

import json
import os
import sys
import time

from herd_hooks.client.control import connect, decode_reply, encode_request
from herd_hooks.system.agents.hooks import SYSTEMS, read_payload

PATIENCE = 1.5


def serve_hook(socket: str, agent: str) -> None:
    """Print the agent's form of an approval, or nothing. No failure of ours may reach the agent."""
    try:
        payload = json.loads(sys.stdin.buffer.read())
        report = read_payload(SYSTEMS[agent], payload)
        origin = {"agent": agent, "pid": os.getpid(), "pane": os.environ.get("TMUX_PANE")}
        origin |= {"session": payload.get("session_id"), "gives_up": time.monotonic() + PATIENCE}
        connection = connect(socket, PATIENCE)
        connection.sendall(encode_request("hook", **origin, **report))
        if decode_reply(connection.recv(4096))["approves"]:
            os.write(1, f"{SYSTEMS[agent].approval}\n".encode())
    except (Exception, KeyboardInterrupt):
        return

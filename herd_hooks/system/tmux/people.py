"""The people who are attached, and the message and bell that tell them something."""

import contextlib
import os
from dataclasses import dataclass

from herd_hooks.rules.templates import without_controls
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import as_text, command

_MESSAGE_MS = "6000"
_CLIENT = (
    "#{client_activity}\t#{client_width}\t#{client_height}\t#{client_control_mode}\t#{client_readonly}\t"
    "#{client_tty}\t#{client_name}"
)


@dataclass(frozen=True, slots=True)
class Client:
    name: str
    tty: str
    activity: int
    width: int
    height: int
    is_control: bool  # as iTerm2 is: its terminal carries a protocol, and tmux draws nothing there
    is_read_only: bool


async def list_clients(batches: Batches) -> list[Client]:
    clients = []
    for line in (await batches.run(command("list-clients", "-F", _CLIENT))).splitlines():
        *numbers, tty, name = line.split("\t", 6)
        activity, width, height, is_control, is_read_only = (int(number or 0) for number in numbers)
        clients.append(Client(name, tty, activity, width, height, bool(is_control), bool(is_read_only)))
    return clients


async def show_message(batches: Batches, text: str, *, message: bool, bell: bool) -> None:
    clients = [client for client in await list_clients(batches) if not client.is_control]
    if message and clients:
        # On 3.2, -c takes no argument, so only the latest client can be told.
        targets = [("-c", client.name) for client in clients] if batches.server.version > (3, 2) else [()]
        shown = as_text(without_controls(text)[:400])
        await batches.run("\n".join(command("display", *to, "-d", _MESSAGE_MS, "--", shown) for to in targets))
    for client in clients if bell else ():
        with contextlib.suppress(OSError):
            terminal = os.open(client.tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
            try:
                os.write(terminal, b"\a")
            finally:
                os.close(terminal)

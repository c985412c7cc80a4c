"""Show a message or a menu to the people who are attached."""

import asyncio
import contextlib
import os
import time
from dataclasses import dataclass

from herd_hooks.engine.effects import Menu
from herd_hooks.engine.observe.states import PERSON_TYPING
from herd_hooks.rules.templates import without_controls
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import TmuxError, as_text, command

MENU_LASTS = 3600
TYPED_ANSWER_LASTS = 300
_MESSAGE_MS = "6000"


@dataclass(frozen=True, slots=True)
class Client:
    name: str
    tty: str
    activity: int


async def list_clients(batches: Batches) -> list[Client]:
    lines = (await batches.run("list-clients -F '#{client_activity}\t#{client_tty}\t#{client_name}'")).splitlines()
    return [Client(name, tty, int(activity)) for activity, tty, name in (line.split("\t", 2) for line in lines)]


async def tell(batches: Batches, text: str, *, message: bool, bell: bool) -> None:
    clients = await list_clients(batches)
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


async def ask(batches: Batches, menu: Menu) -> str | None:
    """The value that the person picked or typed. It opens only in a pause, or their next key would answer it."""
    while True:
        client = max(await list_clients(batches), key=lambda each: each.activity, default=None)
        if client is None:
            raise TmuxError("nobody is attached to answer the menu")
        if time.time() - client.activity >= PERSON_TYPING:
            break
        await asyncio.sleep(1)
    pane, question = menu.pane, without_controls(menu.question).replace("#", "##")
    if not menu.options:
        prompt = f"{pane} {question}".replace(",", "‚")  # a comma would start a second prompt
        template = f'set -pt {await _target(batches, pane)} @herd-answer "{menu.token} %%%"'
        await batches.run(command("command-prompt", "-t", client.name, "-p", prompt, template), limit=MENU_LASTS)
        return await _typed_answer(batches, menu)
    items = [
        part
        for number, (label, _) in enumerate(menu.options)
        for part in (
            f" {without_controls(label).replace('#', '##')}",
            str(number + 1) if number < 9 else "",
            f"set -pt {pane} @herd-answer '{menu.token} {number}'",
        )
    ]
    opening = command("display-menu", "-c", client.name, "-t", pane, "-T", f" {pane} {question} ", *items)
    try:
        await batches.run(opening, limit=MENU_LASTS)
    except asyncio.CancelledError:  # the question has closed
        await batches.run(command("display-popup", "-C", "-c", client.name))
        raise
    picked = await _take_answer(batches, menu)
    return menu.options[int(picked)][1] if picked.isdigit() and int(picked) < len(menu.options) else None


async def _target(batches: Batches, pane: str) -> str:
    """A name without `%`, which command-prompt would replace with the answer."""
    return (await batches.run(f"display -pt {pane} '#{{window_id}}.#{{pane_index}}'")).strip()


async def _typed_answer(batches: Batches, menu: Menu) -> str | None:
    """On 3.2, command-prompt returns before the person has answered, and nothing tells that they dismissed it."""
    for _ in range(TYPED_ANSWER_LASTS if batches.server.version < (3, 3) else 0):
        if answer := await _take_answer(batches, menu):
            return answer
        await asyncio.sleep(1)
    return await _take_answer(batches, menu) or None


async def _take_answer(batches: Batches, menu: Menu) -> str:
    """The token keeps a late answer to an earlier menu from counting for this one."""
    said = await batches.run(f"show -pqvt {menu.pane} @herd-answer ; set -pqut {menu.pane} @herd-answer")
    return without_controls(said.rstrip("\n").partition(f"{menu.token} ")[2])

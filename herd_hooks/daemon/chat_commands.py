"""The commands of a chat. Each asks the daemon as the command line does, so call them in a thread.

None takes an option, so none can set a check, run a program or force an answer.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from herd_hooks.client import requests, steering
from herd_hooks.client.asking import ask
from herd_hooks.client.queue import send_to
from herd_hooks.errors import HerdError
from herd_hooks.notify.replies import RUNS_A_COMMAND, would_run_a_command
from herd_hooks.text.naming import HOST_NAME, address
from herd_hooks.text.questions import who

_PANE = re.compile(f"(?:{HOST_NAME}/)?%[0-9]+")
_HELP = """To answer a question, press one of its buttons or reply to its message.

/status lists the agents.
/pause and /resume hold and release all automatic keys on every host, or those of one pane: /pause %3
/send %3 TEXT queues a task for that agent."""


def run_command(socket: str, name: str, argument: str) -> str:
    """Carry out a command, and return what to tell the person, also if it fails."""
    if name not in _COMMANDS:
        return _HELP
    try:
        return _COMMANDS[name](socket, argument.strip())
    except HerdError as error:
        return f"/{name} did not work: {error}."


def _status(socket: str, _: str) -> str:
    status = ask(socket, requests.Status(all=True))
    lines = [status["summary"] or "Nothing waits for you."]
    lines += [f"Broken: {problem}" for problem in status["problems"]]
    lines += [
        f"{host['name']} cannot be reached: {host['reason']}" for host in status["hosts"] if not host["reachable"]
    ]
    return "\n".join([*lines, *map(_pane_line, _agents(status))])


def _agents(status: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [pane for pane in status["panes"] if pane["agent"] and pane["mode"] != "off"]


def _pane_line(pane: Mapping[str, Any]) -> str:
    facts = [pane["state"], "paused" if pane["paused"] else "", f"{pane['queued']} queued" if pane["queued"] else ""]
    return f"{who(pane)}: {', '.join(filter(None, facts))}"


def _set_paused(socket: str, pane: str, *, paused: bool) -> str:
    done = "Paused" if paused else "Resumed"
    if pane and not _PANE.fullmatch(pane):
        raise HerdError("name a pane as /status shows it, such as %3, or nothing for all")
    ask(socket, requests.SetPaused(pane, paused))
    if pane:
        return f"{done} {pane}."
    reached, missed = steering.set_paused_elsewhere(socket, paused)
    lines = [
        f"{done} every pane{' here' if reached or missed else ''}{''.join(f', and on {host}' for host in reached)}."
    ]
    return "\n".join([*lines, *(f"{host} was not reached: {reason}" for host, reason in missed.items())])


def _send(socket: str, argument: str) -> str:
    """Queue a task. The pane may be left out while there is only one agent."""
    pane, *rest = argument.split(maxsplit=1) or [""]
    text = "".join(rest)
    if not _PANE.fullmatch(pane):
        agents = _agents(ask(socket, requests.Status(all=True)))
        if len(agents) != 1:
            raise HerdError("name the agent first, as in /send %3 Fix the tests; /status lists them")
        pane, text = address(agents[0]), argument
    if would_run_a_command(text):
        raise HerdError(RUNS_A_COMMAND)
    (queued,) = send_to(socket, [pane], text)
    held = f"; {queued['held']}" if queued["held"] else ""
    return f"Queued for {pane}, in place {queued['place']}{held}."


_COMMANDS: dict[str, Callable[[str, str], str]] = {
    "status": _status,
    "pause": partial(_set_paused, paused=True),
    "resume": partial(_set_paused, paused=False),
    "send": _send,
}

"""Ask a running daemon about its panes, answer their questions, and queue tasks for them.

Without `socket`, the daemon is the one that tmux would pick. Results are plain dicts, in the shapes of docs/api.md.
"""

from collections.abc import Iterator
from typing import Any

from herd_hooks.client import requests
from herd_hooks.client.asking import ask, ask_each
from herd_hooks.client.control import NotRunningError
from herd_hooks.client.queue import agents_in, send_to, wait_until
from herd_hooks.client.steering import find_pane
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.address import find_socket


def get_status(*, all_hosts: bool = False, socket: str | None = None) -> dict[str, Any]:
    return dict(ask(find_socket(socket), requests.Status(all_hosts)))


def list_questions(*, socket: str | None = None) -> list[dict[str, Any]]:
    """The open questions, oldest first."""
    return list(map(dict, ask(find_socket(socket), requests.Inbox())["questions"]))


def answer_question(
    question: str,
    yes: bool | None = None,
    *,
    option: str | None = None,
    text: str | None = None,
    force: bool = False,
    always: bool = False,
    socket: str | None = None,
) -> dict[str, Any]:
    """Answer by id, or by a pane's id. Returns the question once the answer has taken effect.

    With `always`, a yes also allows just that command in its project from now on.
    """
    reply = {"yes": yes, "option": option, "text": text, "force": force, "always": always}
    return dict(ask(find_socket(socket), requests.Answer(question, "script", reply))["answered"])


def follow_events(*, socket: str | None = None) -> Iterator[dict[str, Any]]:
    """Log entries as they happen, from this call until the daemon ends; then it raises HerdError."""
    messages = ask_each(find_socket(socket), requests.Events())
    next(messages, None)  # the daemon's word that nothing from now on is missed

    def entries() -> Iterator[dict[str, Any]]:
        yield from (message["log"] for message in messages)
        raise NotRunningError("the daemon has ended; follow again, and use `read_log` for what came between")

    return entries()


def send_message(
    text: str, *panes: str, project: str | None = None, session: str | None = None, socket: str | None = None
) -> list[dict[str, Any]]:
    """Queue the text for the panes, and for the agents of a project or session. Returns the queued messages."""
    socket = find_socket(socket)
    if not (panes or project or session):
        raise HerdError("name a pane, a project or a session")
    wanted = [*(find_pane(socket, pane) for pane in panes), *agents_in(socket, project=project, session=session)]
    return list(map(dict, send_to(socket, wanted, text)))


def list_queue(*, all_hosts: bool = False, socket: str | None = None) -> list[dict[str, Any]]:
    return list(map(dict, ask(find_socket(socket), requests.Queue(all_hosts))["queue"]))


def remove_message(message: str, *, socket: str | None = None) -> None:
    ask(find_socket(socket), requests.Dequeue([message]))


def wait_for_state(pane: str, *states: str, timeout: float | None = None, socket: str | None = None) -> dict[str, Any]:
    """Returns the pane's status. Raises HerdError when the time is up or the pane closes."""
    socket = find_socket(socket)
    return dict(wait_until(socket, find_pane(socket, pane), list(states or ["idle"]), timeout))

"""Ask a running daemon what its panes do and ask, and answer. Without `socket`, it is the one that tmux would pick."""

from collections.abc import Iterator
from typing import Any

from herd_hooks.client import control
from herd_hooks.system.machine.address import find_socket


def get_status(*, all_hosts: bool = False, socket: str | None = None) -> dict[str, Any]:
    return control.request(find_socket(socket), "status", all=all_hosts)


def list_questions(*, socket: str | None = None) -> list[dict[str, Any]]:
    """The open questions, oldest first."""
    questions: list[dict[str, Any]] = control.request(find_socket(socket), "inbox")["questions"]
    return questions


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
    return control.answer(find_socket(socket), question, "cli", **reply)


def follow_events(*, socket: str | None = None) -> Iterator[dict[str, Any]]:
    """Log entries as they happen, from this call until the daemon ends; then it raises HerdError."""
    messages = control.replies(find_socket(socket), "events")
    next(messages, None)  # the daemon's word that nothing from now on is missed

    def entries() -> Iterator[dict[str, Any]]:
        yield from (message["log"] for message in messages)
        raise control.NotRunningError("the daemon has ended; follow again, and use `read_log` for what came between")

    return entries()

"""The inbox's requests: list the open questions, and answer one through the engine's door."""

import asyncio
from typing import Any

from pydantic import TypeAdapter

from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.tickets import Tickets
from herd_hooks.engine.act.answers import CLOSED
from herd_hooks.engine.events import Answerer, Reply
from herd_hooks.engine.facts import Checkout
from herd_hooks.engine.queries import Queries
from herd_hooks.errors import HerdError, NeedsForceError
from herd_hooks.log import events as logged
from herd_hooks.system.machine.waiting import await_for
from herd_hooks.text.naming import address

Message = dict[str, Any]

NO_KEY = ", so no key was sent; `herd-hooks inbox` lists the open ones"
_RELOADS_WITHIN = 5


def list_questions(engine: Queries) -> list[Message]:
    return [{"id": question["id"], "host": None} | question for question in engine.questions()]


def pick_question(questions: list[Message], wanted: str, host: str | None = None) -> Message | None:
    """By its id, or by the pane that has just this one."""
    found = [each for each in questions if wanted in (each["id"], each["pane"])]
    if wanted.startswith("%") and len(found) != 1:
        ids, pane = ", ".join(each["id"] for each in found), address({"host": host, "pane": wanted})
        raise HerdError(f"{pane} has several questions; name one of {ids}" if found else f"{pane} asks nothing")
    return found[0] if found else None


async def answer(engine: Queries, tickets: Tickets, journal: Journal, asked: Message) -> Message:
    """`question` is an id, or a pane's id for its one question. Returns the question that was answered."""
    by, reply = TypeAdapter(tuple[Answerer, Reply]).validate_python((asked["by"], asked["reply"]))
    wanted = asked["question"]
    found = list(filter(None, [pick_question(list_questions(engine), wanted)]))
    if reply.always and found and found[0]["takes_always"]:
        await _allow(engine, journal, found[0], preview=True)
    elif reply.always and not found:
        raise HerdError(CLOSED + NO_KEY)
    ended = await tickets.answer(found[0]["id"] if found else wanted, by, reply)
    if ended.needs_force:
        raise NeedsForceError(ended.error)
    if ended.error:
        raise HerdError(ended.error + NO_KEY * (ended.error == CLOSED))
    if reply.always:
        await _allow(engine, journal, found[0], preview=False)
    return {"answered": found[0] if found else {"id": wanted}}


async def _allow(engine: Queries, journal: Journal, question: Message, *, preview: bool) -> None:
    """The preview comes before the key and the write after it, so an answer that fails allows nothing."""
    from herd_hooks.system.config.allowing import allow_in_project

    root, command = question["project"], question["subject"].strip()
    try:
        change = await asyncio.to_thread(allow_in_project, engine.config, root, command, preview=preview)
    except HerdError as error:
        outcome = "no key was sent, as it cannot be" if preview else "the yes was sent, but it could not be"
        raise HerdError(f"{outcome} allowed for good: {error}") from None
    if change.files and not preview:
        journal.log(logged.Daemon(f"{command!r} is allowed in {root} from now on"), question["pane"])
        await await_for(lambda: command in engine.config.policy_for(root, Checkout()).exact, _RELOADS_WITHIN)

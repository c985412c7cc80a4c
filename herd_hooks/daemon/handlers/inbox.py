"""The `answer` request: find the question, and pass the answer through the engine's door."""

import asyncio
from dataclasses import dataclass

from herd_hooks.client import replies, requests
from herd_hooks.client.validation import read_argument
from herd_hooks.daemon.handlers.serving import handles
from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.tickets import Tickets
from herd_hooks.engine.act.answers import CLOSED
from herd_hooks.engine.events import Answerer, Reply
from herd_hooks.engine.facts import Checkout
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.status_types import QuestionStatus
from herd_hooks.errors import HerdError, NeedsForceError, PartlyAnsweredError
from herd_hooks.log import events as logged
from herd_hooks.system.machine.waiting import await_for
from herd_hooks.text.naming import address

NO_KEY = ", so no key was sent; `herd-hooks inbox` lists the open ones"
_RELOADS_WITHIN = 5


def pick_question(questions: list[QuestionStatus], wanted: str, host: str | None = None) -> QuestionStatus | None:
    """Find a question by its id, or by the pane that has just this one."""
    found = [each for each in questions if wanted in (each["id"], each["pane"])]
    if wanted.startswith("%") and len(found) != 1:
        ids, pane = ", ".join(each["id"] for each in found), address({"host": host, "pane": wanted})
        raise HerdError(f"{pane} has several questions; name one of {ids}" if found else f"{pane} asks nothing")
    return found[0] if found else None


@dataclass(frozen=True, kw_only=True)
class InboxHandlers:
    engine: Queries
    tickets: Tickets
    journal: Journal

    @handles
    async def answer(self, asked: requests.Answer) -> replies.Answered:
        by, reply = read_argument(tuple[Answerer, Reply], (asked.by, asked.reply))
        question = pick_question(self.engine.questions(), asked.question)
        if reply.always and not question:
            raise HerdError(CLOSED + NO_KEY)
        if reply.always and question and question["takes_always"]:
            await _allow(self.engine, self.journal, question, preview=True)
        ended = await self.tickets.answer(question["id"] if question else asked.question, by, reply)
        if ended.needs_force:
            raise NeedsForceError(ended.error)
        if ended.is_partial:
            raise PartlyAnsweredError(f"the no has arrived, but not its reason: {ended.error}")
        if ended.error:
            raise HerdError(CLOSED + NO_KEY if ended.error == CLOSED else ended.error)
        if reply.always and question:
            await _allow(self.engine, self.journal, question, preview=False)
        return {"answered": question or {"id": asked.question}}


async def _allow(engine: Queries, journal: Journal, question: QuestionStatus, *, preview: bool) -> None:
    """The preview comes before the key and the write after it, so an answer that fails allows nothing."""
    from herd_hooks.system.config.allowing import allow_in_project

    root, command = question["project"] or "", (question["subject"] or "").strip()
    try:
        change = await asyncio.to_thread(allow_in_project, engine.config, root, command, preview=preview)
    except HerdError as error:
        outcome = "no key was sent, as it cannot be" if preview else "the yes was sent, but it could not be"
        raise HerdError(f"{outcome} allowed for good: {error}") from None
    if change.files and not preview:
        journal.log(logged.Daemon(f"{command!r} is allowed in {root} from now on"), question["pane"])
        await await_for(lambda: command in engine.config.policy_for(root, Checkout()).exact, _RELOADS_WITHIN)

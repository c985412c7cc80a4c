"""The inbox's requests: list the open questions, and answer one through the engine's door."""

from typing import Any

from pydantic import TypeAdapter

from herd_hooks.daemon.driver import Driver
from herd_hooks.engine.act.answers import CLOSED
from herd_hooks.engine.events import Answerer, Reply
from herd_hooks.errors import HerdError, NeedsForceError

Message = dict[str, Any]


def list_questions(driver: Driver) -> list[Message]:
    return [{"id": question["id"], "host": None} | question for question in driver.engine.questions()]


async def answer(driver: Driver, asked: Message) -> Message:
    """`question` is an id, or a pane's id for its one question. Returns the question that was answered."""
    by, reply = TypeAdapter(tuple[Answerer, Reply]).validate_python((asked["by"], asked["reply"]))
    wanted = asked["question"]
    found = [each for each in list_questions(driver) if wanted in (each["id"], each["pane"])]
    if wanted.startswith("%") and len(found) != 1:
        ids = ", ".join(each["id"] for each in found)
        raise HerdError(f"{wanted} has several questions; name one of {ids}" if found else f"{wanted} asks nothing")
    ended = await driver.answer(found[0]["id"] if found else wanted, by, reply)
    if ended.needs_force:
        raise NeedsForceError(ended.error)
    if ended.error:
        fix = ", so no key was sent; `herd-hooks inbox` lists the open ones" * (ended.error == CLOSED)
        raise HerdError(ended.error + fix)
    return {"answered": found[0] if found else {"id": wanted}}

"""Answers and tasks whose reply a broken link has lost. Each is kept until its host has said what became of it."""

import asyncio
import contextlib
from collections.abc import Mapping
from typing import NamedTuple

from herd_hooks.client import replies, requests
from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.hosts.link import Link
from herd_hooks.engine.act.clearance import plain_label
from herd_hooks.errors import HerdError
from herd_hooks.store.unconfirmed import Unconfirmed, read_unconfirmed, replace_unconfirmed

_ASK_AGAIN_AFTER = 2


class Outcome(NamedTuple):
    has_happened: bool
    words: str


async def find_outcome(links: Mapping[str, Link], request: Unconfirmed) -> Outcome:
    """Waits for as long as the host is away."""
    while link := links.get(request.host):
        if await link.reached_within(_ASK_AGAIN_AFTER):
            with contextlib.suppress(HerdError):
                return judge_outcome(request, await link.ask(requests.Outcome(request.about, request.limit)))
            await asyncio.sleep(_ASK_AGAIN_AFTER)
    return Outcome(False, f"nothing is known of {request.label}, as the host was removed")


def judge_outcome(request: Unconfirmed, found: replies.Outcome) -> Outcome:
    entry = found["entry"]
    if found["is_open"]:
        return Outcome(False, f"{request.label} was not given, and no key was sent; the question is still open")
    if not request.by:
        return Outcome(entry is not None, f"{request.label} was {'not queued' if entry is None else 'queued'}")
    if entry is None:
        return Outcome(False, f"{request.label} is not in that host's log, and the question has gone; look at the pane")
    said = entry.get("answer")
    is_same = entry.get("approves") in (request.yes, None) or request.yes is None
    is_same &= request.option is None or entry.get("kind") in ("ask", "prompt") or _are_alike(request.option, said)
    if entry.get("by") == request.by and is_same:
        return Outcome(True, f"{request.label} was given, once: {said!r}")
    how = f"was answered by {entry.get('by')}" if entry.get("by") != "pane" else "closed at the pane"
    return Outcome(False, f"{request.label} was not given, and no key was sent; the question {how}")


def _are_alike(option: str, said: str | None) -> bool:
    return plain_label(option) == plain_label(said or "")


class UnconfirmedRequests:
    """Each is in the store from before it leaves, so that it also outlives this daemon."""

    def __init__(self, committer: Committer) -> None:
        self._committer = committer
        committer.commit()  # what an earlier hub of this daemon has left pending
        with committer.store.reading() as db:
            self.open = read_unconfirmed(db)

    def add(self, request: Unconfirmed) -> None:
        self.open.append(request)
        self._save()

    def remove(self, request: Unconfirmed) -> None:
        self.open.remove(request)
        self._save()

    def _save(self) -> None:
        self._committer.put(UnconfirmedRequests, lambda db: replace_unconfirmed(db, self.open))
        self._committer.commit()

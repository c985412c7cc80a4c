"""Answers and messages whose reply a broken link has lost. Each is kept until its host has said what became of it."""

import asyncio
import contextlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from herd_hooks.daemon.hosts.link import Link
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.act.clearance import plain_label
from herd_hooks.errors import HerdError
from herd_hooks.log import events as logged
from herd_hooks.system.machine.files import write_atomically

Message = dict[str, Any]

_VERSION = 1
_ASK_AGAIN_AFTER = 2


@dataclass(frozen=True)
class Unconfirmed:
    host: str
    pane: str
    about: str  # the id of the question or the message
    limit: float  # on the host's clock; the request cannot begin after it
    by: str | None = None  # of an answer, as are the rest
    yes: bool | None = None
    option: str | None = None

    @property
    def label(self) -> str:
        return f"{'the answer to' if self.by else 'the message'} {self.about} in {self.host}/{self.pane}"


class Outcome(NamedTuple):
    has_happened: bool
    words: str


async def find_outcome(links: Mapping[str, Link], request: Unconfirmed) -> Outcome:
    """Waits for as long as the host is away."""
    while link := links.get(request.host):
        if await link.reached_within(_ASK_AGAIN_AFTER):
            with contextlib.suppress(HerdError):
                return judge_outcome(
                    request, await link.ask({"request": "fate", "about": request.about, "limit": request.limit})
                )
            await asyncio.sleep(_ASK_AGAIN_AFTER)
    return Outcome(False, f"nothing is known of {request.label}, as the host was removed")


def judge_outcome(request: Unconfirmed, found: Message) -> Outcome:
    entry = found["entry"]
    if found["is_open"]:
        return Outcome(False, f"{request.label} was not given, and no key was sent; the question is still open")
    if not request.by:
        return Outcome(entry is not None, f"{request.label} was {'not ' * (entry is None)}queued")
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
    """On disk from before the request leaves, so that they also outlive this daemon. They hold no typed text."""

    def __init__(self, path: Path, journal: Journal) -> None:
        self._path, self._journal = path, journal
        self.open: list[Unconfirmed] = []
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            if (stored := orjson.loads(path.read_bytes()))["version"] == _VERSION:
                self.open = [Unconfirmed(**each) for each in stored["doubts"]]

    def add(self, request: Unconfirmed) -> None:
        self.open.append(request)
        self._save()

    def remove(self, request: Unconfirmed) -> None:
        self.open.remove(request)
        self._save()

    def _save(self) -> None:
        content = orjson.dumps({"version": _VERSION, "doubts": list(map(asdict, self.open))})
        try:
            write_atomically(self._path, content, durable=False)
        except OSError as error:
            self._journal.log_once(logged.Warning(f"cannot write {self._path}: {error.strerror}; free some space"))

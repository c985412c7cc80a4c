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
from herd_hooks.system.host.files import write_atomically

Message = dict[str, Any]

_VERSION = 1
_ASK_AGAIN_AFTER = 2


@dataclass(frozen=True)
class Doubt:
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


async def find_outcome(links: Mapping[str, Link], doubt: Doubt) -> Outcome:
    """Waits for as long as the host is away."""
    while link := links.get(doubt.host):
        if await link.reached_within(_ASK_AGAIN_AFTER):
            with contextlib.suppress(HerdError):
                return judge_fate(
                    doubt, await link.ask({"request": "fate", "about": doubt.about, "limit": doubt.limit})
                )
            await asyncio.sleep(_ASK_AGAIN_AFTER)
    return Outcome(False, f"nothing is known of {doubt.label}, as the host was removed")


def judge_fate(doubt: Doubt, fate: Message) -> Outcome:
    entry = fate["entry"]
    if fate["is_open"]:
        return Outcome(False, f"{doubt.label} was not given, and no key was sent; the question is still open")
    if not doubt.by:
        return Outcome(entry is not None, f"{doubt.label} was {'not ' * (entry is None)}queued")
    if entry is None:
        return Outcome(False, f"{doubt.label} is not in that host's log, and the question has gone; look at the pane")
    said = entry.get("answer")
    is_same = entry.get("approves") in (doubt.yes, None) or doubt.yes is None
    is_same &= doubt.option is None or entry.get("kind") in ("ask", "prompt") or _are_alike(doubt.option, said)
    if entry.get("by") == doubt.by and is_same:
        return Outcome(True, f"{doubt.label} was given, once: {said!r}")
    how = f"was answered by {entry.get('by')}" if entry.get("by") != "pane" else "closed at the pane"
    return Outcome(False, f"{doubt.label} was not given, and no key was sent; the question {how}")


def _are_alike(option: str, said: str | None) -> bool:
    return plain_label(option) == plain_label(said or "")


class Doubts:
    """On disk from before the request leaves, so that they also outlive this daemon. They hold no typed text."""

    def __init__(self, path: Path, journal: Journal) -> None:
        self._path, self._journal = path, journal
        self.open: list[Doubt] = []
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            if (stored := orjson.loads(path.read_bytes()))["version"] == _VERSION:
                self.open = [Doubt(**each) for each in stored["doubts"]]

    def add(self, doubt: Doubt) -> None:
        self.open.append(doubt)
        self._save()

    def remove(self, doubt: Doubt) -> None:
        self.open.remove(doubt)
        self._save()

    def _save(self) -> None:
        content = orjson.dumps({"version": _VERSION, "doubts": list(map(asdict, self.open))})
        try:
            write_atomically(self._path, content, durable=False)
        except OSError as error:
            self._journal.say_once("warning", f"cannot write {self._path}: {error.strerror}; free some space")

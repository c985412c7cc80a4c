"""Decide when each conversation is counted, and hand the engine the results.

One is counted when its pane's state changes, when one of its files does, and once more after it has ended. While it
works it is also counted every few seconds, for a file that is new or is on a disk that reports no changes.
"""

import asyncio
import contextlib
import math
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from herd_hooks.daemon.background import Background
from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.usage.counting import Counter, Followed
from herd_hooks.daemon.usage.watching import FolderWatch
from herd_hooks.engine.events import Counted, Event
from herd_hooks.engine.facts import Checkout
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.usage import BUDGET_PERIOD, RECORD_LAGS, Accounts, Bill, Count, Spent, Subject, Window
from herd_hooks.rules.settings import Settings
from herd_hooks.store import usage as stored
from herd_hooks.store.database import StoreError, read_store
from herd_hooks.system.machine import clock
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.system.usage.finding import Finder, home_of
from herd_hooks.system.usage.prices import ListPrices

_WHILE_WORKING = 10
_SUM_ALL_EVERY = 60  # as requests leave the budget's period
_MOST_WARNINGS = 200
_PAUSE = 0.2  # between two rounds, so that a round serves many panes


class Meter:
    def __init__(
        self,
        engine: Queries,
        feed: Callable[[Event], object],
        committer: Committer,
        background: Background,
        server: str,
        warn: Callable[[str], None],
    ) -> None:
        self._engine, self._feed, self._committer = engine, feed, committer
        self._warn, self._warned = warn, set[str]()
        self._counter = Counter(committer, server, ListPrices())
        self._watch = FolderWatch(background, self._note_files)
        self._followed: dict[str, Followed] = {}  # by pane
        self._ended: list[Followed] = []
        self._spent: dict[int, Spent] = {}  # by stay
        self._summed_at = -math.inf  # on the wall clock
        self._summed_all_at, self._accounts_due = -math.inf, 0.0
        self._settings: Settings | None = None
        self._woken = asyncio.Event()
        committer.on_loss.append(self.count_all)

    def note_pane(self, pane: str) -> None:
        subject, known = self._engine.usage_subject(pane), self._followed.get(pane)
        if known and subject == known.subject:
            return
        if known and not (subject and _identity(subject) == _identity(known.subject)):
            known.due = clock.steady() + RECORD_LAGS
            self._ended.append(self._followed.pop(pane))
            known = None
        if known and subject:
            known.subject, known.due = subject, min(known.due, subject.complete_at)
        elif subject and (record := self._engine.config.profile(subject.conversation.agent).usage):
            home = home_of(record, dict(subject.conversation.launch.variables))
            self._followed[pane] = Followed(subject, record, home)
        self._woken.set()

    def count_all(self) -> None:
        """Count and sum everything anew, as the settings, a profile or the store has changed."""
        for pane, followed in list(self._followed.items()):
            followed.due = 0
            if followed.record != self._engine.config.profile(followed.subject.conversation.agent).usage:
                del self._followed[pane]
        for pane in self._engine.pane_ids():
            self.note_pane(pane)
        self._settings = None
        self.note_accounts()

    def note_accounts(self) -> None:
        self._accounts_due = 0
        self._woken.set()

    def take_windows(self, pane: str, windows: Iterable[Window]) -> None:
        """Keep what an agent has told its status line."""
        self.note_pane(pane)
        if followed := self._followed.get(pane):
            write = partial(stored.save_windows, plan=followed.plan, windows=list(windows))
            self._committer.put(("windows", pane), write, self.note_accounts)

    async def run(self) -> None:
        self.count_all()
        while True:
            self._woken.clear()
            due = min([self._accounts_due, *(each.due for each in (*self._followed.values(), *self._ended))])
            if (left := due - clock.steady()) > 0:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(None if left == math.inf else left):
                        await self._woken.wait()
                continue
            await self._count_due()
            await asyncio.sleep(_PAUSE)

    async def _count_due(self) -> None:
        began, finder, settings = clock.steady(), Finder(), self._engine.config.settings
        if settings is not self._settings:
            self._settings, self._summed_all_at, self._accounts_due = settings, -math.inf, 0
            for followed in self._followed.values():
                followed.bill = None
        due = [each for each in (*self._ended, *self._followed.values()) if each.due <= began]
        self._ended = [each for each in self._ended if each not in due]
        has_news = settings.has_budget or self._accounts_due < math.inf
        self._accounts_due = math.inf
        for followed in due:
            followed.due, bill = _next_due(followed.subject, began), followed.bill
            await self._counter.count(followed, finder, settings.prices)
            has_news |= followed.bill is not bill or bool(followed.problem)
            if followed.problem and followed.bill is None:  # the store or the prices have failed, which may pass
                followed.due = min(followed.due, began + _SUM_ALL_EVERY)
        counts = {pane: _count_of(each, began) for pane, each in self._followed.items() if each in due}
        try:
            accounts = await in_own_thread(partial(self._read_accounts, settings)) if has_news else None
        except StoreError:
            accounts, self._accounts_due = None, began + _SUM_ALL_EVERY
        self._feed(Counted(counts, accounts))
        self._warn_of_problems()
        if self._spent:
            self._accounts_due = min(self._accounts_due, self._summed_all_at + _SUM_ALL_EVERY)
        self._watch_files()

    def _warn_of_problems(self) -> None:
        for problem in self._engine.usage_problems():
            if problem not in self._warned and len(self._warned) < _MOST_WARNINGS:
                self._warned.add(problem)
                self._warn(problem)

    def _read_accounts(self, settings: Settings) -> Accounts:
        now = time.time()
        with read_store(self._committer.store.folder, stored.PART) as db:
            accounts = Accounts(stored.read_windows(db))
            if not settings.has_budget:
                self._spent = {}
                return accounts
            since = now - BUDGET_PERIOD
            if clock.steady() >= self._summed_all_at + _SUM_ALL_EVERY or now < self._summed_at:
                self._spent, self._summed_at, self._summed_all_at = {}, since, clock.steady()
            for number, stay in stored.read_stays(db, self._summed_at).items():
                bill = stored.bill_of(db, [number], settings.prices, since)
                self._spent[number] = Spent(stay.folder, Checkout(stay.tree, stay.main), bill)
            self._summed_at = now
            return replace(accounts, spent=tuple(self._spent.values()), grants=stored.read_grants(db, since))

    def _watch_files(self) -> None:
        folders = {_folder(path) for each in self._followed.values() for path in each.files}
        new = self._watch.follow(folders)
        for followed in self._followed.values():
            if new and not new.isdisjoint(map(_folder, followed.files)):
                followed.due = min(followed.due, clock.steady() + RECORD_LAGS)

    def _note_files(self, paths: set[str]) -> None:
        """A file that is nobody's may be a new sub-agent's, a database's journal, or one that was moved."""
        strangers = paths.difference(*(each.files for each in self._followed.values()))
        folders, soon = set(map(_folder, strangers)), clock.steady() + RECORD_LAGS
        for followed in self._followed.values():
            if not paths.isdisjoint(followed.files):
                followed.due = 0
            elif not folders.isdisjoint(map(_folder, followed.files)):
                followed.due = min(followed.due, soon if followed.record.queries else soon + _WHILE_WORKING)
        self._woken.set()


def _folder(path: str) -> str:
    return os.path.dirname(path)  # noqa: PTH120


def _identity(subject: Subject) -> object:
    conversation = subject.conversation
    return conversation.id, conversation.agent, conversation.session, conversation.launch.variables


def _next_due(subject: Subject, now: float) -> float:
    if now < subject.complete_at:
        return subject.complete_at
    return now + _WHILE_WORKING if subject.is_working and subject.conversation.session else math.inf


def _count_of(followed: Followed, began: float) -> Count:
    conversation, bill = followed.subject.conversation, followed.bill or Bill()
    about = (followed.plan, bill, followed.bad_rows, followed.problem)
    return Count(conversation.id, conversation.session, began, *about)

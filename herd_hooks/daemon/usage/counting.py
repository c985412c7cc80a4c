"""Bring the store up to date with one conversation's record. Files are read and sums are made beside the loop."""

import asyncio
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from sqlite3 import Connection

from herd_hooks.daemon.committer import Committer
from herd_hooks.engine.usage import Bill, Subject
from herd_hooks.errors import HerdError
from herd_hooks.rules.settings import Price
from herd_hooks.screen.usage_profile import UsageRecord
from herd_hooks.store import usage as stored
from herd_hooks.store.database import read_store
from herd_hooks.system.machine import clock
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.system.usage.finding import Finder
from herd_hooks.system.usage.long_reads import read_anywhere
from herd_hooks.system.usage.prices import ListPrices
from herd_hooks.system.usage.reading import Batch
from herd_hooks.system.usage.records import Progress, Request
from herd_hooks.text.printable import without_surrogates
from herd_hooks.text.usage import COUNTS

_MOST_UNBILLED = 8  # an agent writes a few rows of a reply before the one that bills it
_MOST_BEFORE_ANY = 2
_PATIENCE = 20  # for one batch
_STORED_AT_ONCE = 100  # requests, which take the loop under a millisecond
_LEAVES_THE_LOOP = 0.002


@dataclass(slots=True, eq=False)
class Followed:
    """An agent's session in a pane, and what the last count found."""

    subject: Subject
    record: UsageRecord
    home: str
    due: float = 0  # on the steady clock
    main_files: list[str] = field(default_factory=list)
    files: dict[str, Progress] = field(default_factory=dict)
    bill: Bill | None = None  # None while it has to be summed again
    problem: str = ""

    @property
    def plan(self) -> str:
        return without_surrogates(f"{self.subject.conversation.agent} {self.home}")

    @property
    def bad_rows(self) -> int:
        return sum(each.bad for each in self.files.values())


class Counter:
    def __init__(self, committer: Committer, server: str, prices: ListPrices) -> None:
        self._committer, self._server, self._prices = committer, server, prices

    async def count(self, followed: Followed, finder: Finder, prices: Mapping[str, Price]) -> None:
        """What goes wrong becomes its `problem`."""
        if (session := followed.subject.conversation.session) is None:
            return
        before, failures = followed.problem, list[str]()
        is_bill_due = followed.subject.has_replied and clock.steady() >= followed.subject.complete_at
        batches = self._read(followed, session, finder, failures)
        try:
            while batch := await asyncio.wait_for(in_own_thread(partial(next, batches, None)), _PATIENCE):
                requests = list(batch.found.requests.values())
                if requests and followed.record.is_cumulative:
                    requests = _beyond(requests[-1], await in_own_thread(partial(self._sum, followed, session, {})))
                await self._store_batch(followed, session, batch, requests)
                followed.files[batch.path], followed.bill = batch.progress, None
            followed.problem = failures[0] if failures else _format_problem(followed.files, is_bill_due)
            if followed.problem != before:
                self._store(followed, session)
            if followed.bill is None:
                followed.bill = await in_own_thread(partial(self._sum, followed, session, prices))
        except HerdError as error:
            followed.problem = str(error)
        except TimeoutError:  # as on a disk that hangs, which must not keep the other conversations from their count
            followed.problem, followed.bill = f"its record in {without_surrogates(followed.home)} cannot be read", None

    def _read(self, followed: Followed, session: str, finder: Finder, failures: list[str]) -> Iterator[Batch]:
        record, home = followed.record, followed.home
        with read_store(self._committer.store.folder, stored.PART) as db:
            known = stored.read_progress(db, followed.subject.conversation.agent, session)
        followed.main_files = finder.main_files(record, home, session, followed.main_files)
        paths = [*followed.main_files, *finder.subagent_files(record, home, session, followed.main_files)]
        followed.files = files = {path: known.get(os.fsencode(path), Progress()) for path in paths}
        for path in paths:
            if record.document is not None and path not in followed.main_files:  # only a main one may name the model
                files[path] = replace(files[path], model=files[followed.main_files[0]].model)
            try:
                yield from read_anywhere(record, session, path, files[path])
            except FileNotFoundError:  # it has just been moved, and the next count finds it
                pass
            except OSError as error:
                failures.append(f"cannot read {without_surrogates(path)}: {error.strerror}")

    async def _store_batch(self, followed: Followed, session: str, batch: Batch, requests: list[Request]) -> None:
        """Store a few requests at a time, and the offset with the last. What a crash makes us read again is known.

        Keys are random. In any other order, each transaction would write a page for nearly each of its requests, and
        keystrokes would wait for those writes and for the checkpoints after them.
        """
        left = sorted(requests, key=attrgetter("key"))
        while len(left) > _STORED_AT_ONCE:
            self._store(followed, session, None, await self._prices.costs(left[:_STORED_AT_ONCE]))
            del left[:_STORED_AT_ONCE]
            await asyncio.sleep(_LEAVES_THE_LOOP)
        self._store(followed, session, batch, await self._prices.costs(left))

    def _store(
        self,
        followed: Followed,
        session: str,
        batch: Batch | None = None,
        priced: list[tuple[Request, float | None]] | None = None,
    ) -> None:
        (conversation, folder, checkout, project, *_), committer = followed.subject, self._committer
        tree, main, project = map(without_surrogates, (checkout.root, checkout.main, project))
        place = (self._server, conversation.pane, folder, tree, main, project)
        stay = stored.Stay(conversation.agent, session, conversation.id, *place, time.time(), followed.problem)

        def write(db: Connection) -> None:
            stored.save_requests(db, stored.save_stay(db, stay), priced or ())
            if batch:
                stored.save_windows(db, followed.plan, batch.found.windows.values())
                stored.save_progress(db, stay, os.fsencode(batch.path), batch.progress)

        committer.put(self, write)
        if not committer.commit():
            committer.withdraw(self)
            raise HerdError(f"its usage cannot be stored: {committer.failure}")

    def _sum(self, followed: Followed, session: str, prices: Mapping[str, Price]) -> Bill:
        with read_store(self._committer.store.folder, stored.PART) as db:
            return stored.bill_of(db, stored.stays_of_session(db, followed.subject.conversation.agent, session), prices)


def _beyond(total: Request, known: Bill) -> list[Request]:
    """What a conversation's running total adds to all that is stored of it."""
    fresh, output, read, write = (max(0, getattr(total, key) - getattr(known, key)) for key in COUNTS)
    rest = total._replace(input=fresh, output=output, cache_read=read, cache_write=write, cache_write_1h=0)
    return [rest] if rest.size else []


def _format_problem(files: Mapping[str, Progress], is_bill_due: bool) -> str:
    """Say so if the model has answered, but the record no longer tells at what cost."""
    unknown = [path for path, progress in files.items() if _is_unknown(progress)]
    if is_bill_due and not any(each.good for each in files.values()):
        unknown += [path for path, progress in files.items() if progress.offset]
    if not unknown:
        return ""
    path = without_surrogates(unknown[0])
    return f"the format of {path} is not understood; upgrade herd-hooks, unless its model's server reports no tokens"


def _is_unknown(progress: Progress) -> bool:
    if progress.good:
        return progress.unbilled >= _MOST_UNBILLED
    return max(progress.unbilled, progress.bad) > _MOST_BEFORE_ANY

"""The daemon's side of the log."""

import asyncio
import contextlib
import sys
import time
import traceback
from collections.abc import Callable
from sqlite3 import Connection

from herd_hooks.daemon.committer import Committer
from herd_hooks.engine.usage import BUDGET_PERIOD
from herd_hooks.guard.secrets import redact
from herd_hooks.log import events as logged
from herd_hooks.log.entries import Entry
from herd_hooks.store.events import Row, add_events, forget_some
from herd_hooks.store.log_writer import as_row
from herd_hooks.store.usage import forget_usage
from herd_hooks.store.work import forget_ended
from herd_hooks.system.machine import clock

MAX_UNSAVED = 5_000  # events that wait in memory while the store refuses them
_SAY_AGAIN_AFTER = 600
_FORGET_EVERY = 3600
_CLOCK_TOLERANCE = 60


class Journal:
    """Logs events. Each is in the next transaction, so all that led to a key is stored before the key leaves."""

    def __init__(self, committer: Committer, server: str | None = None) -> None:
        self.listeners: set[Callable[[Entry], None]] = set()
        self._committer, self._server = committer, server
        self._new: list[logged.Record] = []
        self._unannounced: list[Entry] = []
        self._unsaved: list[Row] = []
        self._written = 0  # of the unsaved, by the transaction under way
        self._lost = 0
        self._said: dict[tuple[str | None, str | None], float] = {}

    def add(self, record: logged.Record) -> None:
        if not self._new:  # redaction and listeners wait for the work in hand, or for the commit
            asyncio.get_running_loop().call_later(0.001, self._announce)
            self._committer.put("events", self._write, self._forget_written)
        self._new.append(record)

    def log(self, event: logged.Event, pane: str | None = None) -> None:
        self.add(logged.Record(time.time(), event, logged.Place(pane) if pane else None, clock.steady()))

    def log_once(self, event: logged.Event, pane: str | None = None, *, per_pane: bool = False) -> bool:
        """Log a trouble that would repeat, at most once in ten minutes."""
        now, key = time.monotonic(), (event.reason, pane if per_pane else None)
        self._said = {said: at for said, at in self._said.items() if at > now - _SAY_AGAIN_AFTER}
        if key in self._said:
            return False
        self._said[key] = now
        self.log(event, pane)
        return True

    def fault(self, pane: str | None, error: BaseException) -> None:
        trace = "".join(traceback.format_exception(error))
        reason = f"internal error, details in daemon.err: {trace.splitlines()[-1]}"
        if self.log_once(logged.Error(reason), pane, per_pane=True):
            with contextlib.suppress(OSError):  # on a full disk
                print(redact(trace), file=sys.stderr, flush=True)

    def flush(self) -> None:
        """Pass all events so far to the listeners and to the store."""
        self._announce()
        self._committer.commit()

    async def forget_old_events(self, keep_history: Callable[[], float]) -> None:
        """Delete what is past `keep_history`, but not by a clock that has just been set, as it may be wrong."""
        while True:
            began, offset = clock.steady(), time.time() - clock.steady()
            while (left := began + min(keep_history(), _FORGET_EVERY) - clock.steady()) > 0:
                await asyncio.sleep(min(left, 60))
            if abs(time.time() - clock.steady() - offset) < _CLOCK_TOLERANCE:
                self._forget_before(time.time(), keep_history())

    def _forget_before(self, now: float, keep_history: float) -> None:
        has_more = False

        def forget(db: Connection) -> None:
            nonlocal has_more
            has_more = forget_some(db, now, keep_history)
            forget_ended(db, now - keep_history)
            forget_usage(db, now - max(keep_history, BUDGET_PERIOD))

        def go_on() -> None:
            if has_more:
                self._forget_before(now, keep_history)

        self._committer.put("old events", forget, go_on)

    def _make_rows(self) -> None:
        new, self._new = self._new, []
        rows = [as_row(record._replace(server=self._server)) for record in new]
        self._unsaved += rows
        self._unannounced += [row.entry for row in rows]

    def _announce(self) -> None:
        self._make_rows()
        if self._committer.failure and len(self._unsaved) > MAX_UNSAVED:
            self._make_room()
        entries, self._unannounced = self._unannounced, []
        for entry in entries:
            for listener in list(self.listeners):
                listener(entry)

    def _make_room(self) -> None:
        """Drop all but the audit trail, and of that the oldest if it must be."""
        kept = [row for row in self._unsaved if row.shelf == "trail"][-MAX_UNSAVED * 4 // 5 :]
        self._lost += len(self._unsaved) - len(kept)
        self._unsaved = kept

    def _write(self, db: Connection) -> None:
        self._make_rows()
        add_events(db, self._unsaved)
        self._written = len(self._unsaved)

    def _forget_written(self) -> None:
        del self._unsaved[: self._written]
        lost, self._lost, self._written = self._lost, 0, 0
        if lost:
            self.log(logged.Warning(f"{lost:,} events are missing here, as the store could not be written", lost=lost))

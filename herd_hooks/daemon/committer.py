"""The daemon's one way to write to the store: all that is pending goes in one transaction, before any key leaves."""

import asyncio
import contextlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from sqlite3 import Connection

from herd_hooks.store.database import CorruptStoreError, Store, StoreError
from herd_hooks.system.machine.threads import in_own_thread

_COMMIT_WITHIN = 0.02
_RETRY_AFTER = 1
_SYNC_EVERY = 2


@dataclass(frozen=True, slots=True)
class _Pending:
    write: Callable[[Connection], object]
    on_committed: Callable[[], object] | None


class Committer:
    """Commits what the daemon's parts `put`. What a full disk refuses stays pending, and is tried again."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.failure: StoreError | None = None  # why the last commit failed
        self.on_failure: list[Callable[[], None]] = []  # after each commit that failed
        self.on_loss: list[Callable[[], None]] = []  # the store begins anew, so put again what is still in memory
        self.on_warning: Callable[[str], None] = lambda text: None
        self.on_fault: Callable[[Exception], None] = lambda error: None
        self._pending: dict[Hashable, _Pending] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._losses = 0
        self._is_unsynced, self._is_sync_urgent = asyncio.Event(), asyncio.Event()

    def put(
        self,
        key: Hashable,
        write: Callable[[Connection], object],
        on_committed: Callable[[], object] | None = None,
        *,
        at_once: bool = False,
    ) -> None:
        """Have `write` run in the next transaction, in place of a pending one with the same key.

        That is within 20 ms or, `at_once`, after the work in hand. A transaction may fail and run `write` again,
        so only `on_committed` may forget what was written.
        """
        self._pending[key] = _Pending(write, on_committed)
        if not self.failure:
            self._commit_in(0 if at_once else _COMMIT_WITHIN)

    def problems(self) -> list[str]:
        return [str(self.failure)] if self.failure else []

    def withdraw(self, key: Hashable) -> None:
        self._pending.pop(key, None)

    def commit(self) -> bool:
        """Commit all that is pending, now, without waiting for the disk. False if the store refused it."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if not self._pending:
            return True
        was_failing = self.failure is not None
        try:
            written = self._write_pending()
        except StoreError as error:
            self.failure, written = error, []
            self._commit_in(_RETRY_AFTER)
            for listener in self.on_failure:
                listener()
            if not was_failing:
                self.on_warning(f"{error}; until then nothing is saved, and no task is taken")
        else:
            self.failure = None
            self._is_unsynced.set()
        for each in written:
            if each.on_committed:
                each.on_committed()
        while self.store.warnings:
            self.on_warning(self.store.warnings.pop(0))
        return self.failure is None

    async def sync(self) -> None:
        """Return once what has been committed would outlive a power cut. Raises StoreError."""
        await in_own_thread(self.store.sync)

    def sync_soon(self) -> None:
        """Have what is committed brought to the disk without delay, but do not wait for it."""
        self._is_sync_urgent.set()

    async def keep_up(self) -> None:
        """Do in threads what waits for the disk: the check for damage, fsync and checkpoints."""
        await self._in_thread(self.store.verify)
        while True:
            await self._is_unsynced.wait()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_SYNC_EVERY):
                    await self._is_sync_urgent.wait()
            self._is_unsynced.clear()
            self._is_sync_urgent.clear()
            await self._in_thread(self.store.sync)
            await self._in_thread(self.store.checkpoint_if_due)

    def close(self) -> None:
        self.commit()
        if self._timer:
            self._timer.cancel()
        self.store.close()

    async def _in_thread(self, work: Callable[[], None]) -> None:
        losses = self.store.losses
        try:
            await in_own_thread(work)
        except CorruptStoreError:
            if losses == self.store.losses:  # else that file has been set aside meanwhile
                self.store.set_aside()
                self.put("a new store", lambda db: None, at_once=True)
        except StoreError:
            pass  # a commit meets the same trouble, and reports it

    def _commit_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if self._timer is None or loop.time() + seconds < self._timer.when():
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(seconds, self.commit)

    def _write_pending(self) -> list[_Pending]:
        try:
            return self._write_all_that_work()
        except CorruptStoreError:  # it has been set aside
            return self._write_all_that_work()

    def _write_all_that_work(self) -> list[_Pending]:
        """Run the transaction. A write with a fault of ours is left out, since it would block all others for good."""
        while True:
            running: list[Hashable] = []
            try:
                with self.store.transaction() as db:
                    if self._losses != self.store.losses:
                        self._losses = self.store.losses
                        for listener in self.on_loss:
                            listener()
                    batch = dict(self._pending)
                    for key, each in batch.items():
                        running = [key]
                        each.write(db)
                    running = []
            except StoreError:
                raise
            except Exception as error:
                if not running:
                    raise StoreError(f"cannot write {self.store.path}: {error}; move that file away") from error
                del self._pending[running[0]]
                self.on_fault(error)
            else:
                self._pending = {key: each for key, each in self._pending.items() if batch.get(key) is not each}
                return list(batch.values())

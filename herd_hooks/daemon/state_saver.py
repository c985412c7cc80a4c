"""Keep the engine's panes, conversations and tasks in the store, and hand them back to it after a restart."""

import contextlib
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from sqlite3 import Connection

from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.core import Engine
from herd_hooks.engine.events import Enqueue, Event, FoundLost, Gone
from herd_hooks.engine.usage import Grant
from herd_hooks.engine.work import SERVER_ENDED, UNSAVED, Conversation, Task, given_back
from herd_hooks.errors import HerdError
from herd_hooks.log import events as logged
from herd_hooks.store import panes, stops, usage, work
from herd_hooks.store.database import StoreError
from herd_hooks.store.marks import Marks
from herd_hooks.system.machine.files import write_atomically
from herd_hooks.system.tmux.batch import Batches

_UNSAVED_OPTION = "@herd-unsaved"  # holds the marks that even an empty file could not


class StateSaver:
    def __init__(
        self, engine: Engine, committer: Committer, batches: Batches, journal: Journal, feed: Callable[[Event], object]
    ) -> None:
        self._engine, self._committer, self._journal, self._feed = engine, committer, journal, feed
        self._tmux, self._server = batches.tmux, batches.server.identity
        self._marks = Marks(committer.store.path, self._server)
        self._unsaved: set[str] = set()
        self._marked: set[str] = set()
        self._marked_in_tmux: set[str] = set()
        committer.on_failure.append(self._mark_unsaved)
        committer.on_loss.append(self._save_all)

    def restore(self, living: Collection[str]) -> None:
        """Load what this server's last daemon has left, and what is left of servers that have ended."""
        states: dict[str, bytes] = {}
        found: list[work.OpenWork] = []
        pooled: list[tuple[str, Task]] = []
        servers, outdated = self._marks.servers(), self._marks.unsaved()
        try:
            with self._committer.store.reading() as db:
                states, found = panes.read_states(db, self._server), work.open_work(db)
                pooled = work.pool_tasks(db)
                servers, outdated = servers | panes.servers(db), outdated | panes.read_outdated(db)
                for question, state in stops.read_all(db).items():
                    self._load_stop(question, state)
        except StoreError as error:
            self._committer.on_warning(f"no saved state was loaded: {error}")
        self._marks.hold()
        self._marked_in_tmux = set(self._tmux.run("show", "-gqv", _UNSAVED_OPTION).split())
        self._marked = {pane for server, pane in outdated if server == self._server} | self._marked_in_tmux
        for pane in self._marked:
            self._engine.distrust_saved(pane)
        for pane, state in states.items():
            self._load(pane, state)
        ended = {server for server in servers | {each.server for each in found} if not self._is_alive(server)}
        # Such a pane may have taken any task of a pool, or of a lost agent.
        is_doubtful = bool(self._marked) or any(server in ended for server, _ in outdated)
        found = [each for each in found if not self._load_lost(each, ended, outdated, is_doubtful)]
        latest = {each.conversation.pane: each for each in found if each.server == self._server}
        for each in latest.values():
            self._engine.load_work(each.conversation, each.tasks)
        pool = [task for server, task in pooled if server == self._server or not self._is_alive(server)]
        if is_doubtful:
            self._drop_doubtful(pool)
        else:
            self._engine.load_pool(pool)
        left = [each for each in found if each.server in ended]
        self._give_back(left, SERVER_ENDED, outdated)
        replaced = [each for each in found if each.server == self._server and each not in latest.values()]
        self._give_back(replaced, "its agent has gone", outdated)
        for server in ended:
            remove = partial(panes.remove_server, server=server)
            self._committer.put(("server", server), remove, partial(self._marks.remove_server, server))
        for pane in sorted({*states, *latest, *self._marked} - set(living)):
            self._feed(Gone(pane))  # so that the person hears of what it left open
            self.save_pane(pane)

    def save_pane(self, pane: str, *, at_once: bool = False) -> None:
        self._unsaved.add(pane)
        self._committer.put(
            ("pane", pane), partial(self._write_pane, pane), partial(self._on_saved, pane), at_once=at_once
        )

    def save_work(self, record: Conversation | Task, server: str | None = None) -> None:
        write = partial(work.save, record=record, server=server or self._server)
        self._committer.put(("work", record.id), write, self._committer.sync_soon, at_once=isinstance(record, Task))

    def save_stop(self, question: str, state: bytes | None) -> None:
        write = partial(stops.save, question=question, state=state)
        self._committer.put(("stop", question), write, self._committer.sync_soon)

    def save_grant(self, grant: Grant) -> None:
        self._committer.put(grant, partial(usage.save_grant, grant=grant), self._committer.sync_soon)

    def enqueue(self, tasks: list[Task]) -> None:
        """Queue all of the tasks or none. They are stored first, so that one which is refused is never typed."""
        before = self._engine.open_tasks()
        for each in tasks:
            self.save_work(each)
        if not self._committer.commit():
            for each in tasks:
                self._committer.withdraw(("work", each.id))
                if each.id in before:
                    self.save_work(before[each.id])
            raise HerdError(f"nothing was queued: {self._committer.failure}")
        self._feed(Enqueue(tasks))

    def find_task(self, task_id: str) -> Task | None:
        self._committer.commit()
        with self._committer.store.reading() as db:
            return work.find_task(db, task_id)

    async def sync(self) -> None:
        """Return once the queue, as it is now, would outlive a power cut. Raises StoreError."""
        self._committer.commit()
        await self._committer.sync()

    def close(self) -> None:
        self._committer.commit()
        self._marks.release()

    def _is_alive(self, server: str) -> bool:
        return server == self._server or self._marks.is_alive(server)

    def _load_lost(
        self, found: work.OpenWork, ended: set[str], outdated: set[tuple[str, str]], is_doubtful: bool
    ) -> bool:
        """Hand the engine a conversation that can be resumed. Not if its tasks may have gone further than is stored."""
        conversation, has_server_ended = found.conversation, found.server in ended
        is_ours = conversation.is_lost and found.server == self._server
        is_open = conversation.is_lost or conversation.ended_at is None
        if not (is_ours or (has_server_ended and is_open)) or not self._engine.is_restorable(conversation, found.tasks):
            return False
        if (found.server, conversation.pane) in outdated and not conversation.is_lost:
            self._give_back([found], SERVER_ENDED, outdated)
            found.tasks = []
        elif is_doubtful and conversation.is_lost:
            self._drop_doubtful(found.tasks)
            found.tasks = []
        self._feed(FoundLost(conversation, found.tasks, has_server_ended))
        return True

    def _load_stop(self, question: str, state: bytes) -> None:
        try:
            self._engine.load_stop(state)
        except ValueError:
            self._journal.log(
                logged.Warning(f"the saved question {question} cannot be read, so it is not in the inbox")
            )

    def _load(self, pane: str, state: bytes) -> None:
        try:
            self._engine.load(pane, state)
        except ValueError:
            kept = self._committer.store.folder / f"pane-{pane}.unreadable"
            with contextlib.suppress(OSError):
                write_atomically(kept, state, durable=False)
            self._journal.log(logged.Warning(f"its saved state cannot be read, so it starts afresh; see {kept}"), pane)
            self.save_pane(pane)

    def _give_back(self, left: list[work.OpenWork], reason: str, outdated: set[tuple[str, str]]) -> None:
        """End conversations that are in no pane any more, and drop their tasks."""
        now = time.time()
        for each in left:
            if each.conversation.ended_at is None or each.conversation.is_lost:
                ended = replace(each.conversation, ended_at=now, ended_because=reason, is_lost=False)
                self.save_work(ended, each.server)
        tasks = [task for each in left for task in each.given_back(reason, now, outdated)]
        self._save_given_back(tasks, reason)

    def _drop_doubtful(self, tasks: list[Task]) -> None:
        now = time.time()
        self._save_given_back([given_back(each, UNSAVED, now, may_have_arrived=True) for each in tasks], UNSAVED)

    def _save_given_back(self, tasks: list[Task], reason: str) -> None:
        for task in tasks:
            self.save_work(task)
        self._engine.load_pool([task for task in tasks if task.state == "waiting"])
        if count := sum(task.state == "dropped" for task in tasks):
            what = "1 task was" if count == 1 else f"{count} tasks were"
            why = reason if count == 1 else reason.replace("its ", "their ")
            self._committer.on_warning(f"{what} given back ({why}); see `herd-hooks queue --dropped`")

    def _write_pane(self, pane: str, db: Connection) -> None:
        if pane not in self._engine:
            panes.remove(db, self._server, pane)
            return
        try:
            state = self._engine.dump(pane)
        except Exception:
            self._mark({pane})
            raise
        if state:
            panes.save(db, self._server, pane, state)

    def _on_saved(self, pane: str) -> None:
        self._unsaved.discard(pane)
        if pane in self._marked and (pane not in self._engine or self._engine.dump(pane)):
            self._marked.discard(pane)
            self._marks.mark_saved(pane)
            if pane in self._marked_in_tmux:
                self._mark_in_tmux(self._marked_in_tmux - {pane})

    def _mark_unsaved(self) -> None:
        self._mark(self._unsaved)

    def _mark(self, unsaved: set[str]) -> None:
        """Let the next daemon know that more has happened in these panes than the store says."""
        if refused := {pane for pane in unsaved - self._marked if not self._marks.mark_unsaved(pane)}:
            self._mark_in_tmux(self._marked_in_tmux | refused)
        self._marked |= unsaved

    def _mark_in_tmux(self, marked: set[str]) -> None:
        self._marked_in_tmux = marked
        with contextlib.suppress(HerdError):
            self._tmux.run("set", "-g", _UNSAVED_OPTION, " ".join(marked))

    def _save_all(self) -> None:
        for conversation in self._engine.conversations():
            self.save_work(conversation)
        for task in self._engine.open_tasks().values():
            self.save_work(task)
        for question, state in self._engine.dump_stops().items():
            self.save_stop(question, state)
        for grant in self._engine.grants():
            self.save_grant(grant)
        for pane in self._engine.pane_ids():
            self.save_pane(pane)

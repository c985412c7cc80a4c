"""The daemon itself: wire the parts together, and run until told to stop or the tmux server ends."""

if __name__ == "__main__":
    from herd_hooks.daemon import lean

    lean.forget_variables()
    lean.import_without_openssl()

import asyncio
import contextlib
import gc
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from herd_hooks import __version__
from herd_hooks.client import replies
from herd_hooks.client.control import MAX_REQUEST_BYTES, SOCKET_NAME
from herd_hooks.daemon import supervisor
from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.control_server import ControlServer
from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.fifos import Fifos
from herd_hooks.daemon.first_load import load_at_start
from herd_hooks.daemon.handlers.wiring import make_control_server
from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.optional import OptionalParts
from herd_hooks.daemon.pane_tracker import PaneTracker
from herd_hooks.daemon.publisher import Publisher
from herd_hooks.daemon.reloader import Reloader
from herd_hooks.daemon.supervisor import STARTED, Ending
from herd_hooks.daemon.visits import follow_visits
from herd_hooks.engine.events import Noticed, ServerEnded
from herd_hooks.log import events as logged
from herd_hooks.log.entries import Entry
from herd_hooks.store.database import Store
from herd_hooks.system.machine.address import runtime_dir
from herd_hooks.system.machine.descriptors import PipeRoom, raise_own_limit
from herd_hooks.system.machine.files import make_private_dir
from herd_hooks.system.machine.lock import is_still_at, lock_path
from herd_hooks.system.machine.places import build_stamp, state_dir
from herd_hooks.system.machine.platform import LIKE_LINUX
from herd_hooks.system.machine.processes import is_running
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.bindings import bind_keys
from herd_hooks.system.tmux.client import NoServerError, OtherServerError, Tmux, TmuxError

_CHANGES: dict[Ending, logged.DaemonChange] = {
    Ending.STOPPED: "stopped",
    Ending.TMUX_HAS_ENDED: "tmux-has-ended",
    Ending.UPGRADED: "upgraded",
    Ending.LOST_ITS_FOLDER: "lost-its-folder",
    Ending.LOST_ITS_SUPERVISOR: "lost-its-supervisor",
}


class Worker:
    def __init__(self, socket: str, lock: int, *, heartbeat: int | None = None, greeting: str = STARTED) -> None:
        self._tmux, self._heartbeat, self._greeting = Tmux(socket), heartbeat, greeting
        self._server = self._tmux.server()
        self._lock, self._build = lock, build_stamp()
        self._has_socket = True

    async def run(self, on_entry: Callable[[Entry], None] | None = None) -> Ending:
        loop = asyncio.get_running_loop()
        self._ending: asyncio.Future[Ending] = loop.create_future()
        with contextlib.ExitStack() as handlers:
            for stopping in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                loop.add_signal_handler(stopping, self._end, Ending.STOPPED)
                handlers.callback(loop.remove_signal_handler, stopping)  # a closing loop shuts their pipe first
            return await self._serve(on_entry)

    async def _serve(self, on_entry: Callable[[Entry], None] | None) -> Ending:
        loop, socket = asyncio.get_running_loop(), self._tmux.socket
        room = PipeRoom(self._server.pid)
        raise_own_limit()
        folder = make_private_dir(Path(runtime_dir(socket)))
        os.chdir(folder)  # a socket's path may be only about 100 bytes long

        about: replies.Daemon = {
            "pid": os.getpid(),
            "version": __version__,
            "server": self._server.identity,
            "build": self._build,
            "log": str(state_dir(socket)),
        }
        store = Store(state_dir(socket))
        if (loaded := await load_at_start(about, store, self._show_life, self._ending)) is None:
            return self._ending.result()
        committer = Committer(store)
        journal = Journal(committer, self._server.identity)
        journal.listeners.update(filter(None, [on_entry]))
        journal.log(logged.Daemon(self._greeting, change="started" if self._greeting == STARTED else "restarted"))
        batches = Batches(self._tmux, self._server, keeps_clients=True)
        self._journal, self._batches = journal, batches
        driver = Driver(loaded.config, batches, journal, committer)
        engine, feed, changes = driver.engine, driver.feed, driver.changes
        fifos, optional = Fifos(folder, feed), OptionalParts(driver, batches, journal)
        Publisher(engine, batches, driver.background, optional.summary).follow(changes)
        tracker = PaneTracker(
            engine, feed, batches, driver.capturer, fifos, room, journal, changes, driver.notifier.warn
        )
        changes.config.add(tracker.invalidate)
        reloader = Reloader(loaded, driver.reload, journal, driver.background, driver.notifier.warn)
        control = make_control_server(about, driver, tracker, fifos, batches, journal, optional, reloader)

        chores = [self._beat(driver, fifos), self._keep_in_step(driver, tracker, control, optional), reloader.watch()]
        chores += [follow_visits(engine, feed, batches, changes), committer.keep_up()]
        chores.append(journal.forget_old_events(lambda: engine.config.settings.keep_history))
        tasks = [loop.create_task(chore) for chore in chores]
        for task in tasks:
            task.add_done_callback(self._end_on_error)
        gc.freeze()  # the rules live for good, so the collector need not walk them
        try:
            await self._ending
            change = _CHANGES[self._ending.result()]
            journal.log(logged.Daemon(change.replace("-", " "), change=change))
            return self._ending.result()
        finally:
            reloader.stop()
            for task in tasks:
                task.cancel()
            fifos.close()
            await driver.close()
            await asyncio.gather(*tasks, return_exceptions=True)
            journal.flush()
            committer.close()

    def _end(self, ending: Ending) -> None:
        if not self._ending.done():
            self._ending.set_result(ending)

    def _end_on_error(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()) and not self._ending.done():
            self._ending.set_exception(error)

    def _show_life(self) -> None:
        try:
            if self._heartbeat is not None:
                os.write(self._heartbeat, b".")
        except BrokenPipeError:
            self._end(Ending.LOST_ITS_SUPERVISOR)

    async def _beat(self, driver: Driver, fifos: Fifos) -> None:
        lock_file = lock_path(self._tmux.socket)
        while True:
            self._show_life()
            # Without tmux's socket nothing can be typed, and no successor could start.
            if not (is_still_at(lock_file, self._lock) and fifos.has_bell) and Path(self._tmux.socket).exists():
                self._end(Ending.LOST_ITS_FOLDER)
            if not LIKE_LINUX:
                fifos.find_ends()
            driver.tick()
            self._batches.reap()
            await asyncio.sleep(1)

    async def _keep_in_step(
        self, driver: Driver, tracker: PaneTracker, control: ControlServer, optional: OptionalParts
    ) -> None:
        with contextlib.suppress(NoServerError):
            await driver.server_pause.take_up(driver.notifier.warn)
            tracker.on_options = driver.server_pause.follow
            await tracker.start(driver.saver.restore)
            await bind_keys(self._batches)
            optional.start()
            Path(SOCKET_NAME).unlink(missing_ok=True)
            server = await asyncio.start_unix_server(control.serve, SOCKET_NAME, limit=MAX_REQUEST_BYTES)
            driver.restorer.follow(driver.changes)
            with contextlib.closing(server):
                await self._follow_tmux(driver, tracker)
        driver.feed(ServerEnded())  # so that the log has the panes' ends, and their tasks are kept
        self._end(Ending.TMUX_HAS_ENDED)

    async def _follow_tmux(self, driver: Driver, tracker: PaneTracker) -> None:
        new_build = None
        while True:
            await tracker.wait_until_due()
            try:
                await tracker.reconcile_unless_asleep()
                self._note_socket(driver, is_there=True)
            except NoServerError as error:
                if isinstance(error, OtherServerError) or not is_running(self._server.pid):
                    return
                self._note_socket(driver, is_there=Path(self._tmux.socket).exists())
                continue
            except TmuxError as error:
                self._journal.log_once(logged.Error(str(error)))
            # Seen twice, so that the installer has finished.
            if (build := build_stamp()) not in (None, self._build) and build == new_build and self._heartbeat:
                self._end(Ending.UPGRADED)
            new_build = build

    def _note_socket(self, driver: Driver, *, is_there: bool) -> None:
        """tmux outlives a deleted socket, and makes a new one on SIGUSR1."""
        if is_there == self._has_socket:
            return
        self._has_socket = is_there
        if is_there:
            self._journal.log(logged.Daemon("tmux's socket is back"))
            for pane in driver.engine.pane_ids():
                driver.feed(Noticed(pane))
        else:
            text = f"tmux's socket was deleted, so no pane is answered; run `kill -USR1 {self._server.pid}`"
            self._journal.log(logged.Warning(text))
            driver.notifier.warn(text)


def main() -> int:
    socket, lock, heartbeat, greeting = sys.argv[1:]
    for descriptor in (lock, heartbeat):
        os.set_inheritable(int(descriptor), False)
    os.set_blocking(int(heartbeat), False)
    try:
        worker = Worker(socket, int(lock), heartbeat=int(heartbeat), greeting=greeting)
    except NoServerError:
        return Ending.TMUX_HAS_ENDED
    ending = asyncio.run(worker.run())
    if ending is Ending.LOST_ITS_SUPERVISOR:
        supervisor.become(socket)
    return ending


if __name__ == "__main__":
    sys.exit(main())

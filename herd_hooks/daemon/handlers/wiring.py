"""Give each group of handlers the parts of the daemon that it needs."""

from herd_hooks.client import replies
from herd_hooks.daemon.control_server import ControlServer
from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.fifos import Fifos
from herd_hooks.daemon.handlers.finder import PaneFinder
from herd_hooks.daemon.handlers.hooks import HookHandlers
from herd_hooks.daemon.handlers.inbox import InboxHandlers
from herd_hooks.daemon.handlers.links import LinkHandlers
from herd_hooks.daemon.handlers.panes import PaneHandlers
from herd_hooks.daemon.handlers.queue import QueueHandlers
from herd_hooks.daemon.handlers.restore import RestoreHandlers
from herd_hooks.daemon.handlers.serving import handlers_of
from herd_hooks.daemon.handlers.status import StatusHandlers
from herd_hooks.daemon.handlers.waiting import WaitHandlers
from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.optional import OptionalParts
from herd_hooks.daemon.pane_tracker import PaneTracker
from herd_hooks.daemon.reloader import Reloader
from herd_hooks.system.tmux.batch import Batches


def make_control_server(
    about: replies.Daemon,
    driver: Driver,
    tracker: PaneTracker,
    fifos: Fifos,
    batches: Batches,
    journal: Journal,
    optional: OptionalParts,
    reloader: Reloader,
) -> ControlServer:
    def problems() -> list[str]:
        broken_files = [str(problem) for problem in reloader.loaded.problems if not problem.is_warning]
        return [
            *broken_files,
            *driver.committer.problems(),
            *driver.notifier.problems(),
            *driver.engine.usage_problems(),
        ]

    engine, feed, changes, tickets = driver.engine, driver.feed, driver.changes, driver.tickets
    finder, under_way = PaneFinder(engine, feed, tracker), list[float]()
    status = StatusHandlers(
        about=about,
        engine=engine,
        feed=feed,
        journal=journal,
        changes=changes,
        timed=driver.capturer.timed,
        unwatched=tracker.causes,
        problems=problems,
        hub=lambda: optional.hub,
    )
    handlers = handlers_of(
        status,
        PaneHandlers(
            engine=engine,
            feed=feed,
            finder=finder,
            batches=batches,
            fifos=fifos,
            reloader=reloader,
            unwatched=tracker.causes,
        ),
        InboxHandlers(engine=engine, tickets=tickets, journal=journal),
        QueueHandlers(engine=engine, feed=feed, finder=finder, saver=driver.saver),
        WaitHandlers(engine=engine, finder=finder, saver=driver.saver, changes=changes),
        RestoreHandlers(engine=engine, feed=feed, restorer=driver.restorer, saver=driver.saver),
        HookHandlers(
            engine=engine,
            take_windows=optional.take_windows,
            feed=feed,
            finder=finder,
            tickets=tickets,
            identities=driver.capturer.identities,
        ),
        LinkHandlers(
            greeting={"daemon": optional.identity, "server": about["server"]},
            socket=batches.tmux.socket,
            engine=engine,
            journal=journal,
            changes=changes,
            own_status=status.own_status,
            under_way=under_way,
        ),
    )
    return ControlServer(handlers, engine, journal, lambda: optional.hub, under_way)

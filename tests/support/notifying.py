"""A notifier on a real store, without a daemon."""

from contextlib import asynccontextmanager
from unittest.mock import Mock

from herd_hooks.daemon.committer import Committer
from herd_hooks.notify.notifier import Notifier
from herd_hooks.rules.settings import NotifySettings
from herd_hooks.store.database import Store
from herd_hooks.system.machine.waiting import await_for
from tests.support.simulation import Simulation


class Log:
    def __init__(self):
        self.events, self.faults = [], []

    def log(self, event):
        self.events.append(event)

    log_once = log

    def fault(self, pane, error):
        self.faults.append(error)

    def reasons(self, name):
        return [event.reason for event in self.events if event.name == name]


class Inbox:
    """Its questions close when they are answered, unless `error` is set. With `hangs`, an answer never ends."""

    def __init__(self):
        self.open, self.answers, self.commands, self.away = {}, [], [], set()
        self.error, self.hangs, self.idle = None, False, 3600

    def ask(self, id_, **changes):
        self.open[id_] = question(id=id_, **changes)

    def open_question_ids(self, *, everywhere):
        return {each["id"] for each in self.questions(everywhere=everywhere)}

    def questions(self, *, everywhere):
        return [each for each in self.open.values() if everywhere or not each.get("host")]

    def is_out_of_reach(self, host):
        return host in self.away

    async def seconds_since_input(self):
        return self.idle

    async def answer(self, question, host, by, reply):
        self.answers.append((question, host, by, reply))
        await await_for(lambda: not self.hangs, 3600)
        if not self.error:
            del self.open[question]
        return self.error

    async def run_command(self, name, argument):
        self.commands.append((name, argument))
        return f"did {name}"


def question(**changes):
    simulation = Simulation()
    simulation.agent().ask_to_run("npm install", 1)
    return simulation.engine.questions()[0] | changes


@asynccontextmanager
async def notifier_in(folder, inbox=None, **settings):
    """Its `log` has what it logged."""
    committer, log = Committer(Store(folder)), Log()
    notifier = Notifier(committer, Mock(), log, lambda: None)
    notifier.log = log
    notifier.follow_settings(NotifySettings(tmux=False, bell=False, **settings))
    if inbox:
        notifier.follow_inbox(lambda: inbox)
    try:
        yield notifier
    finally:
        await notifier.close()
        committer.close()
    assert not log.faults


async def soon(condition):
    value = await await_for(condition, 20, every=0.005)
    assert value
    return value

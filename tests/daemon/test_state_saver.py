"""The real engine over the real store, through restarts, reboots and a full disk."""

import asyncio
import functools
import os
import shutil
from dataclasses import replace
from datetime import UTC
from unittest.mock import AsyncMock, Mock

import pytest

from herd_hooks.client import requests
from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.handlers.queue import QueueHandlers
from herd_hooks.daemon.state_saver import StateSaver
from herd_hooks.engine import effects
from herd_hooks.engine.core import Engine
from herd_hooks.engine.events import Noticed
from herd_hooks.engine.launch import Return
from herd_hooks.engine.work import Task
from herd_hooks.errors import HerdError
from herd_hooks.store import work
from herd_hooks.store.database import Store, read_store
from herd_hooks.store.marks import Marks
from tests.engine.test_restore import ID, identity
from tests.store.test_database import full_disk
from tests.support.simulation import AgentPane, Simulation

DONE = "● It is done."


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **options):
        asyncio.run(test(*arguments, **options))

    return run


class Daemon(Simulation):
    """A tmux server with one working agent, and its daemon."""

    def __init__(self, folder, server="1-1"):
        super().__init__(remind_after=0)
        self.folder, self.server, self.warnings, self.options = folder, server, [], {}
        self.working = self.panes["%0"] = AgentPane(self, "%0")
        self.working.is_working = True
        self.start()

    def start(self):
        self.engine, self._agenda = Engine(self.config, UTC), []
        self.committer = Committer(Store(self.folder))
        self.committer.on_warning = self.warnings.append
        batches = Mock(server=Mock(identity=self.server), tmux=Mock(run=self._run_tmux))
        self.saver = StateSaver(self.engine, self.committer, batches, Mock(), self.feed)
        handle = self.engine.handle
        self.engine.handle = lambda event, now: list(map(self._save, handle(event, now)))
        self.saver.restore(self.panes)
        self.feed(Noticed("%0", streamed=True))
        self.wait(3)
        self.committer.commit()

    def kill(self):
        self.committer._pending.clear()
        self.committer.close()
        os.close(self.saver._marks._lock)

    async def send(self, *texts):
        finder = Mock(captured=AsyncMock(return_value="%0"), known=AsyncMock(return_value="%0"))
        handlers = QueueHandlers(engine=self.engine, feed=self.feed, finder=finder, saver=self.saver)
        for text in texts:
            await handlers.send(requests.Send(["%0"], text))

    def waiting(self):
        return [each["text"] for each in self.engine.queue()]

    def dropped(self):
        return [(each["text"], each["may_have_arrived"]) for each in work.read_dropped(self.folder)]

    def _run_tmux(self, command, _flags, name, value=""):
        if command == "set":
            self.options[name] = value
        return self.options.get(name, "")

    def _save(self, effect):
        match effect:
            case effects.Save():
                self.saver.save_pane(effect.pane)
            case effects.SaveWork():
                self.saver.save_work(effect.record)
        return effect

    def _ask_tmux(self, effect):
        if isinstance(effect, effects.Send):
            self.committer.commit()
        super()._ask_tmux(effect)


@in_a_loop
async def test_a_queue_keeps_its_order_through_a_crash(tmp_path):
    daemon = Daemon(tmp_path)
    await daemon.send(*(texts := [f"task {number}" for number in range(12)]))
    daemon.kill()
    daemon.start()
    assert (daemon.waiting(), daemon.warnings) == (texts, [])
    daemon.kill()


@in_a_loop
async def test_after_a_reboot_every_task_is_given_back_once(tmp_path):
    before = Daemon(tmp_path)
    await before.send("first", "second")
    before.working.say(DONE)
    while not before.working.draft:
        before.wait(0.001)
    before.kill()
    after = Daemon(tmp_path, "2-2")
    after.working.say(DONE, 60)
    after.kill()
    after.start()
    assert (after.working.typed, after.dropped()) == ([], [("first", True), ("second", False)])
    assert after.warnings == ["2 tasks were given back (their tmux server has ended); see `herd-hooks queue --dropped`"]
    with read_store(tmp_path) as db:
        assert [each.server for each in work.open_work(db)] == ["2-2"]
    assert not list(tmp_path.glob("*1-1*"))
    after.kill()


@in_a_loop
async def test_after_a_reboot_the_tasks_show_as_dropped_before_any_daemon_has_run(tmp_path):
    daemon = Daemon(tmp_path, f"{2**30}-1")  # no process has that id
    await daemon.send("first", "second")
    assert daemon.dropped() == []
    daemon.kill()
    assert daemon.dropped() == [("first", False), ("second", False)]
    work.forget_dropped(tmp_path, [work.read_dropped(tmp_path)[0]["id"]])
    assert daemon.dropped() == [("second", False)]


@in_a_loop
async def test_another_live_servers_tasks_are_left_alone(tmp_path):
    one = Daemon(tmp_path)
    await one.send("mine")
    other = Daemon(tmp_path, "2-2")
    one.kill()
    one.start()
    assert (one.waiting(), other.waiting(), one.dropped()) == (["mine"], [], [])
    one.kill()
    other.kill()


@in_a_loop
async def test_a_task_that_a_full_disk_refuses_is_never_typed(tmp_path):
    daemon = Daemon(tmp_path)
    with full_disk(), pytest.raises(HerdError, match=r"nothing was queued.*free some space"):
        await daemon.send("refused")
    await daemon.send("taken")
    daemon.kill()
    daemon.start()
    assert (daemon.waiting(), daemon.dropped()) == (["taken"], [])
    daemon.kill()


@pytest.mark.parametrize("case", ["a crash", "a crash without room for a mark", "a reboot"])
@in_a_loop
async def test_a_task_sent_on_a_full_disk_is_not_sent_again_or_called_unsent(tmp_path, monkeypatch, case):
    if "mark" in case:
        monkeypatch.setattr(Marks, "mark_unsaved", lambda *_: False)
    daemon = Daemon(tmp_path)
    await daemon.send("first")
    with full_disk():
        daemon.working.say(DONE, 10)
        daemon.kill()
    daemon.server = "2-2" if case == "a reboot" else daemon.server
    daemon.start()
    daemon.working.say(DONE, 60)
    assert (daemon.working.messages, daemon.dropped()) == (["first"], [("first", True)])
    await daemon.send("later")
    daemon.wait(10)
    assert daemon.working.messages == ["first", "later"]
    assert (Marks(daemon.committer.store.path, "").unsaved(), any(daemon.options.values())) == (set(), False)
    daemon.kill()


@in_a_loop
async def test_a_deleted_store_loses_no_waiting_task(tmp_path):
    daemon = Daemon(tmp_path / "state")
    await daemon.send("first")
    shutil.rmtree(daemon.folder)
    await daemon.send("second")
    daemon.kill()
    daemon.start()
    assert daemon.waiting() == ["first", "second"]
    daemon.kill()


@pytest.mark.parametrize("next_server", ["1-1", "2-2"])
@in_a_loop
async def test_a_pool_task_that_was_dealt_out_on_a_full_disk_is_not_dealt_out_again(tmp_path, next_server):
    daemon = Daemon(tmp_path)
    daemon.saver.enqueue(daemon.engine.placed([Task("m1", "first", None, "", 0, 0, project=daemon.working.facts.path)]))
    with full_disk():
        daemon.working.say(DONE, 10)
        daemon.kill()
    daemon.server = next_server
    daemon.start()
    daemon.working.say(DONE, 60)
    assert (daemon.working.messages, daemon.dropped()) == (["first"], [("first", True)])
    daemon.kill()


@in_a_loop
async def test_a_lost_agents_tasks_that_went_on_on_a_full_disk_are_not_kept_for_it_again(tmp_path):
    before = Daemon(tmp_path)
    before.working.change(identity=identity())
    before.working.draw(2)
    await before.send("first")
    before.kill()
    daemon = Daemon(tmp_path, "2-2")
    (lost,) = daemon.engine.lost()
    with full_disk():
        known = identity(resumed=ID, returns=Return(lost.conversation.id, True, True, True))
        daemon.working.change(identity=known)
        daemon.working.draw(1)
        daemon.working.change(identity=replace(known, returns=None))
        daemon.working.replies.append(DONE)
        daemon.working.say(DONE, 30)
        daemon.kill()
    after = Daemon(tmp_path, "3-3")
    assert (daemon.working.messages[-1], after.waiting(), after.dropped()) == ("first", [], [("first", True)])
    after.kill()

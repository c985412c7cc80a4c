import asyncio
import time

from herd_hooks.daemon import journal as module
from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.journal import Journal
from herd_hooks.log import events as logged
from herd_hooks.store.database import Store
from herd_hooks.store.log_reader import read_last
from herd_hooks.system.machine.waiting import await_for


def run(folder, use):
    async def with_journal():
        committer = Committer(Store(folder))
        try:
            await use(Journal(committer), committer)
        finally:
            committer.close()

    asyncio.run(with_journal())
    return read_last(folder, None)


def test_an_event_is_in_the_very_next_commit_and_is_announced_once(tmp_path):
    heard = []

    async def use(journal, committer):
        journal.listeners.add(heard.append)
        journal.log(logged.Warning("first"), "%1")
        committer.commit()
        assert [entry["reason"] for entry in read_last(tmp_path, None)] == ["first"]
        journal.log(logged.Warning("second"))
        await await_for(lambda: len(heard) == 2, 20)

    assert run(tmp_path, use) == heard


def test_a_store_that_refuses_for_long_costs_chatter_first_and_the_log_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MAX_UNSAVED", 10)
    obstacle = tmp_path / "state"
    obstacle.touch()

    async def use(journal, committer):
        journal.log(logged.Queued(message="m", text="Add tests"))
        for _ in range(12):
            journal.log(logged.Note(text="chatter"))
            journal.flush()
        obstacle.unlink()
        journal.flush()

    entries = run(obstacle / "server", use)
    assert [entry["event"] for entry in entries] == ["queued", "log", "log", "warning"]
    assert entries[-1]["lost"] == 10


def test_the_daemon_forgets_what_is_past_keep_history(tmp_path):
    async def use(journal, committer):
        for _ in range(2_500):
            journal.add(logged.Record(time.time() - 100, logged.Warning("old")))
        journal.log(logged.Warning("newest"))
        forgetting = asyncio.create_task(journal.forget_old_events(lambda: 0.05))
        await await_for(lambda: len(read_last(tmp_path, 2)) == 1, 20)
        forgetting.cancel()

    assert [entry["reason"] for entry in run(tmp_path, use)] == ["newest"]

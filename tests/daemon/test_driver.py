"""Each request gets its one answer, whatever becomes of its work."""

import asyncio
from unittest.mock import AsyncMock, Mock

import pytest

from herd_hooks.daemon import capturer
from herd_hooks.daemon import driver as module
from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine import effects, events
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.store.database import Store
from herd_hooks.store.log_reader import read_last
from herd_hooks.system.machine.waiting import await_for
from tests.support.simulation import config_of

REQUESTS = {
    "look": (effects.TakeCapture("%1"), events.CaptureFailed),
    "send": (effects.Send("%1", "token", ("Enter",), PaneFacts()), events.Sent),
    "run": (effects.Run("%1", "token", "run", ("true",), "/"), events.Finished),
    "menu": (effects.Menu("%1", "token", "Which?", ()), events.Finished),
    "llm": (effects.AskLlm("%1", "key", "Is it?", {}, ""), events.LlmAnswered),
}


def answers_to(wanted, work, folder, monkeypatch):
    """The events that come back when all outside work is `work`."""
    monkeypatch.setattr(module, "send", work)
    monkeypatch.setattr(capturer, "capture_panes", work)
    for name in ("run", "ask_person", "ask_llm"):
        monkeypatch.setattr(module.OutsideEffects, name, work)
    monkeypatch.setattr(capturer.TimedOptions, "end_due", AsyncMock())

    async def drive():
        committer = Committer(Store(folder))
        journal, fed = Journal(committer), []
        driver = module.Driver(config_of(), Mock(), journal, committer)
        driver.engine.handle = lambda event, now: wanted if event == events.Tick() else fed.append(event) or []
        driver.tick()
        assert await await_for(lambda: fed and not driver.background.is_busy, 30)
        await driver.close()
        committer.close()
        return fed

    return asyncio.run(drive())


async def raising(*_, **__):
    raise ZeroDivisionError


@pytest.mark.parametrize("work", [raising, lambda *_, **__: 1 / 0], ids=["in its task", "before its task"])
@pytest.mark.parametrize("wanted, kind", REQUESTS.values(), ids=REQUESTS)
def test_work_that_raises_is_answered_and_logged(wanted, kind, work, tmp_path, monkeypatch):
    assert list(map(type, answers_to([wanted], work, tmp_path, monkeypatch))) == [kind]
    assert [(entry["event"], entry["pane"]) for entry in read_last(tmp_path, None)] == [("error", "%1")]


@pytest.mark.parametrize("name", ["run", "menu"])
def test_withdrawn_work_is_answered(name, tmp_path, monkeypatch):
    async def endless(*_, **__):
        await asyncio.Event().wait()

    fed = answers_to([REQUESTS[name][0], effects.Withdraw("token")], endless, tmp_path, monkeypatch)
    assert fed == [events.Finished("%1", "token", "it was withdrawn")]


def test_a_pane_whose_capture_raises_does_not_blind_the_others(tmp_path, monkeypatch):
    async def look(batches, programs, captures):
        return [events.Captured(each.pane, PaneFacts(pid=1 // int(each.pane[1:])), None) for each in captures]

    fed = answers_to([effects.TakeCapture("%0"), effects.TakeCapture("%1")], look, tmp_path, monkeypatch)
    assert [(event.pane, type(event)) for event in fed] == [("%0", events.CaptureFailed), ("%1", events.Captured)]

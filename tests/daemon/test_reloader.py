"""Loading takes place beside the loop, at the start and after an edit."""

import asyncio
import json
import threading
from unittest.mock import Mock

import pytest

from herd_hooks.client.control import SOCKET_NAME
from herd_hooks.daemon import first_load, reloader
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.machine.waiting import await_for
from tests.support.config_folder import config_folder, rule  # noqa: F401


@pytest.fixture
def gate(folder, monkeypatch):
    """A load lasts until this is set."""
    gate = threading.Event()
    monkeypatch.setattr(reloader, "load_config", lambda previous: gate.wait(30) and load_config(previous))
    monkeypatch.setattr(reloader.sys, "setswitchinterval", lambda _: None)
    monkeypatch.chdir(folder.root)
    yield gate
    gate.set()


def test_the_old_rules_hold_while_a_long_load_goes_on(folder, gate):
    async def scenario():
        apply = Mock()
        under_test = reloader.Reloader(load_config(), apply, Mock(), Mock(spawn=asyncio.create_task), Mock())
        folder.write("rules/a.json", [rule("a")])
        await under_test.refresh()
        assert not apply.called
        gate.set()
        assert await await_for(lambda: apply.called, 30)
        return apply.call_args.args[0].mode("")

    mode = asyncio.run(scenario())
    assert "a" in mode.by_id and "prefilter" in vars(mode)


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_long_start_beats_and_answers_and_can_be_stopped(folder, gate, monkeypatch, is_stopped):
    monkeypatch.setattr(first_load, "SILENT_SECONDS", 0)

    async def scenario():
        beat, ending = Mock(), asyncio.Future()
        starting = asyncio.create_task(first_load.load_at_start({"server": "1-1"}, Mock(), beat, ending))
        assert await await_for(lambda: beat.called, 30)
        reader, writer = await asyncio.open_unix_connection(SOCKET_NAME)
        writer.write(b'{"request": "status"}\n')
        status = json.loads(await reader.read())
        writer.close()
        assert (status["daemon"]["server"], status["summary"]) == ("1-1", "still loading its rules and its store")
        ending.set_result(0) if is_stopped else gate.set()
        return await starting

    assert (asyncio.run(scenario()) is None) == is_stopped

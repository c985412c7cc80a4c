"""Restoring across a link. It starts two daemons and a dashboard, so it is opt-in."""

import json

import psutil

from herd_hooks import api
from herd_hooks.engine.tasks.returns import GO_ON
from tests.e2e.test_restore import heard, start
from tests.support.herd import Herd, until
from tests.support.ssh import command_of


def test_one_that_dies_on_a_linked_host_is_asked_about_here_and_restored_from_the_dashboard(herd):
    with Herd() as remote:
        remote.start()
        herd.settings(hosts={"far": {"socket": remote.socket, "command": command_of(remote)}})
        herd.start()
        pane = start(remote, folder=remote.home)
        (agent,) = psutil.Process(int(pane.format("#{pane_pid}"))).children()
        agent.kill()
        (question,) = until(lambda: api.list_questions(socket=herd.socket))
        (lost,) = json.loads(herd.cli("restore", "--host", "far", "--json").stdout)["agents"]
        assert (question["host"], question["cause"], lost["host"], lost["tasks"]) == ("far", "died", "far", 1)
        dashboard = herd.pane(f"exec herd-hooks -S {herd.socket} ui")
        dashboard.shows("is lost")
        dashboard.type("L")
        dashboard.shows("open tasks: 1")
        dashboard.type("Enter")
        dashboard.shows(f"It is back in {pane.id}.")
        until(lambda: [each["line"] for each in heard(remote, "line")] == ["hold", GO_ON])
        assert api.list_questions(socket=herd.socket) == []
        assert "it died in mid-turn, and it is back" in remote.cli("report").stdout

import json
import time

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

from herd_hooks import api
from herd_hooks.cli.app import herd_hooks
from herd_hooks.system.machine.places import state_dir
from tests.support.logs import write_old_log

PLACE = {"pane": "%1", "session": "work", "index": "2.0", "agent": "claude", "folder": "/home/me/shop"}
HOSTILE = "echo \x1b]0;x\x07 [bold]" + "漢" * 200


@pytest.fixture
def socket(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return str(tmp_path.resolve() / "socket")


@pytest.fixture
def night(socket):
    """Six hours that ended an hour ago, in the three files of the last release."""
    minutes = [
        (0, {"event": "state", "state": "working"}),
        (100, {"event": "state", "state": "error"}),
        (101, {"event": "state", "state": "working"}),
        (180, {"event": "asked", "question": "q", "kind": "permission", "subject": HOSTILE}),
        (180, {"event": "state", "state": "needs-input"}),
        (270, {"event": "answered", "question": "q", "by": "cli", "approves": False}),
        (270, {"event": "state", "state": "idle"}),
        (271, {"event": "turn", "ending": "interrupted", "reason": "I have left it. " * 40}),
        (360, {"event": "daemon", "reason": "stopped", "pane": None}),
    ]
    began = int(time.time()) - 7 * 3600
    for at, (minute, entry) in enumerate(minutes):
        name = ("log.2.jsonl", "log.1.jsonl", "log.jsonl")[at // 3]
        write_old_log(state_dir(socket), [{"time": began + 60 * minute, **PLACE, **entry}], name)


def report(socket, *options):
    return CliRunner(env={"COLUMNS": "80"}).invoke(herd_hooks, ["-S", socket, "report", *options]).output


def test_it_reads_at_80_columns_without_colour(socket, night):
    text = report(socket)
    lines = text.splitlines()
    assert (max(map(cell_len, lines)), "\x1b" in text) == (80, False)
    assert lines[lines.index("claude in shop, work:2 %1") + 1] == f"  {'█' * 21}!{'█' * 17}{'?' * 20}{'_' * 19}"
    for words in ("1h30m for you, once", "(refused after 1h30m)", "1 interrupted", "[bold]", "herd-hooks suggest"):
        assert words in text
    assert "█ working  ? waiting for you  _ idle  ! error" in lines


def test_json_is_what_the_api_returns(socket, night):
    assert json.loads(report(socket, "--json")) == api.get_report(socket=socket)
    (pane,) = json.loads(report(socket, "--json", "--since", "2h"))["panes"]
    assert pane["seconds"] == {"idle": pytest.approx(3600, abs=60)}


def test_an_empty_log_and_a_bad_time(socket):
    assert "no agent" in report(socket)
    assert json.loads(report(socket, "--json"))["panes"] == []
    assert "is not a time" in report(socket, "--since", "dusk")

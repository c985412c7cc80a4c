"""`hook`, as an agent runs it in real tmux."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import hooked_agent
from tests.support.herd import shares_daemon, until

LONG = "\n".join([*(f"echo 'checking page {number}'" for number in range(39)), "npm test"])
CALL = {"hook_event_name": "PermissionRequest", "cwd": "/", "tool_name": "Bash", "tool_input": {"command": "npm test"}}
CALL |= {"permission_suggestions": []}


@shares_daemon
def test_only_the_panes_own_agent_is_approved_and_a_hidden_rm_waits_whole(herd):
    herd.settings(default_mode="auto")
    herd.start()
    hidden = f"rm -rf build\n{LONG}"
    pane = hooked_agent.start(herd, [("nested", "npm test"), ("either", LONG), ("either", hidden)])
    outsider = herd.cli("hook", "claude", stdin=json.dumps(CALL), TMUX_PANE=pane.id)
    assert (outsider.returncode, outsider.stdout) == (0, "")
    herd.open()
    assert pane.reads(2) == ["abstained", "allow"]
    until(lambda: [each for each in herd.status()["questions"] if each["subject"] == hidden])
    assert [(each["by"], each["approves"]) for each in herd.events("answered")] == [("rule", True)]


def test_a_hung_daemon_lets_the_agent_go_on_and_approves_nothing_afterwards(herd):
    herd.settings(default_mode="auto")
    herd.start()
    pane, daemon = hooked_agent.start(herd, [("hook", "npm test")]), herd.daemon_pid
    os.kill(daemon, signal.SIGSTOP)
    try:
        herd.open()
        assert pane.reads() == ["abstained"]
    finally:
        os.kill(daemon, signal.SIGCONT)
    assert herd.cli("why", "-t", pane.id).returncode == 0
    assert herd.events("asked") == []


@pytest.mark.parametrize(
    ("words", "payload"),
    [
        (["claude"], json.dumps(CALL)),
        (["claude"], json.dumps(CALL | {"tool_input": None})),
        (["gemini"], "[" * 100_000),
        (["unheard-of", "--flag"], json.dumps(CALL)),
        ([], ""),
    ],
    ids=["no daemon", "no input", "nesting", "usage", "nothing"],
)
def test_it_is_silent_exits_with_0_and_stays_off_the_slow_path(tmp_path, words, payload):
    argv = [sys.executable, "-X", "importtime", "-m", "herd_hooks", "-S", tmp_path / "tmux", "hook", *words]
    done = subprocess.run(argv, input=payload, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    assert all(line.startswith("import time:") for line in done.stderr.splitlines())
    assert not {line.split()[-1] for line in done.stderr.splitlines()} & {"click", "pydantic", "dataclasses", "socket"}

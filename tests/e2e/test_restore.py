"""Agents come back into a real tmux."""

import json
import os
import shlex
import shutil
import signal

import pytest

from herd_hooks import api
from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.engine.tasks.returns import GO_ON
from herd_hooks.errors import HerdError
from herd_hooks.system.tmux import continuum
from herd_hooks.system.tmux.client import Tmux
from tests.support import resumable_agent
from tests.support.herd import read_lines, until
from tests.support.power import cut_power

AWKWARD = "it's $(touch ran) #(touch ran) `touch ran`;"


def start(herd, *arguments, folder, task="hold", variables=""):
    pane = herd.pane("exec sh -i", "new-window", "-c", str(folder).replace("#", "##"))
    pane.type("-l", f"{variables} {shlex.join([str(resumable_agent.install(herd)), *arguments])}\n")
    pane.reaches(agent="claude", state="idle")
    herd.cli("send", "-t", pane.id, task).check_returncode()
    until(lambda: any(each["pane"] == pane.id for each in heard(herd, "line")))
    pane.reaches(state="working" if task == "hold" else "finished")
    return pane


def heard(herd, key):
    return [each for each in read_lines(herd.home / "heard") if key in each]


def test_after_a_power_cut_each_comes_back_in_turn_with_its_words_mode_pause_and_queue(herd):
    herd.settings(stagger=2)
    herd.start()
    (folder := herd.home / os.fsdecode(AWKWARD.encode() + b" caf\xe9")).mkdir()
    (doomed := herd.home / "doomed").mkdir()
    herd.tmux("rename-session", "night #(touch ran)".replace("#", "##"))
    flags = ["--append-system-prompt", f"{AWKWARD}\n--api-key=hunter2"]
    busy = start(herd, *flags, "the first prompt", folder=herd.home, variables=f"CLAUDE_CONFIG_DIR={herd.home}/work")
    paused = herd.pane("exec sh -i")
    paused.type("-l", f"cd {herd.home}/it*; {herd.home}/claude\n")
    paused.reaches(agent="claude", state="idle")
    gone = start(herd, folder=doomed)
    for command in (["pause", "-t", paused.id], ["mode", "auto", "-t", busy.id, "--for", "1h"]):
        herd.cli(*command).check_returncode()
    for pane in (busy, paused):
        herd.cli("send", "-t", pane.id, f"next for {pane.id}").check_returncode()
    conversation, before = busy.status["conversation"], len(heard(herd, "started"))
    assert gone.status["conversation"] != conversation
    cut_power(herd)
    shutil.rmtree(doomed)
    herd.start()

    listing = herd.cli("restore").stdout
    assert (conversation in listing, "hunter2" in listing) == (True, False)
    done = herd.cli("restore", "--all", "--json")
    first, _, third = json.loads(done.stdout)["agents"]
    assert (done.returncode, third["trouble"]) == (1, "its folder is gone")
    starts = until(lambda: len(found := heard(herd, "started")[before:]) == 2 and found)
    assert [(each["started"], each["folder"], each["config"]) for each in starts] == [
        (["--resume", conversation, *flags], str(herd.home), f"{herd.home}/work"),
        ([], str(folder), f"{herd.home}/.claude"),
    ]
    assert starts[1]["time"] - starts[0]["time"] > 1
    until(lambda: [each["line"] for each in heard(herd, "line")[2:]] == [GO_ON, f"next for {busy.id}"])
    rows = {each["pane"]: each for each in herd.status()["panes"]}
    assert [(rows[each["pane"]]["mode"], rows[each["pane"]]["paused"]) for each in starts] == [
        ("auto", False),
        ("recover", True),
    ]
    assert rows[first["pane"]]["session"] == "night #(touch ran)"
    assert [each["value"] for each in herd.status()["timed"]] == ["auto"]
    assert (list(herd.home.rglob("ran")), "hunter2" in str(herd.entries())) == ([], False)
    assert api.list_lost_agents(socket=herd.socket) == []


def test_a_shutdown_loses_an_idle_agent_and_keeps_the_pause_and_a_half_typed_shell_is_left_alone(herd):
    herd.settings(restore="auto", stagger=0)
    herd.start()
    conversation = start(herd, folder=herd.home, task="one").status["conversation"]
    herd.cli("pause").check_returncode()
    cut_power(herd, signal.SIGTERM)
    shell = herd.pane("exec bash --norc", "new-window", "-c", herd.home)
    shell.type("-l", "rm -rf build")
    herd.start()
    (question,) = until(lambda: herd.status()["questions"])
    assert (question["options"], shell.status["paused"]) == (["Restore", "Forget"], True)
    herd.cli("resume").check_returncode()
    back = herd.logs("restore", step="back")
    assert (back["pane"] != shell.id, shell.screen.rstrip().endswith("rm -rf build")) == (True, True)
    (row,) = (each for each in herd.status()["panes"] if each["pane"] == back["pane"])
    assert (row["conversation"], row["paused"]) == (conversation, False)


def test_continuum_gets_another_try_if_a_saved_pane_is_missing(herd):
    (saved := herd.home / ".tmux/resurrect").mkdir(parents=True)
    (script := herd.home / "continuum_restore.sh").write_text("#!/bin/sh\ntmux new-session -ds old\n")
    script.chmod(0o755)
    herd.tmux("set", "-g", "status-right", f"#({herd.home}/continuum_save.sh) %H:%M")
    tmux = Tmux(herd.socket)
    herd.tmux("set", "-g", "@resurrect-dir", saved)
    assert not continuum.try_again(tmux)
    (saved / "last").write_text("pane\told\t0\t1\t:*\t0\ttitle\t:/tmp\t1\tsh\t:\n")
    assert continuum.try_again(tmux)
    until(lambda: "old" in herd.tmux("list-sessions"))
    assert not continuum.try_again(tmux)


def test_an_agent_without_a_history_is_started_once_although_the_daemon_dies_meanwhile(herd):
    herd.start()
    program = resumable_agent.install(herd)
    pane = herd.pane(f"exec {program}")
    until(lambda: pane.status.get("conversation"))
    herd.cli("pause", "-t", pane.id).check_returncode()
    herd.cli("send", "-t", pane.id, "one").check_returncode()
    cut_power(herd)
    herd.start()
    (lost,) = api.list_lost_agents(socket=herd.socket)
    shell = herd.pane(f"read _; exec {program}")  # it stands for `restore --here`, between its claim and its `exec`
    claim = requests.ClaimLost(lost["id"], int(shell.format("#{pane_pid}")), os.environ["PATH"])
    ask(herd.socket, claim)
    os.kill(herd.daemon_pid, signal.SIGKILL)
    herd.logs("daemon", change="restarted")
    until(lambda: herd.cli("restore").returncode == 0)
    with pytest.raises(HerdError, match="being restored already"):
        ask(herd.socket, claim)
    shell.type("Enter")
    assert herd.logs("restore", step="back")["pane"] == shell.id
    shell.reaches(queued=1, paused=True)

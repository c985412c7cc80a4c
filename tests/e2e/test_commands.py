"""Steering a live daemon, and what bad input is told."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.herd import QUESTION, YES, Herd, shares_daemon, until


@shares_daemon
def test_an_edit_applies_to_a_waiting_prompt_and_a_broken_one_keeps_the_last_good_rules(herd):
    herd.start()
    pane = herd.program(f"ask({QUESTION!r}); wait_for(); ask({QUESTION!r})")
    pane.reaches(state="needs-input")
    herd.rules(YES)
    pane.reads()
    herd.write("rules/mine.json", '{"version": 1,\n"rules": [\n{"id" "x"}]}')
    assert "mine.json:3" in herd.logs("error")["reason"]
    assert "broken: " in herd.cli("status").stdout
    until(lambda: herd.tmux("show", "-gv", "@herd-summary") == "rules/mine.json is broken")
    herd.open()
    assert pane.reads(2) == ["y", "y"]


def test_a_symlinked_config_folder_reloads(herd):
    dotfiles = herd.config.rename(herd.home / "dotfiles")
    herd.config.symlink_to(dotfiles)
    herd.start()
    pane = herd.asker()
    pane.reaches(state="needs-input")
    herd.rules(YES)
    assert pane.reads() == ["y"]


@shares_daemon
def test_pause_watch_and_resume(herd):
    herd.start(YES | {"do": [{"run": ["touch", "ran"]}, {"notify": "asked"}, {"text": "y"}]})
    herd.cli("pause")
    pane = herd.asker()
    pane.logs("skip", "actions are paused; it would run touch ran")
    pane.logs("notify", "asked")
    herd.cli("mode", "watch", "--window", "-t", pane.id)
    herd.cli("resume")
    assert "the mode only watches" in herd.cli("why", pane.id).stdout
    assert (pane.lines, (herd.home / "ran").exists()) == ([], False)
    herd.cli("mode", "AUTO", "-t", pane.id)
    assert (pane.reads(), (herd.home / "ran").exists()) == (["y"], True)
    assert json.loads(herd.cli("mode", "--json", "-t", pane.id).stdout)["mode"] == "auto"


def test_an_unknown_mode_only_watches(herd):
    herd.tmux("set", "-g", "@herd-mode", "atuo")
    herd.start(YES)
    pane = herd.asker()
    pane.logs("warning", "no mode 'atuo'")
    pane.logs("skip", "only watches")


@shares_daemon
def test_status_shows_pending_and_last_actions_and_cancel_ends_one(herd):
    herd.start(YES | {"do": [{"text": "y"}, {"wait": "1h"}, {"text": "more"}]})
    pane = herd.asker()
    pane.logs("wait")
    [status] = [each for each in json.loads(herd.cli("status", "--json").stdout)["panes"] if each["pane"] == pane.id]
    assert (status["last_action"]["action"], status["pending"][0]["action"]) == ('text "y"', 'text "more"')
    assert 'text "more" at ' in herd.cli("status").stdout
    assert herd.cli("cancel", pane.id).stdout == f"cancelled yes in {pane.id}\n"
    assert pane.status["pending"] == []


def test_why_and_test_give_each_rules_first_reason(herd):
    herd.start(
        YES, YES | {"id": "elsewhere", "panes": {"window": "worker-*"}}, YES | {"id": "other", "match": {"exact": "x"}}
    )
    pane = herd.program(f"ask('rm -rf build\\n{QUESTION}')")
    pane.logs("notify")
    for command in (("why", pane.id), ("test", "-t", pane.id)):
        report = json.loads(herd.cli(*command, "--json").stdout)
        reasons = {rule["rule"]: rule["reason"] for rule in report["rules"]}
        assert (report["state"], reasons["other"]) == ("needs-input", "its pattern does not match")
        assert "danger word" in reasons["yes"]
        assert "panes.window" in reasons["elsewhere"]
    verbose = [line.split()[2] for line in herd.cli("tail", "-v", "--no-follow", "--rule", "yes").stdout.splitlines()]
    assert verbose == ["start", "blocked", "notify"]


def test_scan_answers_without_a_daemon_and_keeps_its_cooldown(herd):
    herd.settings(default_mode="rescue")
    worker = herd.program(f"ask({QUESTION!r}); ask({QUESTION!r})", "new-window", "-n", "worker-0")
    master = herd.asker("new-window", "-n", "master")
    worker.shows("Continue?")
    master.shows("Continue?")
    assert 'text "y"' in herd.cli("scan").stdout
    until(lambda: worker.screen.count("Continue?") == 2)
    assert "cooldown" in herd.cli("scan").stdout
    assert (worker.lines, master.lines, worker.format("#{pane_pipe}")) == (["y"], [], "0")


def test_run_prints_the_log_and_detaches_on_ctrl_c(herd):
    herd.rules(YES)
    argv = [sys.executable, "-m", "herd_hooks", "-S", herd.socket, "run"]
    with subprocess.Popen(argv, env=herd.environment, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            pane = herd.asker()
            pane.logs("sent")
            assert "already running" in herd.cli("run").stderr
        finally:
            daemon.send_signal(signal.SIGINT)
        assert 'text "y"' in daemon.stdout.read()
    assert (daemon.returncode, pane.format("#{pane_pipe}")) == (0, "0")


@shares_daemon
def test_status_and_signal_import_no_library(herd):
    herd.start()
    for arguments in (["status"], ["signal", "working", "-t", herd.pane("exec cat").id]):
        done = herd.cli(*arguments, PYTHONPROFILEIMPORTTIME="1")
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert done.returncode == 0
        assert imported.isdisjoint({"click", "pydantic", "rich", "asyncio", "subprocess"})


BAD_INPUT = {
    "no daemon": (["status"], "herd-hooks start"),
    "no such pane": (["mode", "auto", "-t", "%77"], "no pane '%77'"),
    "no pane named": (["why"], "name a pane"),
    "no such mode": (["mode", "atuo", "-g"], "use one of auto, drive"),
    "bad JSON": (["signal", "idle", "{", "-t", "%0"], "not JSON"),
}


@pytest.mark.parametrize("arguments, said", BAD_INPUT.values(), ids=BAD_INPUT)
def test_bad_input_gets_one_line(herd, arguments, said):
    done = herd.cli(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert said in done.stderr


@pytest.mark.parametrize(
    "tmux, said",
    [(None, "not on PATH"), ("echo tmux 3.1c", "too old"), ("", "no tmux server")],
    ids=["none", "old", "down"],
)
def test_start_says_what_is_wrong_with_tmux(tmux, said):
    herd = Herd()
    herd.start_server = lambda: None
    with herd:
        if tmux:
            (herd.home / "tmux").write_text(f"#!/bin/sh\n{tmux}\n")
            (herd.home / "tmux").chmod(0o755)
        path = {} if tmux == "" else {"PATH": str(herd.home)}
        done = herd.run(Path(sys.executable), "-m", "herd_hooks", "-S", herd.home / "socket", "start", **path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert said in done.stderr

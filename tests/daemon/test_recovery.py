"""Whatever happens to the daemon, the panes go on and nothing is typed twice."""

import json
import os
import resource
import shutil
import signal
import stat

import psutil
import pytest

from herd_hooks.store.database import read_store, write_store
from herd_hooks.system.machine.address import runtime_dir
from tests.support.herd import QUESTION, YES, shares_daemon, until

SLOW_YES = YES | {"do": [{"wait": "2s"}, {"text": "y"}]}


def kill_daemon(herd, how=signal.SIGKILL):
    pid = herd.daemon_pid
    os.kill(pid, how)
    until(lambda: not psutil.pid_exists(pid))


def saved_state(herd, pane):
    def read():
        with read_store(state_folder(herd)) as db:
            return db.execute("SELECT state FROM panes WHERE pane = ?", [pane.id]).fetchone()

    return json.loads(until(read)["state"])


def state_folder(herd):
    (folder,) = herd.home.glob("state/herd-hooks/*")
    return folder


def test_a_killed_daemon_comes_back_and_finishes_its_wait_without_repeating_an_answer(herd):
    herd.start(YES | {"id": "slow", "match": {"contains": "Slowly?"}, "do": SLOW_YES["do"]}, YES)
    answered = herd.program(f"no_echo(); ask({QUESTION!r})")
    answered.logs("sent")
    waiting = herd.program("ask('Slowly? ')")
    saved_state(herd, waiting)
    kill_daemon(herd)
    assert waiting.reads() == ["y"]
    herd.settle()
    assert (answered.lines, len(herd.events("match", rule="slow"))) == (["y"], 1)
    herd.logs("daemon", "restarted")


def test_a_hung_daemon_is_replaced_and_its_pipes_do_not_pile_up(herd):
    herd.start(YES)
    pane = herd.program(f"wait_for(); say(('x' * 99 + '\\n') * 20_000); ask({QUESTION!r})")
    pane.reaches(attached=True)
    os.kill(herd.daemon_pid, signal.SIGSTOP)
    herd.open()
    assert pane.reads() == ["y"]
    herd.logs("daemon", "stopped answering")


def test_a_crash_loop_backs_off_and_says_so(herd):
    herd.start()
    for _ in range(3):
        kill_daemon(herd)
    until(lambda: "restarting in 1 s" in herd.tmux("show", "-gv", "@herd-summary"))
    until(lambda: herd.tmux("show", "-gv", "@herd-summary") == "")


@pytest.mark.parametrize("loss", ["supervisor", "folder"])
def test_the_daemon_replaces_what_it_loses(herd, loss):
    herd.start(YES)
    daemon = psutil.Process(herd.daemon_pid)
    daemon.parent().kill() if loss == "supervisor" else shutil.rmtree(runtime_dir(herd.socket))
    until(lambda: herd.status().get("daemon", {}).get("pid") not in (None, daemon.pid))
    assert herd.asker().reads() == ["y"]
    assert "herd_hooks.daemon.supervisor" in psutil.Process(herd.daemon_pid).parent().cmdline()


def test_an_earlier_servers_state_does_not_apply_to_a_reused_pane_id(herd):
    herd.start(YES | {"max_per_pane": 1})
    first = herd.asker()
    first.logs("sent")
    herd.tmux("kill-server")
    until(lambda: herd.run("tmux", "-S", herd.socket, "has").stderr.startswith(("no server", "error connecting")))
    herd.start_server()
    second = herd.asker()
    herd.start()
    assert (second.id, second.reads()) == (first.id, ["y"])


def test_unreadable_state_costs_a_warning(herd):
    herd.start(YES)
    pane = herd.program(f"ask({QUESTION!r}); wait_for(); ask({QUESTION!r})")
    saved_state(herd, pane)
    herd.cli("stop")
    with write_store(state_folder(herd)) as db:
        db.execute("UPDATE panes SET state = ?", [content := b'{"version": 3, "memory": {}}'])
    herd.start()
    pane.logs("warning", "saved state")
    herd.open()
    assert pane.reads(2) == ["y", "y"]
    assert (state_folder(herd) / f"pane-{pane.id}.unreadable").read_bytes() == content


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs to limit another process's files")
def test_a_full_disk_costs_a_warning(herd):
    herd.start(YES)
    pane = herd.program(f"ask({QUESTION!r}); wait_for(); ask({QUESTION!r})")
    pane.logs("sent")
    pid, usual = herd.daemon_pid, resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    herd.open()
    assert pane.reads(2) == ["y", "y"]
    (mark,) = state_folder(herd).glob(f"*{pane.id}.mark")
    resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
    until(lambda: not mark.exists())
    assert saved_state(herd, pane)["memory"]["firings"][YES["id"]]["total"] == 2
    assert herd.daemon_pid == pid


def test_the_log_and_state_are_private_and_hold_no_secret_or_raw_output(herd):
    secret = "sk-ant-" + "aB3dE6" * 6
    herd.start(YES | {"match": {"regex": r"key \S+ Continue"}})
    pane = herd.program(f"say('private chatter\\n'); no_echo(); ask('key {secret} Continue? ')")
    assert pane.logs("sent")["matched"] == "key [redacted] Continue"
    assert saved_state(herd, pane)["version"] == 2
    herd.cli("stop")
    for path in (herd.home / "state/herd-hooks").rglob("*"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
        assert path.is_dir() or not any(text.encode() in path.read_bytes() for text in (secret, "private chatter"))


@shares_daemon
def test_a_slow_pattern_is_told_once_while_others_are_answered(herd):
    herd.start({"id": "bad", "match": {"regex": r"(?=a)(a|aa)+\1$"}, "do": [{"notify": "x"}]}, YES)
    herd.program("for _ in range(5000): say('a' * 90 + '!\\n')")
    assert herd.asker().reads() == ["y"]
    herd.logs("error", "too slow", rule="bad")
    assert len(herd.events("error")) == 1


def test_junk_uses_bounded_memory(herd):
    herd.start(YES)
    daemon = psutil.Process(herd.daemon_pid)
    junk = "bytes(range(128, 256)) * 4000 + b'x' * 8_000_000 + b'\\x1b]0;' + b't' * 2_000_000 + b'\\x07\\x1bc'"
    before = daemon.memory_info().rss
    assert herd.program(f"say({junk}); ask({QUESTION!r})").reads() == ["y"]
    assert daemon.memory_info().rss - before < 6e6


def test_output_that_matching_cannot_keep_up_with_is_drained_as_a_gap(herd):
    costly = [
        {"id": f"costly-{n}", "match": {"regex": rf"(\w+\s?){{{n + 3}}}\d\W"}, "do": [{"log": "x"}]} for n in range(3)
    ]
    herd.start(*costly, YES)
    pane = herd.program(f"say('some words here\\n' * 400_000); ask({QUESTION!r})")
    pane.logs("gap", "too fast")
    assert pane.reads() == ["y"]

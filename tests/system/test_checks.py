import asyncio
import os
import subprocess
import sys
import time

import psutil
import pytest

from herd_hooks.engine.effects import RunCheck
from herd_hooks.system.checks import readable_end, run_check
from herd_hooks.system.commits import commits_between
from tests.support.herd import needs, until

TOKEN = "ghp_" + "aB3dE6" * 6
LINGERS = "sleep 600 & echo $! > pid.new; mv pid.new pid"


def run(command, folder, limit=30):
    return asyncio.run(run_check(RunCheck("%0", "t", command, str(folder), limit), ["BOT_TOKEN"]))


def has_ended(folder):
    try:
        return psutil.Process(int((folder / "pid").read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("command", "verdict", "reason"),
    [
        ("cat; sleep 0 & wait", "passed", ""),
        ('test -z "$BOT_TOKEN$TMUX"', "passed", ""),
        ('test -n "$HERD_HOOKS_SCRIPT"', "passed", ""),
        ("exit 2", "failed", "exit status 2"),
        ("kill -9 $$", "failed", "killed by signal 9"),
        ("no-such-command", "unstartable", "a command in it was not found"),
        ("touch script; ./script", "unstartable", "a command in it cannot be executed"),
        ("echo 'unclosed", "unstartable", "sh cannot parse it"),
    ],
)
def test_how_a_check_ends(command, verdict, reason, tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "secret")
    monkeypatch.setenv("TMUX", "socket,0,0")
    checked = run(command, tmp_path)
    assert (checked.verdict, checked.reason) == (verdict, reason)


def test_a_check_cannot_start_in_a_folder_that_has_gone(tmp_path):
    assert run("true", tmp_path / "gone").verdict == "unstartable"


def test_the_output_is_the_end_of_both_streams_without_secrets_or_keys(tmp_path):
    output = run(rf"seq 5000; printf '10%%\r99%%\n\033[31m{TOKEN}\033[201~\003\377\n' >&2; exit 1", tmp_path).output
    assert output.split("\n")[-3:-1] == ["5000", "99%"] and len(output.split("\n")) == 40
    assert "[redacted]" in output and output.replace("\n", "").isprintable()
    assert readable_end(f"{TOKEN[9:]} rest".encode(), is_cut=True) == "rest"


@pytest.mark.parametrize(("rest", "verdict"), [("true", "passed"), ("yes", "failed")])
def test_nothing_outlives_the_check_or_its_limit(rest, verdict, tmp_path):
    checked = run(f"{LINGERS}; {rest}", tmp_path, limit=1)
    assert checked.verdict == verdict and len(checked.output) <= 3000
    until(lambda: has_ended(tmp_path))


def test_nothing_outlives_a_daemon_that_is_killed(tmp_path):
    script = f"from tests.system.test_checks import run; run({LINGERS + '; wait'!r}, {str(tmp_path)!r})"
    with subprocess.Popen([sys.executable, "-c", script]) as daemon:
        until((tmp_path / "pid").exists)
        assert not has_ended(tmp_path)
        daemon.kill()
    until(lambda: has_ended(tmp_path))


@needs("git")
def test_a_tasks_commits_are_those_made_in_its_worktree_in_its_time(tmp_path):
    def git(folder, *arguments, ago=0):
        dated = os.environ | {"GIT_COMMITTER_DATE": f"{int(now) - ago} +0000", "GIT_CONFIG_GLOBAL": os.devnull}
        who = ("-c", "user.name=A", "-c", "user.email=a@example.com")
        subprocess.run(["git", *who, *arguments], cwd=tmp_path / folder, env=dated, check=True, capture_output=True)

    now, commit = time.time(), ("commit", "--allow-empty", "-m")
    git(".", "init", "main")
    git("main", *commit, "before", ago=100)
    git("main", "worktree", "add", "../one", ago=100)
    git("main", *commit, "another's", ago=40)
    git("one", *commit, "first try", ago=30)
    git("one", *commit, "ours", "--amend", ago=20)
    git("one", *commit, "after")
    assert [each["subject"] for each in commits_between(str(tmp_path / "one"), now - 50, now - 10)] == ["ours"]
    assert commits_between(str(tmp_path / "gone"), 0, now) == []

"""Every pane is watched, whatever is done to it, and tmux is left as it was."""

import os
import shutil
import stat
from pathlib import Path

import psutil
import pytest

from herd_hooks.client import control
from herd_hooks.daemon.pane_tracker import HAS_NO_ROOM, WAS_CLOSED
from herd_hooks.system.machine.address import runtime_dir
from herd_hooks.system.machine.places import shipped_dir
from herd_hooks.system.tmux import pipes
from herd_hooks.system.tmux.client import Tmux
from tests.support.herd import QUESTION, YES, Herd, Pane, shares_daemon, until

LATE_QUESTION = f"wait_for(); ask({QUESTION!r})"
FIRST_WORDS = {"id": "first", "match": {"contains": "first words"}, "do": [{"log": "{match}"}]}


def test_old_and_new_panes_are_answered_once_and_the_users_setup_stays(herd):
    herd.tmux("set-hook", "-g", "after-new-window", "set -g @mine ran")
    keys, panes = herd.tmux("list-keys"), [herd.asker()]
    herd.start(YES)
    pid = herd.daemon_pid
    herd.start()
    herd.tmux("set", "-gu", "@mine")
    panes += [herd.asker(how) for how in ("new-session", "split-window", "new-window")]
    herd.settle()
    assert [pane.reads() for pane in panes] == [["y"]] * 4
    assert (herd.tmux("show", "-gv", "@mine"), herd.tmux("list-keys"), herd.tmux("list-clients")) == ("ran", keys, "")
    assert herd.daemon_pid == pid
    assert stat.S_IMODE(Path(runtime_dir(herd.socket)).stat().st_mode) == 0o700


def test_a_new_panes_first_bytes_are_matched_but_an_old_panes_screen_is_not(herd):
    herd.pane("echo first words; exec cat").shows("first words")
    herd.start(FIRST_WORDS, YES)
    new = [herd.pane("echo first words; seq 200; exec cat").id for _ in range(5)]
    until(lambda: len(herd.events("log")) >= 5)
    herd.settle()
    assert sorted(entry["pane"] for entry in herd.events("log")) == sorted(new)


def test_the_first_pane_of_a_server_is_served_from_tmux_conf_and_the_daemon_ends_with_it():
    herd = Herd()
    herd.rules(FIRST_WORDS, YES)
    command, record = herd.command_for(f"say('first words\\n'); ask({QUESTION!r})")
    (herd.home / "tmux.conf").write_text(f"source-file '{shipped_dir('tmux') / 'herd-hooks.conf'}'\n")
    herd.start_server = lambda: herd.tmux("-f", herd.home / "tmux.conf", "new-session", "-d", command)
    with herd:
        assert Pane(herd, "%0", record).reads() == ["y"]
        assert herd.logs("log")["pane"] == "%0"
        herd.tmux("kill-server")
        until(lambda: not Path(runtime_dir(herd.socket)).exists())


@shares_daemon
def test_a_pane_stays_served_through_moves_and_respawn(herd):
    herd.start(YES)
    pane = herd.program(f"for step in range(5): wait_for(str(step)); ask({QUESTION!r})")
    herd.tmux("new-session", "-ds", "other", "exec cat")
    moves = [
        ("join-pane", "-d", "-s", pane.id, "-t", "%0"),
        ("break-pane", "-d", "-s", pane.id),
        ("rename-window", "-t", pane.id, "a b\t#[x] %5"),
        ("resize-window", "-t", pane.id, "-x", "12"),
        ("link-window", "-d", "-s", pane.id, "-t", "other:"),
    ]
    for step, move in enumerate(moves):
        herd.tmux(*move)
        herd.open(str(step))
        pane.reads(step + 1)
    command, record = herd.command_for(f"ask({QUESTION!r})")
    herd.tmux("respawn-pane", "-k", "-t", pane.id, f"exec {command}")
    assert Pane(herd, pane.id, record).reads() == ["y"]
    assert pane.lines == ["y"] * 5
    assert [each["pane"] for each in herd.status()["panes"]].count(pane.id) == 1


def test_wiped_and_hidden_hooks_are_made_up_for(herd):
    herd.start(YES)
    herd.tmux("set-hook", "-g", "after-new-window", "set -g @mine ran")
    herd.tmux("set-hook", "-t", "main", "after-split-window", "set -g @mine too")
    panes = [herd.asker(), herd.asker("split-window")]
    assert [pane.reads() for pane in panes] == [["y"], ["y"]]
    herd.logs("warning", "wiped")
    until(lambda: "after-new-window[7301]" in herd.tmux("show-hooks", "-g"))
    assert "@mine ran" in herd.tmux("show-hooks", "-g")


def test_another_tools_pipe_is_never_taken_and_the_pane_is_still_served(herd):
    before, after = herd.program(LATE_QUESTION), herd.program(LATE_QUESTION)
    herd.tmux("pipe-pane", "-t", before.id, "cat > before.log".replace("before", f"{herd.home}/before"))
    herd.start(YES)
    after.reaches(attached=True)
    herd.tmux("pipe-pane", "-t", after.id, f"cat > {herd.home}/after.log")
    for pane in (before, after):
        pane.logs("warning", "another tool")
    herd.open()
    assert (before.reads(), after.reads()) == (["y"], ["y"])
    herd.cli("stop")
    assert [pane.format("#{pane_pipe}") for pane in (before, after)] == ["1", "1"]
    until(lambda: all("Continue?" in (herd.home / name).read_text() for name in ("before.log", "after.log")))


@shares_daemon
def test_a_logging_key_gets_the_pipe_on_its_second_press(herd):
    herd.start(YES)
    pane = herd.program(LATE_QUESTION)
    pane.reaches(attached=True)
    toggle = ("pipe-pane", "-o", "-t", pane.id, f"cat > {herd.home}/mine.log")
    herd.tmux(*toggle)
    pane.reaches(attached=False)
    herd.tmux(*toggle)
    herd.open()
    assert pane.reads() == ["y"]
    until(lambda: "Continue?" in (herd.home / "mine.log").read_text())


@shares_daemon
def test_mode_off_unpipes_a_pane_and_another_mode_brings_it_back(herd):
    herd.start(YES)
    pane = herd.program(LATE_QUESTION)
    pane.reaches(attached=True)
    assert herd.cli("mode", "off", "-t", pane.id).returncode == 0
    assert pane.format("#{pane_pipe}") == "0"
    herd.open()
    pane.shows("Continue?")
    herd.settle()
    assert pane.lines == []
    herd.cli("mode", "--unset", "-t", pane.id)
    assert pane.reads() == ["y"]


@shares_daemon
def test_a_pipe_that_ends_as_its_pane_is_turned_off_is_not_waited_for(herd):
    herd.start()
    (pane := herd.pane("exec cat")).reaches(attached=True)
    herd.tmux("pipe-pane", "-t", pane.id)
    pane.reaches(unwatched=WAS_CLOSED)
    for change in (("-pt", pane.id, "@herd-mode", "off"), ("-put", pane.id, "@herd-mode")):
        herd.tmux("set", *change)
        control.refresh(herd.socket)
    assert pane.format("#{pane_pipe}") == "1"


def test_stop_leaves_no_pipe_fifo_hook_or_process(herd):
    herd.start(YES)
    herd.asker().reads()
    server, daemon = psutil.Process(int(herd.tmux("display", "-p", "#{pid}"))), psutil.Process(herd.daemon_pid)
    supervisor = daemon.parent()
    assert herd.cli("stop").stdout == "stopped\n"
    herd.pane("exec cat")
    assert set(herd.tmux("list-panes", "-aF", "#{pane_pipe}#{@herd-state}#{@herd-summary}").split()) == {"0"}
    assert "7301" not in herd.tmux("show-hooks", "-g")
    assert not Path(runtime_dir(herd.socket)).exists()
    until(lambda: len([child for child in server.children() if child.status() != "zombie"]) == 3)
    until(lambda: all(not each.is_running() or each.status() == "zombie" for each in (daemon, supervisor)))
    assert herd.cli("status").returncode == 1


def test_two_servers_have_a_daemon_each(herd):
    with Herd(**{name: herd.environment[name] for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME")}) as other:
        herd.start(YES)
        other.start()
        assert (herd.asker().reads(), other.asker().reads()) == (["y"], ["y"])
        assert herd.daemon_pid != other.daemon_pid


def test_awkward_paths_and_a_c_locale():
    with Herd(prefix="it's a %5 dir " + "x" * 50, LANG="C", LC_ALL="C") as herd:
        herd.start(YES | {"match": {"contains": "继续?"}, "do": [{"text": "是 ✓"}]})
        pane = herd.program("ask('继续? ')")
        assert pane.reads() == ["是 ✓"]
        pane.reaches(attached=True)
        assert pane.id in herd.cli("status").stdout


@pytest.mark.parametrize("prefix", ["it's %d ", '#{pid},}#S"', "$HOME;`x`\\ ~"])
def test_the_folders_name_is_only_text_to_tmux_and_the_shell(prefix):
    with Herd(prefix=prefix) as herd:
        old = herd.pane("exec cat")
        herd.start(FIRST_WORDS)
        old.reaches(attached=True)
        new = herd.pane("exec cat")
        new.reaches(attached=True)
        for pane in (old, new):
            pane.type("first words", "Enter")
            pane.logs("match")


def test_pipes_stop_before_tmux_runs_out_of_descriptors():
    herd = Herd()
    start_server = herd.start_server
    herd.start_server = lambda: start_server("sh", "-c", 'ulimit -Sn 128; exec "$@"', "sh")
    with herd:
        herd.start(YES)
        for _ in range(75):
            herd.pane("exec cat")
        last = herd.asker()
        assert last.reads() == ["y"]
        last.reaches(unwatched=HAS_NO_ROOM)
        assert psutil.Process(int(herd.tmux("display", "-p", "#{pid}"))).num_fds() < 110


def test_a_relay_without_a_daemon_ends_instead_of_blocking(herd):
    folder = Path(runtime_dir(herd.socket))
    folder.mkdir(mode=0o700)
    os.mkfifo(folder / "bell")
    Tmux(herd.socket).script(pipes.install_hooks(herd.socket))
    pane = herd.pane("while :; do seq 2000; sleep 0.05; done")
    assert pane.format("#{pane_pipe}") == "1"
    until(lambda: pane.format("#{pane_pipe}") == "0")


def test_an_option_set_on_a_new_silent_pane_is_noticed(herd):
    herd.tmux("set", "-g", "@herd-mode", "watch")
    herd.start(YES)
    pane = herd.asker()
    pane.logs("skip", "only watches")
    pane.logs("state")
    herd.tmux("set", "-pt", pane.id, "@herd-mode", "auto")
    assert pane.reads() == ["y"]


def test_a_relay_whose_fifo_was_just_removed_writes_no_output_to_disk(herd):
    (folder := herd.home / "pipes").mkdir()
    os.mkfifo(folder / "bell")
    (herd.home / "mkfifo").symlink_to(shutil.which("true"))
    path = f"{herd.home}{os.pathsep}{os.defpath}"
    herd.run("sh", shipped_dir("tmux") / "relay.sh", folder, "%1", stdin="private text", PATH=path)
    assert [each.name for each in folder.iterdir()] == ["bell"]


@shares_daemon
def test_a_plain_file_is_not_taken_for_a_panes_fifo(herd):
    herd.start(YES)
    pane = herd.program(f"wait_for(); ask({QUESTION!r})")
    pane.reaches(attached=True)
    (plain := Path(runtime_dir(herd.socket), f"{pane.id}.1")).touch()
    plain.with_name("bell").write_text(f"{plain.name}\n")
    until(lambda: not plain.exists())
    herd.open()
    assert pane.reads() == ["y"]

"""A server has one daemon at most, and `stop` ends it, whatever has happened to their files."""

import errno
import fcntl
import os
import shutil
import signal
import threading
from pathlib import Path

import pytest

from herd_hooks.errors import HerdError
from herd_hooks.system.machine.address import runtime_dir
from herd_hooks.system.machine.lock import lock_holder, remove_runtime_dir, take_lock
from herd_hooks.tools import doctor, lifecycle
from herd_hooks.tools.strays import find_processes
from tests.support.herd import QUESTION, YES, until


def no_space(*_, **__):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_no_daemon_can_start_while_stop_cleans_up(herd, monkeypatch):
    tries = []
    monkeypatch.setattr(lifecycle.pipes, "remove_all", lambda tmux: tries.append(take_lock(herd.socket)))
    assert lifecycle.stop(herd.socket) is False
    assert tries == [None]
    assert not Path(runtime_dir(herd.socket)).exists()


def test_a_daemon_whose_folder_is_gone_is_still_replaced_and_stopped(herd):
    herd.start(YES)
    for command, left in (("start", 2), ("stop", 0)):
        os.kill(old := herd.daemon_pid, signal.SIGSTOP)  # so that it cannot notice by itself
        shutil.rmtree(runtime_dir(herd.socket))
        assert herd.cli(command).stdout.startswith(("started", "stopped"))
        assert old not in find_processes(herd.socket, "worker")
        until(lambda left=left: len(find_processes(herd.socket, "supervisor", "worker")) == left)


def test_the_panes_are_served_again_once_tmux_has_a_new_socket(herd):
    herd.start(YES)
    pane, server = herd.program(f"wait_for(); ask({QUESTION!r})"), int(herd.tmux("display", "-p", "#{pid}"))
    closing = herd.program("wait_for(); sys.exit()")  # its end has the panes listed at once
    closing.reaches(attached=True)
    Path(herd.socket).unlink()
    try:
        herd.open()
        herd.logs("warning", f"kill -USR1 {server}")
    finally:
        os.kill(server, signal.SIGUSR1)
    assert pane.reads() == ["y"]


def test_only_the_holder_of_the_lock_removes_the_folder(tmp_path):
    socket = str(tmp_path / "tmux")
    old = take_lock(socket)
    assert take_lock(socket) is None
    Path(runtime_dir(socket), "lock").unlink()
    new = take_lock(socket)
    remove_runtime_dir(socket, old)
    assert lock_holder(socket) == os.getpid()
    remove_runtime_dir(socket, new)
    assert not Path(runtime_dir(socket)).exists()
    os.close(old), os.close(new)


def test_someone_who_only_looks_at_the_lock_does_not_count_as_its_holder(tmp_path):
    os.close(take_lock(socket := str(tmp_path / "tmux")))
    with Path(runtime_dir(socket), "lock").open() as capturing:
        fcntl.flock(capturing, fcntl.LOCK_SH)
        threading.Timer(0.05, capturing.close).start()
        lock = take_lock(socket)
    assert lock_holder(socket) == os.getpid()
    os.close(lock)


def test_a_full_disk_still_gives_a_lock(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", no_space)
        lock = take_lock(socket := str(tmp_path / "tmux"))
    assert (lock_holder(socket), take_lock(socket)) == (0, None)
    os.close(lock)


def test_start_and_doctor_name_a_disk_that_takes_nothing(herd, monkeypatch):
    monkeypatch.setattr(os, "mkfifo", no_space)
    monkeypatch.setattr(doctor.tempfile, "TemporaryFile", no_space)
    with pytest.raises(HerdError, match="No space left on device; free some space"):
        lifecycle.start(herd.socket)
    folders = [finding for finding in doctor.examine(herd.socket) if finding.check == "folders"]
    assert {(finding.result, "free some space" in finding.text) for finding in folders} == {("failed", True)}

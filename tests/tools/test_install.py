"""`install`, `uninstall` and TPM's entry. tests/live/test_packaging.py runs them from real installations."""

import json
import os
import shutil
from pathlib import Path

import pytest

from herd_hooks.tools.tmux_conf import with_line, without_line
from tests.support.herd import until
from tests.support.new_user import TMUX, NewUser

LINE = "source-file -q ~/.local/share/herd-hooks/load.conf # added by herd-hooks install"
PLUGIN = Path(__file__).parents[2] / "herd-hooks.tmux"


@pytest.fixture
def user():
    with NewUser() as new:
        yield new


def files_in(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


CONTENTS = {
    "empty": b"",
    "plain": b"set -g mouse on\n",
    "no final newline": b"set -g mouse on",
    "blank lines": b"\n\n",
    "CRLF and Latin-1": b"# caf\xe9\r\n",
    "our line in a comment": b"# " + LINE.encode() + b"\n",
}


@pytest.mark.parametrize("content", CONTENTS.values(), ids=CONTENTS)
def test_the_line_comes_once_and_goes_byte_for_byte(content):
    installed = with_line(content, LINE)
    assert installed.splitlines() == [*content.splitlines(), LINE.encode()]
    assert with_line(installed, LINE) == installed
    assert without_line(installed) == content
    assert without_line(installed + b"\nset -g x y\n").split() == [*content.split(), b"set", b"-g", b"x", b"y"]


def test_a_new_user_is_watched_from_the_next_server_on_and_can_undo_it(user):
    before = files_in(user.home)
    said = user.cli("install").stdout
    assert all(part in said for part in (LINE, "`recover`", "approves only", "herd-hooks pause"))
    assert (user.home / ".tmux.conf").read_text() == f"{LINE}\n"
    user.start_tmux()
    user.check_main_job()
    assert "Stopped the daemon" in user.cli("uninstall").stdout
    assert "herd" not in user.tmux("show-options", "-g") + user.tmux("show-hooks", "-g")
    shutil.rmtree(user.home / "state")
    new = {path.name for path, _ in files_in(user.home).items() - before.items()}
    assert new == {"mine.json", "program-0.py", "program-0.jsonl"}


def test_a_linked_xdg_file_and_a_running_server_with_odd_paths(user):
    user.environment["XDG_DATA_HOME"] = str(user.home / "my #data's [1]")
    real, link = user.home / "dotfiles.conf", user.home / "config/tmux/tmux.conf"
    real.write_text("set -g @herd-mode auto")
    real.chmod(0o640)
    link.parent.mkdir()
    link.symlink_to(real)
    user.start_tmux()
    first, second = (json.loads(user.cli("install", "--json").stdout) for _ in range(2))
    assert (first["changed"], first["mode"], Path(first["file"]).resolve()) == (True, "auto", real)
    assert second == first | {"changed": False}
    user.cli("stop")
    user.tmux("source-file", link)
    user.check_main_job()
    user.cli("uninstall").check_returncode()
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "set -g @herd-mode auto", 0o640)
    assert not (user.home / ".tmux.conf").exists()


def test_the_file_that_a_server_was_given_is_found_and_a_read_only_one_is_refused(user):
    (given := user.home / "work.conf").write_text("set -g mouse on\n")
    given.chmod(0o444)
    (user.home / ".tmux.conf").touch()
    user.start_tmux("-f", given)
    done = user.cli("install")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"cannot change {given}" in done.stderr
    assert LINE in done.stderr
    assert given.read_text() == "set -g mouse on\n"


def test_a_command_that_has_gone_becomes_a_message(user):
    (moved := user.home / "herd-hooks").symlink_to(shutil.which("herd-hooks", path=user.environment["PATH"]))
    user.run(moved, "-S", user.socket, "install").check_returncode()
    moved.unlink()
    user.start_tmux()
    assert user.tmux("display", "-p", "#{@herd-summary} #{pane_in_mode}") == "herd-hooks is not running 0"


def test_the_plugin_uses_an_installed_command(user):
    (user.home / ".tmux.conf").write_text(f"run-shell '{PLUGIN}'\n")
    user.start_tmux(path=user.environment["PATH"])
    user.check_main_job()
    assert not (user.home / ".local").exists()


def test_the_plugin_says_when_it_cannot_build(user):
    (tools := user.home / "tools").mkdir()
    (tools / "tmux").symlink_to(TMUX)
    for name in ("python3", "python3.11", "python3.12", "python3.13", "python3.14"):
        (tools / name).symlink_to(shutil.which("false"))
    (user.home / ".tmux.conf").write_text(f"run-shell '{PLUGIN}'\n")
    user.start_tmux(path=f"{tools}{os.pathsep}{os.defpath}")
    until(lambda: "needs Python 3.11" in user.tmux("display", "-p", "#{@herd-summary}"))

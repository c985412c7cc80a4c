"""Whether a checkout has git hooks, against what git itself runs."""

import shutil
import subprocess

import pytest

from herd_hooks.engine.effects import Reach, Send
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.guard.verdict import Policy
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.links import judge_real_paths

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(folder, *arguments):
    who = ("-c", "user.name=A", "-c", "user.email=a@example.com")
    subprocess.run(["git", "-C", folder, *who, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("config_file", "config", "hook_folder", "has_hooks"),
    [
        (None, "", None, False),
        (None, "", "shop/.git/hooks", True),
        ("shop/.git/config", "[core]\n\thooksPath = .husky # ours\n", "tree/.husky", True),
        ("shop/.git/config", "[core]\n\thooksPath = .husky\n", None, False),
        (".gitconfig", '[CORE] hookspath = "~/my hooks"\n', "my hooks", True),
        (".gitconfig", "[include]\npath = more\n", "shared", True),
        ("shop/.git/worktrees/tree/config.worktree", "[core]\nhooksPath = ~/shared\n", "shared", True),
    ],
)
def test_a_worktree_has_hooks_if_git_runs_one(tmp_path, monkeypatch, config_file, config, hook_folder, has_hooks):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    git(tmp_path, "init", "shop")
    git(tmp_path / "shop", "config", "extensions.worktreeConfig", "true")
    git(tmp_path / "shop", "commit", "--allow-empty", "-m", "Begin")
    git(tmp_path / "shop", "worktree", "add", "../tree")
    (tmp_path / "more").write_text("[core]\nhooksPath = ~/shared\n")
    if config_file:
        with (tmp_path / config_file).open("a") as file:
            file.write(config)
    if hook_folder:
        (tmp_path / hook_folder).mkdir(exist_ok=True)
        (hook := tmp_path / hook_folder / "pre-commit").write_text("#!/bin/sh\ntouch ~/ran\n")
        hook.chmod(0o755)
    git(tmp_path / "tree", "commit", "--allow-empty", "-m", "Go on")
    found = find_checkout(str(tmp_path / "tree"), with_hooks=True)
    assert found.may_have_git_hooks == (tmp_path / "ran").exists() == has_hooks
    request = Send("%1", "", (), PaneFacts(path=found.root), reach=Reach((), Policy((), (), built_in=None), True))
    assert judge_real_paths(request).verdict == ("ask" if has_hooks else "allow")


def test_a_config_that_is_too_long_to_read_may_name_a_hook_in_any_alphabet(tmp_path):
    git(tmp_path, "init")
    with (tmp_path / ".git/config").open("ab") as file:
        file.write(f"# {'é' * 600_000}\n[core]\nhooksPath = .husky\n".encode())
    assert find_checkout(str(tmp_path), with_hooks=True).may_have_git_hooks

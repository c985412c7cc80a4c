"""What `doctor` says about restoring, and the boot files of the manual."""

import plistlib
import re
from pathlib import Path

import pytest

from herd_hooks.tools import restore_doctor
from tests.support.simulation import config_of

MANUAL = (Path(__file__).parents[2] / "docs/restore.md").read_text(encoding="utf-8")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(restore_doctor, "_LINGERING", tmp_path)
    monkeypatch.setattr(restore_doctor, "_SYSTEM_UNITS", tmp_path / "system")
    return tmp_path


def install(path, language):
    path.parent.mkdir(parents=True)
    path.write_text(re.search(rf"(?s)```{language}\n(.*?)```", MANUAL)[1])
    return path


def test_the_manuals_unit_counts_once_it_is_enabled_and_the_user_lingers(home):
    unit = install(home / ".config/systemd/user/tmux.service", "ini")
    assert "nothing starts tmux" in restore_doctor.boot_fault("me")
    (wants := unit.with_name("default.target.wants")).mkdir()
    (wants / unit.name).symlink_to(unit)
    assert "enable-linger" in restore_doctor.boot_fault("me")
    (home / "me").touch()
    assert restore_doctor.boot_fault("me") is None


def test_the_manuals_launchd_file_is_valid_and_counts(home):
    path = install(home / "Library/LaunchAgents/local.tmux.plist", "xml")
    assert (plistlib.loads(path.read_bytes())["RunAtLoad"], restore_doctor.boot_fault("me")) == (True, None)


def test_it_says_what_would_make_an_agent_restorable(home):
    known = {"gemini": None, "codex": None, "aider": None, "claude": "known-for-certain"}
    panes = [{"pane": "%1", "agent": agent, "conversation": each, "mode": "auto"} for agent, each in known.items()]
    assert not list(restore_doctor.unrestorable(config_of(), [each | {"mode": "off"} for each in panes]))
    gemini, codex, aider = restore_doctor.unrestorable(config_of(), panes)
    assert ("`herd-hooks connect gemini`" in gemini[1], "--no-daemon" in codex[1]) == (True, True)
    assert [each[0] for each in (gemini, codex, aider)] == [True, True, False]

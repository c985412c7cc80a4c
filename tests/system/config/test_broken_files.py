"""What cannot be read never widens what is typed."""

import os
from pathlib import Path

import pytest

from herd_hooks.guard.verdict import Judgement
from herd_hooks.system.config.loading import load_config
from tests.support.config_folder import config_folder, rule  # noqa: F401

SWITCH = [{"id": "allow", "enabled": False}]
ALLOW = Judgement("allow", "")


def typing_modes(loaded):
    return {name for name, mode in loaded.config.modes.items() if mode.rules and not mode.dry_run}


@pytest.mark.parametrize("content", ["", "{", '{"stal_after": 1}', '{"version": 2}', b"\xff\x00\xfe"])
@pytest.mark.parametrize(
    ("name", "left"),
    [
        ("settings.json", set()),
        ("rules/mine.json", set()),
        ("agents/bot.json", set()),
        ("agents/generic.json", set()),
        ("presets/notify.json", set()),
        ("presets/approve.json", {"recover"}),
        ("presets/unused.json", {"recover", "auto"}),
        ("modes/auto.json", {"recover"}),
    ],
)
def test_after_a_start_the_modes_that_a_broken_file_bears_on_only_watch(folder, name, left, content):
    folder.write(name, content)
    loaded = load_config(load_config())
    assert (typing_modes(loaded), loaded.config.broken) == (left, (name,))
    (folder.path / name).unlink()
    loaded = load_config(loaded)
    assert (typing_modes(loaded), loaded.config.broken) == ({"recover", "auto"}, ())


@pytest.mark.parametrize("name", ["..", ".", "settings.json", "rules", "rules/mine.json", "modes", "presets", "agents"])
@pytest.mark.parametrize("target", ["unmounted/disk", "itself"])
def test_a_link_that_leads_nowhere_is_not_an_empty_config(folder, name, target):
    link = Path(os.path.normpath(folder.path / name))
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(link if target == "itself" else target)
    loaded = load_config()
    assert loaded.config.broken
    assert typing_modes(loaded) == set()


@pytest.mark.skipif(os.getuid() == 0, reason="root reads everything")
@pytest.mark.parametrize("name", [".", "rules", "rules/mine.json"])
def test_a_switch_behind_missing_permissions_stays_off(folder, name):
    folder.write("rules/mine.json", SWITCH)
    before = load_config()
    (folder.path / name).chmod(0)
    try:
        for loaded in (load_config(before), load_config()):
            assert "auto" not in typing_modes(loaded) or "allow" not in loaded.config.mode("auto").by_id
            assert loaded.config.broken
    finally:
        (folder.path / name).chmod(0o700)


def test_a_misspelt_include_may_have_held_a_switch(folder):
    folder.write("presets/exceptions.json", SWITCH)
    folder.write("modes/night.json", {"include": ["exeptions", "approve"]})
    loaded = load_config()
    assert typing_modes(loaded) == {"recover", "auto"}
    assert loaded.config.mode("night").why_dry == "the mode only watches until modes/night.json is mended"


def test_a_running_daemon_goes_on_without_a_new_file_that_is_broken(folder):
    loaded = load_config()
    for content in ("", "{"):
        folder.write("rules/new.json", content)
        loaded = load_config(loaded)
        assert (typing_modes(loaded), loaded.config.broken) == ({"recover", "auto"}, ("rules/new.json",))


def test_a_broken_file_is_not_new_for_being_renamed(folder):
    path = folder.write("rules/mine.json", SWITCH)
    before = load_config()
    path.rename(path.with_name("other.json")).write_text("{")
    assert typing_modes(load_config(before)) == set()


def test_nothing_is_allowed_while_the_settings_are_broken(folder):
    folder.write("settings.json", {})
    folder.write("rules/mine.json", [rule("a")])
    before = load_config()
    assert before.config.heed_broken(ALLOW) == ALLOW
    folder.write("settings.json", {"guard": {"deny": ["npm test"]}, "stal_after": 1})
    after = load_config(before)
    assert (after.config.heed_broken(ALLOW).verdict, typing_modes(after)) == ("ask", {"recover", "auto"})
    status, out, err = folder.cli("guard", "--", "npm test")
    assert (status, out) == (1, "ask: nothing is allowed until settings.json is mended\n")
    assert err.startswith(f"broken: {folder.path}/settings.json:7: ")

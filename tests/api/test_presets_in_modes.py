import pytest

from herd_hooks import api
from tests.support.simulation import Simulation


@pytest.fixture(autouse=True)
def _private_config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


def warns(change):
    return any("`recover` now approves" in note for note in change.notes)


def test_a_preset_goes_into_one_mode_and_out_again():
    assert not warns(api.install_preset("trust", mode="Auto"))
    assert api.get_rule("trust-folder").modes == ("auto",)
    assert api.install_preset("trust", mode="auto").files == ()
    api.uninstall_preset("trust", mode="auto")
    assert api.get_rule("trust-folder").modes == ()
    assert api.get_rule("approve-command").modes == ("auto", "drive", "edit", "overnight")


@pytest.mark.parametrize("mode", ["autp", "off", "watch:auto", ""])
def test_a_mode_without_a_file_of_rules_is_refused(mode):
    with pytest.raises(api.HerdError, match="mode"):
        api.install_preset("trust", mode=mode)


@pytest.mark.parametrize(
    ("name", "mode", "approves"),
    [
        ("auto-proceed", None, True),
        ("edit", "recover", True),
        ("auto-continue", None, True),
        ("nudge", None, False),
        ("rate-limit-recovery", None, False),
        ("task-completion", None, False),
    ],
)
def test_it_is_said_when_recover_begins_to_approve(name, mode, approves):
    assert warns(api.install_preset(name, mode=mode)) == approves


@pytest.mark.parametrize(("mode", "picked"), [("auto", 1), ("edit", 2)])
def test_the_edit_mode_adds_edits_inside_the_folder_to_auto(mode, picked):
    pane = Simulation().agent(mode_option=mode)
    pane.ask_to_run("npm test", then=5)
    for file in ("cart.js", "../other/cart.js"):
        header = [" Edit file", f" {file}", "╌" * 80, " 1 +let total", "╌" * 80]
        pane.ask([*header, " Do you want to make this edit to cart.js?"], ("Yes", "No"), then=5)
    assert pane.picked == ["Yes"] * picked

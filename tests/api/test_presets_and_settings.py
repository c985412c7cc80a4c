import pytest

from herd_hooks import api
from tests.support.config_folder import config_folder  # noqa: F401


def test_install_and_uninstall(folder):
    api.install_preset("Approve")
    assert folder.ids() == ["resume", "allow", "tell"]
    assert [(each.name, each.is_installed, set(each.modes)) for each in api.list_presets()] == [
        ("approve", True, {"auto", "watch"}),
        ("notify", True, {"auto", "recover", "watch"}),
    ]
    assert api.install_preset("approve").files == ()
    assert "the installed presets/approve.json includes it" in api.uninstall_preset("notify").notes[0]
    assert api.uninstall_preset("approve").notes == ("these modes include `approve` themselves: auto, watch",)
    assert folder.ids() == ["resume", "tell"]


def test_uninstall_finds_the_name_in_any_file_even_if_the_preset_is_gone(folder):
    folder.write("rules/a.json", '{"include": ["gone", "notify"]} // mine')
    api.uninstall_preset("gone")
    assert folder.text("rules/a.json") == '{"include": ["notify"]} // mine'


def test_an_unknown_preset(folder):
    with pytest.raises(api.HerdError, match="did you mean `notify`"):
        api.install_preset("notfy")


def test_settings_change_in_place(folder):
    assert api.get_settings().max_nudges == 3
    folder.write("settings.json", '{\n  "max_nudges": 5, // few\n  "notify": {"bell": false}\n}')
    api.update_settings({"max_nudges": 6, "notify.desktop": True, "notify.bell": None, "llm.model": None})
    assert folder.text("settings.json").startswith('{\n  "max_nudges": 6, // few\n')
    settings = api.get_settings()
    assert (settings.notify.bell, settings.notify.desktop, settings.llm) == (True, True, None)


@pytest.mark.parametrize(
    ("changes", "why"), [({"max_nudge": 1}, "`max_nudges`"), ({"default_mode": "atuo"}, "`auto`")], ids=["key", "mode"]
)
def test_wrong_settings_are_not_written(folder, changes, why):
    with pytest.raises(api.HerdError, match=f"did you mean {why}"):
        api.update_settings(changes)
    assert folder.snapshot() == {}


def test_an_update_can_mend_the_settings(folder):
    folder.write("settings.json", {"max_nudges": -1})
    with pytest.raises(api.HerdError, match=r"settings\.json:2: `max_nudges` is too small"):
        api.get_settings()
    api.update_settings({"max_nudges": 1})
    assert api.get_settings().max_nudges == 1

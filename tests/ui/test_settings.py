import pytest

from herd_hooks import api
from herd_hooks.rules.settings import NotifySettings, Settings
from herd_hooks.ui.settings_fields import sections
from tests.ui.driving import dashboard

pytestmark = pytest.mark.anyio


def test_every_setting_has_a_field():
    keys = {field.key.partition(".")[0] for fields in sections([]).values() for field in fields}
    assert keys == set(Settings.model_fields) - {"schema_url", "version", "projects", "hosts", "prices"}
    channels = {
        field.key.split(".")[1] for fields in sections([]).values() for field in fields if "notify." in field.key
    }
    assert channels == set(NotifySettings.model_fields)


async def test_only_valid_changes_are_saved_and_nothing_typed_is_lost(folder):
    folder.write("settings.json", '{\n  "stagger": "1m", // ours\n  "max_nudges": 9\n}')
    async with dashboard(folder.root / "socket", "5", sees="Nothing to save") as person:
        await person.press("enter", "home", "enter", "down", "x", "ctrl+s", sees="write a whole number")
        await person.press("escape", "q", sees="Quit and lose them?")
        await person.press("n", "5", "backspace", "7", sees="Not saved yet: default_mode, max_actions_per_minute")
        await person.fill("Most nudges", "")
        await person.choose("Provider", "command")
        await person.sees("needs `command`")
        await person.fill("Command", "judge 'it")
        await person.sees("Command: a quote is not closed")
        await person.fill("Command", "judge 'it all'")
        await person.press("ctrl+s", sees="Saved the settings")
        assert '"stagger": "1m", // ours' in folder.text("settings.json")
        saved = api.get_settings()
        assert (saved.default_mode, saved.max_actions_per_minute, saved.max_nudges) == ("auto", 7, 3)
        assert saved.llm.command == ("judge", "it all")
        await person.choose("Provider", "none")
        await person.press("ctrl+s")
        await person.until(lambda: api.get_settings().llm is None and not person.app.screen.is_unsaved)
        await person.press("8", "ctrl+r", sees="Discard your changes?")
        await person.press("y")
        await person.until(lambda: "78" not in person.view and "Actions per minute  7" in person.view)


async def test_a_file_that_is_not_json_is_left_alone(folder):
    folder.write("settings.json", "{{")
    async with dashboard(folder.root / "socket", "5", sees="✗", size=(160, 48)) as person:
        await person.press("ctrl+s", sees="settings.json:1")
    assert folder.text("settings.json") == "{{"

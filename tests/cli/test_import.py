import io
import json
import sys

from tests.support.config_folder import FORMATS, config_folder, rule  # noqa: F401


def test_preview(folder):
    status, out, _ = folder.cli("import", "--preview", FORMATS / "jat-exported.json")
    assert out.splitlines() == [
        "added  reconnect    rules/jat-exported.json",
        "added  complete     rules/jat-exported.json",
        "added  environment  rules/jat-exported.json",
        "add --settings to make these your settings: max_actions_per_minute=30",
        "3 added, 0 updated, 0 removed, 0 unchanged (a preview; nothing was written)",
    ]
    assert (status, folder.path.exists()) == (0, False)


def test_replace_from_stdin(folder, monkeypatch):
    folder.write("rules/mine.json", [rule("old")])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps([rule("new")]).encode())))
    result = folder.cli_json("import", "--replace", "-")
    assert (result["added"], result["removed"][0]["id"]) == ([{"file": "rules/mine.json", "id": "new"}], "old")
    assert len(result["backups"]) == 1


def test_herds_folder_without_its_settings(folder):
    status, _, err = folder.cli("import", "--no-settings", FORMATS / "herd")
    assert (status, folder.ids("balanced"), (folder.path / "settings.json").exists()) == (0, ["default_nudge"], False)
    assert "ANTHROPIC_API_KEY" in err


def test_a_missing_file(folder):
    status, out, err = folder.cli("import", folder.root / "gone.json")
    assert (status, out, err.count("\n"), "No such file" in err) == (1, "", 1, True)

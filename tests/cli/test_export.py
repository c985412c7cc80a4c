import json

from tests.support.config_folder import config_folder, rule  # noqa: F401


def test_to_stdout_with_notes_apart(folder):
    folder.write("rules/a.json", [rule("é")])
    folder.write("modes/night.json", [rule("n")])
    status, out, err = folder.cli("export")
    assert (status, json.loads(out), "modes/night.json" in err) == (0, {"version": 1, "rules": [rule("é")]}, True)
    assert json.loads(folder.cli("export", "--from", "modes/night")[1])["rules"] == [rule("n")]


def test_a_file_is_overwritten_only_on_request(folder):
    output = folder.root / "out.json"
    assert folder.cli("export", output)[1] == f"wrote 0 rules to {output}\n"
    folder.write("rules/a.json", [rule("a")])
    assert folder.cli("export", output) == (1, "", f"herd-hooks: {output} exists; add --force to overwrite it\n")
    assert folder.cli_json("export", "--force", output)["rules"] == ["a"]
    assert json.loads(output.read_text())["rules"] == [rule("a")]


def test_errors(folder):
    assert "there is no modes/nope.json" in folder.cli("export", "--from", "modes/nope")[2]
    assert "cannot write" in folder.cli("export", folder.root / "gone/out.json")[2]

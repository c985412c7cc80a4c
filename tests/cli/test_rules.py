import json
import shlex
import sys
import tempfile
from pathlib import Path

import pytest

from herd_hooks.cli.commands import rules
from tests.support.config_folder import config_folder, rule, write  # noqa: F401


def test_add_from_options(folder):
    actions = ["wait=5s", "text=1", "keys=Down Enter", "run=echo 'a b'", 'ask={"question": "Go?"}']
    options = [word for action in actions for word in ("--do", action)]
    status, out, _ = folder.cli("rules", "add", "x", "--regex", r"\d", *options, "--set", "panes.window=w-*")
    assert (status, out) == (0, f"added x in {folder.path}/rules/mine.json\n")
    do = [
        {"wait": "5s"},
        {"text": "1"},
        {"keys": ["Down", "Enter"]},
        {"run": ["echo", "a b"]},
        {"ask": {"question": "Go?"}},
    ]
    assert folder.data()["rules"] == [{"id": "x", "match": {"regex": r"\d"}, "do": do, "panes": {"window": "w-*"}}]


def test_what_show_prints_can_be_added(folder):
    _, out, _ = folder.cli("rules", "show", "tell")
    assert out.startswith(f"// {folder.root}/shipped/presets/notify.json:4, in force in: ")
    result = folder.cli_json("rules", "add", "--from", write(folder.root / "r.json", out.encode("utf-16")))
    assert (result["id"], result["notes"]) == ("tell", ["`tell` replaces the built-in rule of that id"])


def test_list(folder):
    assert folder.cli("rules")[1].startswith("no rules")
    folder.write("rules/a.json", [rule("继续\x1b[2J", enabled=False)])
    folder.write("rules/b.json", "[")
    status, out, err = folder.cli("rules", "list")
    assert out.splitlines() == [
        "ID       ENABLED  ON      PRIORITY  CATEGORY  FILE",
        "继续[2J  no       output  50        custom    rules/a.json",
    ]
    assert (status, "b.json:1: " in err) == (0, True)
    [entry] = folder.cli_json("rules", "list", "--all", "--category", "notification")
    assert (entry["file"], entry["builtin"], entry["rule"]["id"]) == ("presets/notify.json", True, "tell")


def test_a_rules_life(folder):
    folder.write("rules/mine.json", [rule("a")])
    for line, expected in [
        ("clone a b", ["a"]),
        ("enable b", ["a", "b"]),
        ("move b --before a", ["b", "a"]),
        ("edit a --set priority=1", ["a", "b"]),
        ("disable a", ["b"]),
        ("remove b", []),
    ]:
        assert folder.cli("rules", *line.split())[0] == 0
        assert folder.ids() == [*expected, "resume", "tell"], line


@pytest.fixture
def editor(folder, monkeypatch):
    """Sets $EDITOR to a program that replaces one text with another."""
    folder.write("rules/mine.json", f"// top\n{json.dumps([rule('a')])}")
    monkeypatch.setattr(tempfile, "tempdir", str(folder.root))
    monkeypatch.delenv("VISUAL", raising=False)
    code = "import sys; _, a, b, path = sys.argv; text = open(path).read(); open(path, 'w').write(text.replace(a, b))"
    return lambda old, new: monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-S", "-c", code, old, new]))


def test_edit_in_the_editor(folder, editor):
    editor('"y"', '"n" /* safer */')
    assert folder.cli("rules", "edit", "a")[0] == 0
    assert folder.text() == f"// top\n{json.dumps([rule('a')])}".replace('"y"', '"n" /* safer */')
    assert folder.cli("rules", "edit", "a")[1] == "nothing to change for a\n"
    assert list(folder.root.glob("herd-hooks-rule-*")) == []


def test_a_bad_edit_is_kept_and_changes_nothing(folder, editor):
    before = folder.snapshot()
    editor("text", "txet")
    status, _, err = folder.cli("rules", "edit", "a")
    assert (status, "did you mean `text`?" in err, folder.snapshot()) == (1, True, before)
    assert "txet" in Path(err.rpartition("kept in ")[2].rstrip(")\n")).read_text()


def test_a_failing_editor(folder, editor, monkeypatch):
    monkeypatch.setenv("EDITOR", "false")
    status, _, err = folder.cli("rules", "edit", "a")
    assert (status, "check $EDITOR" in err) == (1, True)


@pytest.mark.parametrize(
    ("line", "status"), [("show nope", 1), ("add x --do text=y", 1), ("add x", 2), ("add x --do y", 2), ("move a", 2)]
)
def test_errors(folder, line, status):
    result = folder.cli("rules", *line.split())
    assert result[:2] == (status, "")
    assert status == 2 or result[2].count("\n") == 1


@pytest.mark.parametrize("name", rules.command.commands)
def test_help_has_an_example(folder, name):
    assert f"Example:\n    herd-hooks rules {name} " in folder.cli("rules", name, "--help")[1]

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from herd_hooks import api
from herd_hooks.rules.model import Rule
from tests.support.config_folder import FORMATS, config_folder, rule  # noqa: F401

COMMENTED = """// my rules
{
  "rules": [
    // about a
    {
      "id": "a", // the id
      "match": {"contains": "a"},
      "do": [{"text": "y"}],
      "cooldown": "5s" /* why */
    },
    {"id": "b", "match": {"contains": "b"}, "do": [{"text": "y"}], "priority": 60}, // about b
  ],
}
"""


@pytest.fixture
def mine(folder):
    return folder.write("rules/mine.json", COMMENTED)


def test_list_and_get(folder, mine):
    folder.write("modes/night.json", [rule("n", category="stall")])
    assert [(entry.rule.id, entry.file, entry.line) for entry in api.list_rules()] == [
        ("a", "rules/mine.json", 5),
        ("b", "rules/mine.json", 11),
        ("n", "modes/night.json", 2),
    ]
    assert [entry.rule.id for entry in api.list_rules(mode="Recover")] == ["a", "resume", "tell", "b"]
    assert [entry.rule.id for entry in api.list_rules(builtin=True, category="notification")] == ["tell"]
    allow = api.get_rule("allow")
    assert (allow.is_builtin, allow.file, set(allow.modes)) == (True, "presets/approve.json", {"watch", "auto"})


@pytest.mark.parametrize("form", [rule("x"), Rule.model_validate(rule("x"))], ids=["dict", "model"])
def test_add_makes_the_folder_and_the_file(folder, form):
    assert api.add_rule(form).files == (folder.path / "rules/mine.json",)
    assert folder.data() == {"version": 1, "rules": [rule("x")]}


STARTS = {"empty": "", "only a comment": "// soon", "no rules key": "{}", "bare list": "[]"}


@pytest.mark.parametrize("text", STARTS.values(), ids=STARTS)
def test_add_to_a_file_without_rules(folder, text):
    folder.write("rules/mine.json", text)
    api.add_rule('{"id": "x", "on": "stall", "do": [{"log": "{nope}"}]} // mine')
    assert folder.ids()[0] == "x"
    assert "// mine" in folder.text()
    assert ("// soon" in folder.text()) == ("// soon" in text)


def test_update_touches_only_the_keys_given(folder, mine):
    change = api.update_rule("a", {"cooldown": "9s", "match.case_sensitive": True})
    assert folder.text() == COMMENTED.replace("5s", "9s").replace('"a"}', '"a", "case_sensitive": true}')
    assert (change.notes, change.backups) == ((), ())
    api.update_rule("b", {"priority": None, "id": "c"})
    assert api.get_rule("c").rule.priority == 50


def test_the_encoding_line_ends_permissions_and_link_survive(folder):
    real = folder.write("real.json", COMMENTED.replace("\n", "\r\n").encode("utf-16"))
    real.chmod(0o640)
    (folder.path / "rules").mkdir()
    (folder.path / "rules/mine.json").symlink_to(real)
    api.add_rule(rule("é"))
    text = real.read_bytes().decode("utf-16")
    assert ('"é"' in text, text.count("\n") == text.count("\r\n"), real.stat().st_mode & 0o777) == (True, True, 0o640)


def test_a_comment_that_goes_is_kept_in_a_backup(folder, mine):
    change = api.replace_rule_text("a", api.get_rule("a").text.replace("// the id", ""))
    assert change.backups[0].read_text() == COMMENTED
    assert change.notes[0].startswith("a comment is removed")
    assert "/* why */" in folder.text()


def test_remove_keeps_a_backup_and_the_other_rules_comments(folder, mine):
    assert api.remove_rule("a").backups[0].read_text() == COMMENTED
    assert folder.ids()[-1] == "b"
    assert "// about b" in folder.text()
    assert len({*api.remove_rule("b").backups, *(folder.path / "backups").iterdir()}) == 2


def test_clone(folder, mine):
    assert [api.clone_rule("a").rule_id, api.clone_rule("a").rule_id] == ["a-copy", "a-copy2"]
    api.clone_rule("tell", "louder")
    assert [(entry.rule.id, entry.rule.enabled) for entry in api.list_rules()] == [
        ("a", True),
        ("a-copy2", False),
        ("a-copy", False),
        ("b", True),
        ("louder", False),
    ]
    assert "// the id" in api.get_rule("a-copy").text


def test_disable_and_enable(folder, mine):
    api.disable_rule("a")
    assert "a" not in folder.ids()
    assert api.disable_rule("a").files == ()
    api.enable_rule("a")
    assert "a" in folder.ids()


def test_a_builtin_rule_is_turned_off_by_a_switch(folder):
    api.disable_rule("tell")
    assert api.disable_rule("tell").files == ()
    assert (folder.data()["rules"], folder.ids()) == ([{"id": "tell", "enabled": False}], ["resume"])
    assert not api.get_rule("tell").rule.enabled
    api.enable_rule("tell")
    assert (folder.data()["rules"], folder.ids()) == ([], ["resume", "tell"])


def test_a_changed_builtin_rule_stays_in_its_own_modes(folder):
    assert "takes the place of the built-in file" in api.enable_rule("risky").notes[0]
    assert ("risky" in folder.ids("auto"), "risky" in folder.ids("recover")) == (True, False)


def test_move_takes_the_priority_and_the_comments(folder, mine):
    change = api.move_rule("a", after="b")
    assert folder.ids()[-2:] == ["b", "a"]
    assert folder.text().index("// about b") < folder.text().index("// about a") < folder.text().index("// the id")
    assert (change.notes, change.backups) == (("its priority is now 60, like that of `b`",), ())
    assert api.move_rule("a", to="modes/night").backups == ()
    assert ("a" in folder.ids(), "a" in folder.ids("night")) == (False, True)
    assert "// about a" in folder.text("modes/night.json")


def test_a_jat_rule_keeps_its_format_until_a_native_key_is_set(folder):
    original = (FORMATS / "jat-exported.json").read_text()
    folder.write("rules/jat.json", original)
    api.disable_rule("reconnect")
    assert folder.text("rules/jat.json") == original.replace("true", "false", 1)
    before = api.get_rule("reconnect").rule
    change = api.update_rule("reconnect", {"cooldown": 1})
    after = api.get_rule("reconnect")
    assert (after.format, after.rule) == ("native", before.model_copy(update={"cooldown": 1}))
    assert ("native format" in change.notes[0], api.get_rule("complete").format) == (True, "jat")


def test_an_id_in_two_modes_needs_its_file(folder):
    for mode in ("day", "night"):
        api.add_rule(rule("x"), to=f"modes/{mode}")
    with pytest.raises(api.HerdError, match="name one with --in"):
        api.disable_rule("x")
    api.disable_rule("x", file="modes/NIGHT")
    assert (folder.ids("day"), folder.ids("night")) == (["x"], [])


REFUSED = {
    "invalid rule": (lambda: api.add_rule(rule("x", cooldwon=1)), "did you mean `cooldown`"),
    "not JSON": (lambda: api.add_rule(rule("x", cooldown=object())), "cannot be saved as JSON"),
    "half a character": (lambda: api.update_rule("a", {"name": "\udc80"}), "UTF-8"),
    "taken id": (lambda: api.add_rule(rule("a"), to="modes/night"), "already used at .*mine.json:5"),
    "renaming onto an id": (lambda: api.update_rule("a", {"id": "b"}), "already used"),
    "invalid change": (lambda: api.update_rule("a", {"match.regex": "("}), "exactly one of"),
    "unknown rule": (lambda: api.remove_rule("alow"), "did you mean `allow`"),
    "unknown mode": (lambda: api.list_rules(mode="atuo"), "did you mean `auto`"),
    "removing a built-in": (lambda: api.remove_rule("tell"), "disable it instead"),
    "outside the folder": (lambda: api.add_rule(rule("x"), to="../x"), "cannot name a rule file"),
    "a name that is never loaded": (lambda: api.add_rule(rule("x"), to=".x"), "cannot name a rule file"),
    "the off mode": (lambda: api.move_rule("a", to="modes/off"), "runs no rules"),
    "beside itself": (lambda: api.move_rule("a", before="a"), "say where"),
    "herd's rule for every mode": (
        lambda: api.add_rule({"id": "h", "type": "regex", "pattern": "x", "command_template": "go"}),
        "modes/",
    ),
}


@pytest.mark.parametrize(("call", "why"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_changes_nothing(folder, mine, call, why):
    before = folder.snapshot()
    with pytest.raises(api.HerdError, match=why):
        call()
    assert folder.snapshot() == before


def test_a_broken_file_is_never_written_over(folder):
    folder.write("rules/mine.json", "[{")
    for call in (lambda: api.add_rule(rule("x")), lambda: api.get_rule("x")):
        with pytest.raises(api.HerdError, match=r"mine\.json:1: the file ends too early"):
            call()
    assert folder.text() == "[{"


def test_a_failed_write_leaves_the_old_file(folder, mine, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(api.HerdError, match="No space left"):
        api.add_rule(rule("x"))
    assert folder.snapshot() == {mine: COMMENTED.encode()}


def test_edits_at_the_same_time_all_arrive(folder):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(api.add_rule, [rule(name) for name in "abcdefgh"]))
    assert sorted(entry.rule.id for entry in api.list_rules()) == list("abcdefgh")

import json
from contextlib import asynccontextmanager

import pytest

from herd_hooks import api
from herd_hooks.ui.fields import Editor, Entry
from tests.support.config_folder import FORMATS, rule
from tests.ui.driving import dashboard

pytestmark = pytest.mark.anyio

COMMENTED = """{"rules": [
  {
    "id": "both", // asked by the deploy script
    "match": {"all": [{"contains": "a"}, {"contains": "b"}]},
    "do": [{"ask": {"question": "Well?"}}, {"wait": "90s"}, {"text": ""}],
    "stop": false
  }
]}"""


@asynccontextmanager
async def rules_page(folder, *keys, sees="built in"):
    """There is neither a daemon nor a tmux server."""
    async with dashboard(folder.root / "socket", "2", sees="built in") as person:
        await person.press(*keys, sees=sees)
        yield person


def own_ids():
    return [entry.rule.id for entry in api.list_rules()]


async def test_toggle_reorder_clone_and_delete(folder):
    folder.write("rules/mine.json", {"rules": [rule("one"), rule("two"), rule("three")]})
    async with rules_page(folder) as person:
        await person.press("space", sees="✗ one off")
        assert folder.data()["rules"][0]["enabled"] is False
        await person.press("space", "J", "J", "K", sees="✓ one")
        await person.until(lambda: own_ids() == ["two", "one", "three"] and not person.app.screen.in_turn.locked())
        await person.press("c", sees="✗ one-copy off")
        await person.press("d", "enter", sees="Delete `one-copy`")
        await person.press("n")
        assert own_ids() == ["two", "one", "one-copy", "three"]
        await person.press("d", "y", sees="Deleted one-copy")
        assert own_ids() == ["two", "one", "three"]
        await person.press("J", sees="it is the last")
        await person.press("end", "d", sees="built in and cannot be removed")
        await person.press("b")
        await person.sees_no("· built in")


async def test_a_broken_file_is_named(folder):
    folder.write("rules/mine.json", '{"rules": [{"id": "x", "mach": 1}]}')
    async with rules_page(folder, sees="`do` is missing") as person:
        await person.press("b", "space", "enter", "d", "c", "J", sees="Press n to write a rule")


async def test_a_new_rule_is_checked_as_it_is_typed_and_survives_a_refusal(folder):
    folder.write("rules/mine.json", {"rules": [rule("go")]})
    async with rules_page(folder, "n", sees="Give the rule an id") as person:
        await person.press("g", "o", sees="Fill in Pattern")
        await person.press("down", "down", "down", "enter", "up", "enter", "tab", "(", sees="regex")
        await person.press("ctrl+s", sees="Not saved: Fill in Action")
        await person.fill("Action", "retry {jbo}")
        await person.sees("✗")
        await person.fill("Pattern", r"job (?<job>\d+)\?")
        await person.sees("nothing fills {jbo}")
        await person.fill("Action", "retry {job}")
        await person.choose("Then", "keys")
        await person.fill("Then", "Down Enter", -2)
        await person.fill("Cooldown", "soon")
        await person.sees("is not a duration")
        await person.fill("Cooldown", "30s")
        await person.fill("Most per hour", "5")
        await person.fill("Try on", "job 7?")
        await person.sees('would do: text "retry 7", keys Down Enter')
        await person.press("ctrl+s", sees="Not saved: the id `go` is already used")
        await person.press("escape", sees="Discard your changes?")
        await person.press("n", "ctrl+q", sees="Quit and lose them?")
        await person.press("n")
        await person.fill("Id", "retry")
        await person.fill("Save in", "modes/night")
        await person.press("ctrl+s", sees=("Saved retry", "modes/night.json"))
    assert folder.data("modes/night.json")["rules"] == [
        {
            "id": "retry",
            "on": "prompt",
            "match": {"regex": r"job (?<job>\d+)\?"},
            "do": [{"text": "retry {job}"}, {"keys": ["Down", "Enter"]}],
            "cooldown": "30s",
            "max_per_hour": 5,
        }
    ]


async def test_the_form_keeps_comments_and_what_it_cannot_show(folder):
    folder.write("rules/mine.json", COMMENTED)
    async with rules_page(folder, "enter", sees=("(edit as JSON)", "The rule is valid")) as person:
        assert not person.app.screen.is_unsaved
        await person.fill("Then", "5s", 0)
        await person.press("ctrl+t", sees=("// asked by", '"5s"'))
        await person.press("x", sees="✗ line 1")
        await person.press("ctrl+t", sees="mend this before going to the form")
        await person.press("ctrl+s", sees="Not saved")
        assert person.app.screen.query_one(Editor).text.startswith("x{")
        await person.press("backspace", "ctrl+t", sees="Description")
        assert person.control("Then", Entry, 0).value == "5s"
        await person.press("ctrl+s", sees="Saved both")
    assert folder.text() == COMMENTED.replace("90s", "5s")


async def test_a_change_behind_the_editor_is_not_overwritten_unasked(folder):
    folder.write("rules/mine.json", {"rules": [rule("one")]})
    async with rules_page(folder, "enter", sees="The rule is valid") as person:
        api.update_rule("one", {"priority": 7})
        await person.choose("Match case", "yes")
        await person.press("ctrl+s", sees="has changed in its file")
        await person.press("y", sees="Saved one")
    assert folder.data()["rules"] == [rule("one", match={"contains": "one", "case_sensitive": True})]


async def test_a_foreign_rule_opens_as_it_is_written(folder):
    folder.write("rules/jat.json", (FORMATS / "jat-documented.json").read_bytes())
    before = folder.snapshot()
    async with rules_page(folder, "enter", sees='"patterns"') as person:
        await person.press("ctrl+t", sees=("Trigger", "native format"))
        await person.press("escape", "y", sees="J K move")
    assert folder.snapshot() == before


async def test_import_previews_and_export_asks_before_overwriting(folder):
    source, target = folder.root / "in.json", folder.root / "herd-hooks-rules.json"
    target.write_text("precious")
    async with rules_page(folder, "i", sees="Import rules") as person:
        await person.paste("~/in.json")
        await person.press("enter", sees=("✗", "~/in.json"))
        source.write_text(json.dumps({"rules": [rule("came")]}))
        await person.press("enter", sees="1 added in")
        assert own_ids() == []
        await person.press("enter", sees=("Imported: 1 added", "✓ came"))
        await person.press("x", "enter", sees="Overwrite")
        await person.press("n")
        assert target.read_text() == "precious"
        await person.press("ctrl+s", sees="Overwrite")
        await person.press("y", sees="Wrote 1 rule to")
    assert json.loads(target.read_text())["rules"] == [rule("came")]


async def test_presets_are_installed_after_asking(folder):
    async with dashboard(folder.root / "socket", "3", sees=("approve", 'contains "allow"', "risky off")) as person:
        await person.press("space", sees="in every mode but off?")
        await person.press("y", sees="✓ approve")
        assert "allow" in folder.ids()
        await person.press("space", sees="○ approve")
        assert "allow" not in folder.ids()
        await person.press("down", sees="Tells you.")

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from herd_hooks import api
from herd_hooks.rules.model import Rule
from herd_hooks.rules.values import STATES
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.config.single_files import read_rule_file
from tests.support.config_folder import FORMATS, config_folder, rule, write  # noqa: F401

MINE = "rules/mine.json"


def content(*rules, **head):
    return json.dumps({**head, "rules": rules}).encode()


def own_rules():
    return [entry.rule for entry in api.list_rules()]


def test_merge_overwrites_by_id_wherever_the_rule_is(folder):
    folder.write("rules/work.json", f"// work\n{json.dumps([rule('a'), rule('b'), rule('c')])}")
    result = api.import_rules(content(rule("a", cooldown=1), rule("b"), rule("d"), include=["approve"]))
    assert (result.updated, result.unchanged) == ([("rules/work.json", "a")], [("rules/work.json", "b")])
    assert (result.added, len(result.change.backups)) == ([(MINE, "d")], 1)
    assert folder.ids() == ["d", "a", "b", "c", "resume", "allow", "tell"]
    assert folder.text("rules/work.json").startswith("// work\n")


def test_replace_empties_the_rules_folder_with_backups_and_spares_modes(folder):
    files = {"rules/work.json": json.dumps([rule("a")]), MINE: "broken", "modes/night.json": json.dumps([rule("n")])}
    for name, text in files.items():
        folder.write(name, text)
    result = api.import_rules(content(rule("b")), replace=True)
    assert (result.removed, folder.ids("night")) == ([("rules/work.json", "a")], ["b", "n"])
    assert {path.read_text() for path in result.change.backups} == {"broken", files["rules/work.json"]}


def test_replace_with_a_target_spares_the_other_files(folder):
    folder.write("rules/work.json", [rule("a")])
    folder.write(MINE, [rule("m")])
    api.import_rules(content(rule("b")), to="work", replace=True)
    assert folder.ids()[:2] == ["m", "b"]


@pytest.mark.parametrize("name", ["jat-documented.json", "herd"])
def test_a_preview_tells_the_same_and_writes_nothing(folder, name):
    preview = api.import_rules(FORMATS / name, preview=True)
    assert not folder.path.exists()
    real = api.import_rules(FORMATS / name)
    assert (preview.added, preview.change.files) == (real.added, real.change.files)
    assert api.import_rules(FORMATS / name).change.files == ()


@pytest.mark.parametrize(
    "name", ["jat-documented.json", "jat-exported.json", "jat-presets.json", "herd/herd_modes/tickets.json"]
)
def test_importing_gives_the_rules_that_the_file_itself_gives(folder, name):
    [written] = api.import_rules(FORMATS / name).change.files
    copy, original = read_rule_file(written), read_rule_file(FORMATS / name)
    assert (copy.file, copy.problems) == (original.file, original.problems)
    assert {entry.format for entry in api.list_rules()} == {"native"}


def test_jats_config_is_offered_as_settings(folder):
    result = api.import_rules(FORMATS / "jat-exported.json")
    assert (result.settings, result.settings_taken) == ({"max_actions_per_minute": 30}, False)
    assert (result.added[0][0], api.get_settings().max_actions_per_minute) == ("rules/jat-exported.json", 60)
    folder.clear()
    api.import_rules(FORMATS / "jat-exported.json", settings=True)
    assert ("limits" in folder.data(), api.get_settings().max_actions_per_minute) == (False, 30)


def test_herds_folder(folder):
    notes = "\n".join(api.import_rules(FORMATS / "herd").change.notes)
    assert folder.data("settings.json") == {
        "version": 1,
        "stall_after": 90,
        "nudge_cooldown": 60,
        "max_nudges": 2,
        "waiting_grace": 45,
        "min_confidence": 70,
        "marker_lines": 10,
        "finished_markers": ["finished", "all set"],
        "waiting_markers": ["need your input"],
        "llm": {"provider": "anthropic", "model": "some-model", "api_key_env": "ANTHROPIC_API_KEY"},
    }
    assert [folder.ids(mode) for mode in ("balanced", "ticket-desk", "legacy")] == [
        ["default_nudge"],
        ["ticket", "status"],
        ["default_nudge"],
    ]
    assert all(words in notes for words in ("set ANTHROPIC_API_KEY", "refresh_interval_ms", "is named `ticket-desk`"))
    assert "not-a-real-key" not in notes + str(folder.snapshot())
    assert api.list_problems() == []


def test_herds_odd_settings_warn_and_its_modes_spare_ours(folder):
    odd = {"stall_threshold_secs": 0, "nudge_message": "go on", "herd_modes": [{"name": "Auto"}, {"name": "auto"}, {}]}
    result = api.import_rules(write(folder.root / "herd/settings.json", odd).parent)
    assert [note.partition("warning: ")[2][:26] for note in result.change.notes[:3]] == [
        "`stall_threshold_secs` is ",
        "the second mode named `aut",
        "a mode without `name` is l",
    ]
    assert (result.added, folder.ids("auto")) == ([("modes/my-auto.json", "default_nudge")], ["allow", "tell"])
    assert api.get_rule("default_nudge").rule.do[0].text == "go on"


REFUSED = {
    "broken": (b"[{", {}, "ends too early"),
    "missing": (FORMATS / "gone.json", {}, "No such file"),
    "another folder": (FORMATS, {}, "not herd's config folder"),
    "herd's settings alone": (FORMATS / "herd/settings.json", {}, "import the folder"),
    "a folder to one file": (FORMATS / "herd", {"to": "x"}, "leave out --to"),
    "unknown preset": (content(include=["theirs"]), {}, "first import that"),
    "a mode's id": (content(rule("n")), {}, "already used in modes/night.json"),
    "a dry run for every mode": (content(dry_run=True), {"to": "x"}, "only in a mode"),
    "herd's rules for every mode": (FORMATS / "herd/herd_modes/balanced.json", {"to": "x"}, "modes/"),
}


@pytest.mark.parametrize(("source", "options", "why"), REFUSED.values(), ids=REFUSED)
def test_a_refused_import_changes_nothing(folder, source, options, why):
    folder.write("modes/night.json", [rule("n")])
    before = folder.snapshot()
    with pytest.raises(api.HerdError, match=why):
        api.import_rules(source, **options)
    assert folder.snapshot() == before


def test_export_joins_the_rules_folder_and_says_what_it_leaves(folder):
    folder.write("rules/a.json", {"limits": {"max_actions_per_minute": 5}, "rules": [rule("a")]})
    folder.write("modes/night.json", {"dry_run": True, "rules": [rule("n")]})
    api.install_preset("approve")
    api.disable_rule("tell")
    export = api.export_rules()
    assert json.loads(export.text) == {
        "version": 1,
        "include": ["approve"],
        "limits": {"max_actions_per_minute": 5},
        "rules": [rule("a"), {"id": "tell", "enabled": False}],
    }
    assert ["--from modes/night" in export.notes[0], "different limits" in export.notes[1]] == [True, True]
    assert json.loads(api.export_rules("modes/night").text) == {"version": 1, "dry_run": True, "rules": [rule("n")]}


def test_export_refuses_to_leave_out_a_broken_file(folder):
    folder.write("rules/a.json", "[")
    with pytest.raises(api.HerdError, match=r"a\.json:1"):
        api.export_rules()


TEXT = st.text(min_size=1, max_size=8) | st.sampled_from(["// x", '"do": [', "{$1}", "\\", "\u2028"])
SECONDS = st.floats(0, 1e6) | st.sampled_from(["90s", "1h30m", 0])
PATTERNS = st.builds(
    lambda mode, text, case: {mode: text, "case_sensitive": case},
    st.sampled_from(["contains", "exact", "starts_with", "ends_with"]),
    TEXT,
    st.booleans(),
) | st.just({"regex": r"(?<n>\d+)\b"})
MATCHERS = st.recursive(
    PATTERNS,
    lambda inner: (
        st.dictionaries(
            st.sampled_from(["all", "any"]), st.lists(inner, min_size=1, max_size=2), min_size=1, max_size=1
        )
        | st.fixed_dictionaries({"not": inner})
    ),
    max_leaves=3,
)
ACTIONS = st.one_of(
    *(st.fixed_dictionaries({kind: TEXT | st.just("")}) for kind in ("text", "choose", "notify", "log")),
    st.fixed_dictionaries({"wait": SECONDS | st.just("reset")}),
    st.fixed_dictionaries({"run": st.lists(TEXT, min_size=1, max_size=2)}),
    st.fixed_dictionaries({"signal": st.sampled_from(STATES), "data": st.dictionaries(TEXT, TEXT | st.just(1.0))}),
    st.sampled_from([{"keys": "C-c"}, {"tmux": ["display", "a b"]}, {"ask": {"question": "?"}}]),
)
RULES = st.fixed_dictionaries(
    {"id": TEXT, "match": MATCHERS, "do": st.lists(ACTIONS, min_size=1, max_size=3)},
    optional={
        "on": st.sampled_from(["prompt", "stall"]),
        "description": TEXT,
        "panes": st.fixed_dictionaries({"window": TEXT}),
        "states": st.lists(st.sampled_from(STATES), max_size=2),
        "priority": st.integers(-1000, 1000),
        "cooldown": SECONDS,
        "max_per_hour": st.integers(1, 9),
        "examples": st.fixed_dictionaries({"match": st.lists(TEXT, max_size=2)}),
        **dict.fromkeys(["enabled", "stop", "unguarded", "lenient_templates"], st.booleans()),
    },
)


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(RULES, max_size=4, unique_by=lambda each: each["id"]), st.booleans())
def test_export_then_import_gives_the_same_rules(folder, rules, replace):
    folder.clear()
    folder.write("rules/a.json", rules[:2])
    folder.write("rules/b.json", rules[2:])
    export = api.export_rules()
    assert api.import_rules(export.text.encode(), preview=True).change.files == ()
    folder.clear()
    api.import_rules(export.text.encode(), replace=replace)
    assert own_rules() == [Rule.model_validate(each) for each in rules]
    assert api.export_rules().text == export.text
    assert all(problem.is_warning for problem in load_config().problems)

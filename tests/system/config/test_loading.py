import json
import os
from pathlib import Path

import pytest

from herd_hooks.errors import HerdError
from herd_hooks.system.config.files import watched_folders
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.config.single_files import check_file, read_rule_file
from herd_hooks.system.machine.places import shipped_dir
from tests.support.config_folder import FORMATS, config_folder, rule, write  # noqa: F401


def ids(loaded, mode="recover"):
    return [active.id for active in loaded.config.modes[mode].rules]


def said(problems):
    return [f"{Path(problem.file).name}:{problem.line}: {problem.message}" for problem in problems]


def test_the_shipped_files_load_cleanly_without_a_config_folder(tmp_path):
    loaded = load_config(folder=tmp_path / "missing")
    assert loaded.problems == []
    assert {"off", "watch"} <= loaded.config.modes.keys()
    assert {"generic", "claude"} <= loaded.config.profiles.keys()


def test_rules_apply_in_every_mode_but_off_and_come_first(folder):
    path = folder.write("rules/a.json", {"limits": {"global_cooldown": 5}, "rules": [rule("a")]})
    folder.write("rules/b.json", [rule("b")])
    folder.write("modes/Night.json", {"include": ["notify"], "rules": [rule("n")]})
    loaded = load_config()
    assert ids(loaded) == ["a", "b", "resume", "tell"]
    assert ids(loaded, "night") == ["a", "b", "n", "tell"]
    assert ids(loaded, "off") == []
    first, second = loaded.config.mode("NIGHT").rules[:2]
    assert (first.source, first.file_limits.global_cooldown, second.file_limits.global_cooldown) == (str(path), 5, 0)


def test_a_preset_that_is_included_twice_counts_once(folder):
    folder.write("rules/a.json", {"include": ["Notify", "approve"]})
    assert folder.ids("auto") == ["tell", "allow"]


def test_a_users_rule_replaces_or_turns_off_a_builtin_one(folder):
    path = folder.write("rules/a.json", [rule("tell", cooldown=9), {"id": "resume", "enabled": False}])
    folder.write("modes/night.json", {"include": ["approve"], "rules": [rule("allow", enabled=False)]})
    loaded = load_config()
    assert [(active.id, active.source) for active in loaded.config.modes["recover"].rules] == [("tell", str(path))]
    assert (ids(loaded, "night"), ids(loaded, "auto"), loaded.problems) == (["tell"], ["tell", "allow"], [])


def test_a_users_file_overrides_the_builtin_of_its_name(folder):
    folder.write("presets/notify.json", [rule("mine")])
    folder.write("modes/watch.json", [rule("look")])
    loaded = load_config()
    assert (ids(loaded), ids(loaded, "watch")) == (["resume", "mine"], ["look"])
    assert loaded.config.modes["watch"].dry_run


BETWEEN_FILES = {
    "unknown preset": ({"rules/a.json": {"include": ["notfy"]}}, "a.json:3: no preset is named `notfy`; did you mean"),
    "including itself": ({"presets/a.json": {"include": ["a"]}}, "a.json:3: including `a` leads back"),
    "same id": ({"rules/a.json": [rule("x")], "rules/b.json": [rule("x")]}, "b.json:2: the id `x` is already used at"),
    "idle switch": ({"rules/a.json": [{"id": "tel", "enabled": False}]}, "a.json:2: no rule has the id `tel`"),
    "rules for off": ({"modes/off.json": [rule("x")]}, "off.json:1: the `off` mode runs no rules"),
    "unknown mode": ({"settings.json": {"default_mode": "atuo"}}, "settings.json:2: the mode `atuo` is missing"),
    "another suffix": ({"rules/a.jsonc": "{}"}, "a.jsonc:1: only .json files are read"),
    "a file for a folder": ({"rules": "{}"}, "rules:1: cannot be listed"),
    "a folder for a file": ({"rules/a.json/x": ""}, "a.json:1: cannot be read"),
    "herd's file": ({"rules/h.json": (FORMATS / "herd/herd_modes/balanced.json").read_bytes()}, "h.json:4: herd's"),
}


@pytest.mark.parametrize(("files", "message"), BETWEEN_FILES.values(), ids=BETWEEN_FILES)
def test_problems_are_reported_once_and_the_rest_loads(folder, files, message):
    for name, content in files.items():
        folder.write(name, content)
    loaded = load_config()
    [line] = said(loaded.problems)
    assert line.startswith(message)
    assert "resume" in ids(loaded)


def test_a_cycle_is_reported_at_both_ends_and_its_rules_count_once(folder):
    folder.write("presets/a.json", {"include": ["b"], "rules": [rule("a")]})
    folder.write("presets/b.json", {"include": ["a"], "rules": [rule("b")]})
    folder.write("modes/night.json", {"include": ["a"]})
    loaded = load_config()
    assert sorted(line.partition(" leads")[0] for line in said(loaded.problems)) == [
        "a.json:3: including `b`",
        "b.json:3: including `a`",
    ]
    assert ids(loaded, "night") == ["a", "b"]


def test_a_long_chain_of_includes(folder):
    for number in range(1100):
        folder.write(f"presets/p{number}.json", {"include": [f"p{number + 1}" if number < 1099 else "approve"]})
    folder.write("rules/a.json", {"include": ["p0"]})
    assert "allow" in folder.ids()


def test_leftovers_are_ignored(folder):
    names = [".a.json.swp", ".#a.json", "#a.json#", "a.json~", "a.json.bak", "a.bak.json", "._a.json", "4913"]
    for name in [*names, "a_BACKUP_12.json", "a.sync-conflict-1.json"]:
        folder.write(f"rules/{name}", "broken")
    assert load_config().problems == []


def test_a_fifo_and_a_dangling_link_are_reported(folder):
    (folder.path / "rules").mkdir(parents=True)
    os.mkfifo(folder.path / "rules/a.json")
    (folder.path / "settings.json").symlink_to("gone")
    loaded = load_config()
    assert [line.split(";")[0] for line in said(loaded.problems)] == [
        "settings.json:1: cannot be read: a link on the way to it leads nowhere",
        "a.json:1: this is not an ordinary file",
    ]
    assert loaded.config.settings.default_mode == "watch"


def test_a_broken_edit_keeps_that_files_last_good_content(folder):
    good = {"rules/a.json": [rule("a")], "settings.json": {"max_nudges": 7}, "agents/bot.json": {"paste": False}}
    paths = [folder.write(name, content) for name, content in good.items()]
    loaded = load_config()
    folder.write("rules/b.json", [rule("b")])
    for broken in ("{", "", '{"nonsense": 1}'):
        for name in good:
            folder.write(name, broken)
        loaded = load_config(load_config(loaded))
        config = loaded.config
        assert (ids(loaded)[:2], config.settings.max_nudges, config.profile("bot").paste) == (["a", "b"], 7, False)
        assert len(loaded.problems) == 3
    for path in paths:
        path.unlink()
    loaded = load_config(loaded)
    assert (ids(loaded)[0], loaded.config.settings.max_nudges, loaded.problems) == ("b", 3, [])


def test_broken_files_with_no_good_version_fail_safe(folder):
    for name in ("settings.json", "modes/auto.json", "modes/watch.json", "presets/notify.json", "agents/generic.json"):
        folder.write(name, "{")
    loaded = load_config()
    assert loaded.config.mode("").name == loaded.config.mode("auto").name == "watch"
    assert loaded.config.mode("").dry_run
    assert (ids(loaded), loaded.config.profile("any").name) == (["resume"], "generic")


def test_unchanged_files_are_not_parsed_again(folder):
    folder.write("modes/night.json", [rule("a")])
    before = load_config()
    folder.write("modes/night.json", [rule("b")])
    after = load_config(before)
    assert after.config.modes["auto"] is before.config.modes["auto"]
    assert after.config.profiles["generic"] is before.config.profiles["generic"]
    assert ids(after, "night") == ["b"]


def test_profiles_follow_the_generic_one(folder):
    folder.write("agents/bot.json", {"$schema": "x"})
    before = load_config()
    folder.write("agents/generic.json", {"wordings": {"error": "kaput"}})
    assert load_config(before).config.profile("bot").wordings.error.search("kaput")


def test_an_older_generic_profile_gets_the_kinds_of_wording_that_it_lacks(folder):
    folder.write("agents/generic.json", {"version": 1, "wordings": {"error": "kaput", "welcome": "ahoy"}})
    folder.write("agents/bot.json", {})
    wordings = load_config().config.profile("bot").wordings
    assert wordings.sandbox.search("Bash command (unsandboxed)")
    assert (wordings.welcome.pattern, wordings.usage.search("limit reached")) == ("ahoy", None)


def test_a_generic_wording_that_breaks_only_beside_a_built_in_one_is_reported_at_the_load(folder):
    write(folder.root / "shipped/agents/bot.json", {"wordings": {"error": "down"}})
    folder.write("agents/generic.json", {"wordings": {"error": "(?i)kaput"}})
    assert any("mend the regex" in problem.message for problem in load_config().problems)


CHECKED = {
    "rules": ("x.json", {"rules": [rule("a", cooldwon=1)]}, "did you mean `cooldown`?"),
    "include": ("x.json", {"include": ["notfy"]}, "did you mean `notify`?"),
    "settings by name": ("settings.json", {"max_nudge": 1}, "did you mean `max_nudges`?"),
    "settings by keys": ("x.json", {"stall_after": 1, "max_nudge": 1}, "did you mean `max_nudges`?"),
    "profile by place": ("agents/x.json", {"menus": {"selectr": "a"}}, "did you mean `selector`?"),
    "profile by keys": ("x.json", {"wordings": {"error": "("}}, "mend the regex"),
    "profile's part": ("x.json", {"wordings": {"error": ["[y/n", "a]"]}}, "mend the regex '[y/n'"),
    "newer profile": ("agents/x.json", {"version": 2}, "is newer"),
}


@pytest.mark.parametrize(("name", "content", "message"), CHECKED.values(), ids=CHECKED)
def test_check_file_knows_each_kind(folder, name, content, message):
    [problem] = check_file(write(folder.root / "elsewhere" / name, content))
    assert message in problem.message


def test_check_file_accepts_every_shipped_file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    paths = [path for path in shipped_dir("rules").glob("*/*.json") if path.parent.name not in ("schema", "guard")]
    assert [problem for path in paths for problem in check_file(path)] == []


def test_reading_one_file(folder):
    path = folder.write("rules/a.json", [rule("a"), rule("b")])
    assert [each.id for each in read_rule_file(path).file.rules] == ["a", "b"]
    assert read_rule_file(path).line_of("b") == 13
    assert "No such file" in read_rule_file(folder.path / "gone.json").problems[0].message


def test_watched_folders_are_the_real_ones(folder):
    root = folder.root.resolve()
    assert watched_folders() == [root]
    target = write(root / "elsewhere/a.json", [rule("a")])
    for name in ("dotfiles/rules", "shared-modes", "config"):
        (root / name).mkdir(parents=True)
    folder.path.symlink_to(root / "dotfiles")
    (root / "dotfiles/modes").symlink_to(root / "shared-modes")
    (root / "dotfiles/rules/a.json").symlink_to(target)
    names = ("dotfiles", "dotfiles/rules", "shared-modes", "elsewhere", "config")
    assert set(watched_folders()) == {root / name for name in names}
    assert folder.ids()[0] == "a"


def load_with(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(content))
    return load_config(folder=folder)


@pytest.mark.parametrize("value", [True, False])
def test_settings_with_the_retired_heed_ask_rules_open_whole(tmp_path, value):
    loaded = load_with(tmp_path, "settings.json", {"version": 1, "heed_ask_rules": value, "default_mode": "auto"})
    assert (loaded.problems, loaded.config.settings.default_mode) == ([], "auto")


@pytest.mark.parametrize(
    ("key", "words"),
    [("~/work/{a,b}", "holds no folder"), ("/home/$USER/a", "holds no folder"), ("/a" * 9999, "4,096 characters")],
    ids=["braces", "variable", "endless"],
)
def test_a_project_that_can_hold_nothing_is_named(tmp_path, key, words):
    [problem] = load_with(tmp_path, "settings.json", {"projects": {key: {"mode": "off"}}}).problems
    assert words in problem.message
    assert len(problem.message) < 400


def test_an_older_copy_of_a_profile_keeps_the_agents_protections(tmp_path):
    shipped = json.loads((shipped_dir("rules") / "agents/codex.json").read_bytes())
    older = {key: value for key, value in shipped.items() if key not in ("folder", "permissions", "compact")}
    profile = load_with(tmp_path, "agents/codex.json", older).config.profile("codex")
    assert (profile.permissions.leaves_sandbox, "-C" in profile.folder.flags) == (True, True)
    assert profile.compact == "/compact"


def test_a_regex_of_a_profile_that_backtracks_is_stopped_and_named(tmp_path):
    profile = load_with(tmp_path, "agents/pilot.json", {"completes": r"(\w|\w\w|\s)+\1failed\d"}).config.profile(
        "pilot"
    )
    with pytest.raises(HerdError, match="of the profile pilot is too slow"):
        profile.completes.search("the change is made and all tests pass " * 300 + "failed")

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.rules import model
from herd_hooks.rules.files.reader import read_rules, read_settings
from herd_hooks.rules.files.switch import is_switch
from herd_hooks.rules.patterns import compile_pattern
from tests.support.config_folder import FORMATS, rule


def read(data, folder=""):
    return read_rules("f", json.dumps(data, indent=1).encode(), folder)


def said(reading):
    return [str(problem) for problem in reading.problems]


WRONG_RULES = {
    "misspelt key": (rule("a", cooldwon=1), "unknown key `cooldwon`; did you mean `cooldown`?"),
    "misspelt inner key": (rule("a", match={"not": {"regx": "a"}}), "unknown key `regx`; did you mean `regex`?"),
    "misspelt action": (rule("a", do=[{"txt": "a"}]), "unknown key `txt`; did you mean `text`?"),
    "misspelt required key": ({"id": "a", "on": "stall", "doo": []}, "unknown key `doo`; did you mean `do`?"),
    "unlike any key": (rule("a", panes={"zzz": 1}), "`zzz`; use one of session, window, agent, command, path"),
    "missing key": ({"id": "a", "on": "stall"}, "`do` is missing; add it"),
    "bad regex": (rule("a", match={"regex": "a("}), "bad regex: missing )"),
    "wrong type": (rule("a", priority="high"), '`priority` cannot be "high"; write a whole number'),
    "object for a list": (rule("a", do={"text": "y"}), "`do` cannot be an object; write a list in [ ]"),
    "wrong entry": (rule("a", do=["y"]), 'each entry of `do` cannot be "y"; write an object in { }'),
    "wrong choice": (rule("a", on="promt"), '`on` cannot be "promt"; did you mean `prompt`?'),
    "wrong in a union": (rule("a", do=[{"tmux": 3}]), "`tmux` cannot be 3; write text in quotes"),
    "too small": (rule("a", max_per_hour=0), "`max_per_hour` is too small; give 1 or more"),
    "null": (rule("a", cooldown=None), "`cooldown` cannot be null; give a value, or leave it out"),
    "bad duration": (rule("a", cooldown="soon"), "'soon' is not a duration"),
}


@pytest.mark.parametrize(("wrong", "message"), WRONG_RULES.values(), ids=WRONG_RULES)
def test_a_wrong_rule_gets_one_message_and_refuses_the_file(wrong, message):
    reading = read([rule("fine"), wrong])
    assert reading.file is None
    [line] = said(reading)
    assert ": rule `a`: " in line
    assert message in line


WRONG_FILES = {
    "newer": ('{"rules": 3,\n"version": 2}', "f:2: version 2 is newer than this program reads; upgrade it"),
    "odd version": ('{"version": "one"}', 'f:1: "one" is not a version; write the number 1'),
    "misspelt": ('{\n"rule": []}', "f:2: unknown key `rule`; did you mean `rules`?"),
    "rules not a list": ('{"rules": {}}', "f:1: `rules` cannot be an object; write a list in [ ]"),
    "a number": ("3", 'f:1: this is not a rule file; write {"version": 1, "rules": [...]}'),
    "one rule": (json.dumps(rule("a")), "f:1: this is a single rule, not a rule file; put it in [ ]"),
    "same id": (
        f"[\n{json.dumps(rule('a'))},\n{json.dumps(rule('a'))}]",
        "f:3: the id `a` is already used on line 2; rename one",
    ),
    "too many": (json.dumps([{}] * 2001), "f:1: a file may hold 2000 rules; split it"),
}


@pytest.mark.parametrize(("text", "message"), WRONG_FILES.values(), ids=WRONG_FILES)
def test_wrong_files(text, message):
    reading = read_rules("f", text.encode())
    assert (reading.file, said(reading)) == (None, [message])


def test_a_message_points_at_the_key_and_a_rule_has_a_line():
    text = b'// mine\n[{"id": "a",\n "on": "stall", "do": [{"log": "x"},\n  {"wiat": 1}]}]'
    assert read_rules("f", text).problems[0].line == 4
    assert read([rule("a"), rule("b")]).line_of("b") == 13


def test_a_file_full_of_errors_gets_a_short_list():
    assert len(read([{}] * 2000).problems) == 20


def test_a_bare_list_and_a_missing_version_are_version_1():
    assert (
        read([rule("a")]).file == read({"rules": [rule("a")]}).file == read({"version": 1, "rules": [rule("a")]}).file
    )


def test_the_version_may_be_text():
    assert read({"version": "1"}).file.version == 1


def test_two_keys_make_a_switch():
    assert [is_switch(each) for each in read([{"id": "a", "enabled": False}, rule("b", enabled=False)]).file.rules] == [
        True,
        False,
    ]
    assert read([{"id": "a", "enabled": True}]).file is None


def test_dry_run_outside_a_mode_is_refused_as_it_would_not_hold():
    assert read({"dry_run": True}, "modes").file.dry_run
    assert "only in a mode" in said(read({"dry_run": True}, "rules"))[0]


LINTED = {
    "unknown name": (
        {"regex": "(?<job>a)"},
        {"text": "{jobb}"},
        "nothing fills {jobb}, so the rule will fail; did you",
    ),
    "number too high": ({"regex": "(a)"}, {"text": "{$2}"}, "nothing fills {$2}"),
    "group under not": ({"not": {"regex": "(?<a>a)"}}, {"notify": "{a}"}, "nothing fills {a}"),
    "in a signal's data": ({"contains": "a"}, {"signal": "idle", "data": {"k": ["{x}"]}}, "nothing fills {x}"),
    "shadowed group": ({"regex": "(?<path>a)"}, {"text": "{path}"}, "{path} is a context variable"),
    "backspace": ({"regex": "\bword"}, {"text": "y"}, "is a backspace"),
    "all filled": ({"regex": "(?<job>a)"}, {"text": "{job} {$1} {match} {pane_id} {{x}}"}, None),
    "tmux's format": ({"contains": "a"}, {"tmux": "display '#{pane_title}'"}, None),
    "an LLM may give any": ({"llm": "Next?"}, {"text": "{command} {n}"}, None),
}


@pytest.mark.parametrize(("match", "action", "warning"), LINTED.values(), ids=LINTED)
def test_warnings_leave_the_rule_in_force(match, action, warning):
    reading = read([rule("a", match=match, do=[action])])
    assert len(reading.file.rules) == 1
    assert [warning in line and "warning: rule `a`" in line for line in said(reading)] == ([True] if warning else [])


def test_settings():
    assert read_settings("s", b'{"stall_after": "2m", // slow\n}')[0].stall_after == 120
    _, [problem] = read_settings("s", b'{"notify": {\n"bel": false}}')
    assert str(problem) == "s:2: unknown key `bel`; did you mean `bell`?"


def test_a_key_pasted_into_the_settings_is_not_repeated():
    _, [problem] = read_settings("s", b'{"llm": {"provider": "openai", "model": "m", "api_key_env": "sk-12"}}')
    assert "`api_key_env` has the wrong form" in problem.message
    assert "sk-12" not in problem.message


SAMPLES = [
    *(json.loads((FORMATS / name).read_bytes()) for name in ("jat-exported.json", "herd/herd_modes/balanced.json")),
    {"include": ["a"], "rules": [rule("a", do=[{"wait": 1}, {"keys": "Enter"}, {"signal": "idle"}, {"tmux": "a"}])]},
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(SAMPLES), st.sampled_from([None, True, -1, 1e300, "", "{", "x y", [], [[]], {}]), st.randoms())
def test_a_wrong_value_anywhere_is_reported_not_raised(sample, wrong, random):
    data, places = json.loads(json.dumps(sample)), []
    pending = [data]
    while pending:
        parent = pending.pop()
        for key in parent if isinstance(parent, dict) else range(len(parent)):
            places.append((parent, key))
            pending += [parent[key]] if isinstance(parent[key], dict | list) else []
    parent, key = random.choice(places)
    parent[key] = wrong
    reading = read(data)
    assert (reading.file is None) == any(not problem.is_warning for problem in reading.problems)


LARGE = [f"x{number}(?:ab{{200}}){{200}}" for number in range(100)]
MANY_LARGE = {
    "rules": [rule(each, match={"regex": each}) for each in LARGE],
    "one rule": [rule("a", match={"not": {"any": [{"regex": each} for each in LARGE]}})],
    "JAT": [
        {
            "id": "j",
            "patterns": [{"mode": "regex", "value": each} for each in LARGE],
            "actions": [{"type": "notify_only"}],
        }
    ],
}


@pytest.mark.parametrize("rules", MANY_LARGE.values(), ids=MANY_LARGE)
def test_large_patterns_are_added_up_before_they_are_compiled(rules, monkeypatch):
    compiled, small = set(), compile_pattern("contains", "x", False)
    monkeypatch.setattr(model, "compile_pattern", lambda mode, value, case: compiled.add(value) or small)
    reading = read(rules)
    [line] = said(reading)
    assert reading.file is None and "repeat too much in all" in line
    assert len(compiled) < 25

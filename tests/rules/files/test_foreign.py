import json

import pytest

from herd_hooks.rules.files.reader import read_rules
from herd_hooks.rules.files.writer import dump_rule
from herd_hooks.rules.matching import CompiledMatcher
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.steps import plan_steps
from tests.support.config_folder import FORMATS, rule


def read(data, folder="modes"):
    return read_rules("f", json.dumps(data, indent=1).encode(), folder)


def sample(name):
    reading = read_rules(name, (FORMATS / name).read_bytes(), "modes")
    assert reading.problems == []
    return reading


def jat(action=None, **more):
    patterns = [{"mode": "contains", "value": "x"}]
    return {"id": "j", "patterns": patterns, "actions": [action or {"type": "send_text", "value": "y"}], **more}


def herd(pattern="x", template="go", **more):
    return {"id": "h", "type": "regex", "pattern": pattern, "command_template": template, **more}


def test_documented_rules():
    reading = sample("jat-documented.json")
    rules = {each.id: dump_rule(each) for each in reading.file.rules}
    assert [next(iter(each["match"])) for each in rules.values()][:5] == [
        "regex",
        "contains",
        "exact",
        "starts_with",
        "ends_with",
    ]
    handler = rules["custom-error-handler"]
    assert handler["do"] == [{"notify": "Custom error detected"}, {"wait": 1}, {"keys": ["C-c"]}]
    assert (handler["cooldown"], handler["max_per_hour"], handler["stop"]) == (60, 10, False)
    assert handler["states"] == ["working", "needs-input"]
    assert reading.file.limits.max_actions_per_minute == 30
    assert reading.settings == {"max_actions_per_minute": 30, "global_cooldown": 0}
    assert len(sample("jat-presets.json").file.rules) == 10


def test_exported_rules():
    rules = sample("jat-exported.json").file.rules
    reconnect, complete, environment = map(dump_rule, rules)
    assert reconnect["match"] == {"any": [{"contains": "link down"}, {"regex": r"lost (\w+)"}]}
    assert reconnect["do"] == [{"wait": 1.5}, {"text": "reconnect {$1}"}]
    assert (reconnect["panes"], reconnect["max_per_pane"]) == ({"session": ["jat-A*"]}, 3)
    assert (reconnect["stop"], reconnect["pass_when_limited"]) == (True, True)
    assert (complete["do"], complete["states"]) == ([{"text": "/jat:complete"}], ["ready-for-review"])
    assert environment["do"][0]["ask"]["options"][1] == {"label": "Production", "value": "2"}
    in_order = Mode.of("m", map(ActiveRule, reversed(rules))).rules
    assert [active.id for active in in_order] == ["reconnect", "complete", "environment"]


def test_documented_patterns_must_all_hold():
    patterns = [{"mode": "contains", "value": "A", "caseSensitive": True}, {"value": "b", "negate": True}]
    matcher = CompiledMatcher(read([jat(patterns=patterns)]).file.rules[0].match)
    assert [bool(matcher.find(text)) for text in ("A", "a", "A B")] == [True, False, False]


def test_the_documents_javascript_can_be_pasted():
    text = b"[{name: 'My Rule', patterns: [{mode: 'contains', value: 'e'}], actions: [{type: 'send_text', value: ''}]}]"
    assert read_rules("f", text).file.rules[0].id == "my-rule"


ACTIONS = {
    "several keys": ("send_keys", "Down Down Enter", "keys Down Down Enter", None),
    "spelt-out keys": ("send_keys", "Ctrl+C esc", "keys C-C Escape", None),
    "a word for keys": ("send_keys", "yes please", "keys =yes please", None),
    "a word, then a key": ("send_keys", "yes Enter", "keys =yes Enter", None),
    "keys through tmux": ("tmux_command", "send-keys -t {session} q", "keys q", None),
    "slash command": ("run_command", "/compact", 'text "/compact"', None),
    "other braces": ("send_text", '{"a":"{$1}{$2}"}{x}', 'text "{"a":"q"t"}{x}"', None),
    "empty notice": ("notify_only", "", 'notify "s: m"', None),
    "signal": ("signal", 'working {"t":"{$1}"}', r'signal working {"t":"q\"t"}', None),
    "signal's own names": ("signal", "needs_input", "signal needs-input {}", None),
    "signal with text": ("signal", "review now", 'signal ready-for-review {"message":"now"}', "not a JSON object"),
    "bare placeholder": ("signal", 'idle {"n": {$2}}', 'signal idle {"n":""}', "always sent as text"),
    "signal of no state": ("signal", "tasks []", 'log "signal tasks []"', "only logged"),
    "question as payload": ("show_question_ui", '{"question": "Go?", "questionType": "confirm"}', 'ask "Go?"', None),
    "question's timeout": ("show_question_ui", '{"question": "Go?", "timeout": 5}', 'ask "Go?"', "`timeout`"),
    "our own variable": ("send_text", "cd {path}", 'text "cd /p"', "was plain text in JAT"),
}


@pytest.mark.parametrize(("kind", "value", "step", "warning"), ACTIONS.values(), ids=ACTIONS)
def test_jat_actions(kind, value, step, warning):
    reading = read([jat({"type": kind, "value": value})])
    variables = {"$1": 'q"t', "$2": None, "session": "s", "match": "m", "path": "/p"}
    assert list(map(str, plan_steps(reading.file.rules[0], variables))) == [step]
    assert [warning in problem.message for problem in reading.problems] == ([True] if warning else [])


LEFT_OUT = {
    "bad regex": (jat(patterns=[{"mode": "regex", "value": "("}]), "bad regex"),
    "unknown mode": (jat(patterns=[{"mode": "startswith", "value": "a"}]), "did you mean `startsWith`?"),
    "unknown action": (jat({"type": "send_txt", "value": "a"}), "did you mean `send_text`?"),
    "no text": (jat({"type": "send_text"}), "has no `value`"),
    "misspelt filter": (jat(sessionFiltr=["a"]), "did you mean `sessionFilter`?"),
    "unknown state": (jat(sessionStates=["workin"]), "did you mean `working`?"),
    "only a workflow": (jat({"type": "execute_workflow", "payload": "w"}), "none of its actions works"),
    "keys for another pane": (jat({"type": "tmux_command", "value": "send-keys -t other q"}), "its own pane"),
    "herd's bad regex": (herd("("), "bad regex"),
    "herd's empty template": (herd(template=" "), "is empty"),
    "herd's missing prompt": (herd(type="llm"), "needs `prompt`"),
    "herd's wrong scope": (herd(input_scope="visible"), "did you mean `visible_window`?"),
    "herd's doubled braces": (herd(template="{{pane_id}}"), "braces of its own"),
    "an LLM's variable that is ours": (herd(type="llm", prompt="p", template="{path}"), "context variable"),
}


@pytest.mark.parametrize(("entry", "why"), LEFT_OUT.values(), ids=LEFT_OUT)
def test_what_cannot_be_honoured_is_named_and_the_rest_loads(entry, why):
    reading = read([entry, rule("other")])
    assert [each.id for each in reading.file.rules] == ["other"]
    assert f"warning: rule `{entry['id']}` is left out: " in str(reading.problems[0])
    assert why in reading.problems[0].message


def test_a_workflow_and_an_unknown_key_are_skipped_with_warnings():
    actions = [{"type": "execute_workflow", "payload": "w"}, {"type": "send_text", "payload": "y"}]
    reading = read([jat(actions=actions, colour="red", description=None)])
    assert dump_rule(reading.file.rules[0])["do"] == [{"text": "y"}]
    assert ["`colour`" in reading.problems[0].message, "JAT's server" in reading.problems[1].message] == [True, True]


def test_automation_that_was_off_stays_off():
    reading = read({"rules": [jat()], "config": {"enabled": False}})
    assert not reading.file.rules[0].enabled
    assert "was off in JAT" in reading.problems[0].message


def test_herd_rules():
    nudge, llm = map(dump_rule, sample("herd/herd_modes/balanced.json").file.rules)
    assert (nudge["on"], nudge["scope"], nudge["match"]) == (
        "stall",
        "buffer",
        {"regex": "(?s).*", "case_sensitive": True},
    )
    assert (llm["enabled"], "scope" in llm, llm["do"]) == (False, False, [{"text": "{command}"}])
    assert len(sample("herd/herd_modes/tickets.json").file.rules) == 2


def test_herd_rules_are_refused_in_the_rules_folder():
    reading = read([herd(), herd(id="second")], "rules")
    assert reading.file is None
    assert [problem.message.endswith("move the file to modes/") for problem in reading.problems] == [True]


HERD_MATCHES = {
    "case counts": ("Error", "error", False),
    "dollar is the text's end": ("failed$", "failed\nfine", False),
    "dollar at the end": ("failed$", "fine\nfailed", True),
    "asking for lines": ("(?m)^b$", "a\nb\nc", True),
    "an empty pattern": ("", "a", True),
}


@pytest.mark.parametrize(("pattern", "text", "matches"), HERD_MATCHES.values(), ids=HERD_MATCHES)
def test_herd_patterns_keep_their_meaning(pattern, text, matches):
    assert bool(CompiledMatcher(read([herd(pattern)]).file.rules[0].match).find(text)) is matches


def test_a_herd_group_named_like_our_variable_still_fills():
    [converted] = read([herd(r"in (?P<path>\S+)", "open {path} {$1}")]).file.rules
    groups = CompiledMatcher(converted.match).find("in a.py").groups
    assert plan_steps(converted, groups | {"path": "/home"})[0].args == ("open a.py {$1}",)


def test_a_missing_placeholder_warns_and_the_herd_rule_loads():
    reading = read([herd(template="{missing}")])
    assert (len(reading.file.rules), reading.problems[0].is_warning) == (1, True)


def test_confirm_offers_yes_and_no_whatever_options_are_left_in_the_rule():
    question = {"question": "Go?", "questionType": "confirm", "options": [{"label": "Option 1", "value": "1"}]}
    [converted] = read([jat({"type": "show_question_ui", "questionUIConfig": question})]).file.rules
    assert [(each.label, each.value) for each in converted.do[0].ask.options] == [("Yes", "yes"), ("No", "no")]

import pytest
from pydantic import ValidationError

from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.model import Action, Rule
from herd_hooks.rules.settings import Settings
from herd_hooks.rules.values import format_duration, parse_duration
from tests.support.config_folder import rule


def nested(depth):
    return {"not": nested(depth - 1)} if depth > 1 else {"contains": "a"}


REFUSED = {
    "output without match": ({"match": None}, "needs `match`"),
    "prompt without match": ({"on": "prompt", "match": None, "dialogs": ["none"]}, "needs `match` or `dialogs`"),
    "state without states": ({"on": "state"}, "needs `states`"),
    "scope on output": ({"scope": "buffer"}, "is for `state` and `stall`"),
    "guarded and not": ({"needs_allow": True, "unguarded": True}, "contradict"),
    "two patterns": ({"match": {"regex": "a", "contains": "b"}}, "exactly one of"),
    "stray case_sensitive": ({"match": {"all": [{"regex": "a"}], "case_sensitive": True}}, "beside a pattern"),
    "deep matcher": ({"match": nested(9)}, "nest 8 deep"),
    "llm under any": ({"match": {"any": [{"llm": "a"}]}}, "one `llm`"),
    "two llms": ({"match": {"all": [{"llm": "a"}, {"llm": "b"}]}}, "one `llm`"),
    "two kinds in an action": ({"do": [{"text": "a", "log": "b"}]}, "exactly one of"),
    "data without signal": ({"do": [{"log": "a", "data": {}}]}, "beside `signal`"),
    "unknown state": ({"do": [{"signal": "busy"}]}, "not a state"),
    "shell line": ({"do": [{"run": "make test"}]}, "starts no shell"),
    "misspelt key name": ({"do": [{"keys": "Entr"}]}, "not a key"),
}


@pytest.mark.parametrize(("change", "why"), REFUSED.values(), ids=REFUSED)
def test_refused_rules(change, why):
    with pytest.raises(ValidationError, match=why):
        Rule.model_validate(rule("a", **change))


@pytest.mark.parametrize(
    ("action", "kind", "types"),
    [
        ({"text": ""}, "text", True),
        ({"keys": "C-c"}, "keys", True),
        ({"ask": {"question": "?"}}, "ask", True),
        ({"tmux": "send-keys q"}, "tmux", True),
        ({"tmux": "select-window -t {pane}"}, "tmux", False),
        ({"wait": 0}, "wait", False),
    ],
    ids=str,
)
def test_which_actions_type(action, kind, types):
    parsed = Action.model_validate(action)
    assert (parsed.kind, parsed.types) == (kind, types)


@pytest.mark.parametrize(("value", "seconds"), [(2, 2), ("1.5", 1.5), ("20ms", 0.02), ("1h 30m", 5400), ("2d", 172800)])
def test_durations(value, seconds):
    assert parse_duration(value) == seconds


@pytest.mark.parametrize("value", [-1, True, None, "", "5x", "367d", float("nan"), float("inf"), 10**400], ids=type)
def test_refused_durations(value):
    with pytest.raises(ValueError, match="duration"):
        parse_duration(value)


def test_durations_as_text():
    assert list(map(format_duration, [0, 0.5, 59.6, 125, 3725])) == ["0s", "0.5s", "1m00s", "2m05s", "1h02m"]


@pytest.mark.parametrize("llm", [{"provider": "openai"}, {"provider": "command"}], ids=str)
def test_a_provider_needs_its_keys(llm):
    with pytest.raises(ValidationError, match="provider needs"):
        Settings.model_validate({"llm": llm})


def active(rule_id, **more):
    return ActiveRule(Rule.model_validate(rule(rule_id, **more)))


def test_a_mode_orders_by_priority_then_file_and_drops_the_disabled():
    mode = Mode.of("m", [active("b"), active("a"), active("off", enabled=False), active("first", priority=-1)])
    assert [each.id for each in mode.rules] == ["first", "b", "a"]


def test_typing_stops_the_evaluation_unless_the_rule_says_otherwise():
    assert [active("a").stops, active("a", stop=False).stops, active("a", do=[{"log": "x"}]).stops] == [
        True,
        False,
        False,
    ]


def test_the_digest_follows_meaning_not_wording():
    assert active("a").digest == active("a", description="new").digest != active("a", cooldown=1).digest

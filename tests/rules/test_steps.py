import pytest

from herd_hooks.rules.model import Rule
from herd_hooks.rules.steps import build_step, plan_steps
from tests.support.config_folder import rule


def plan(action, value="v"):
    return plan_steps(Rule.model_validate(rule("r", do=[action])), {"v": value, "pane": "%1"})


PLANNED = {
    "text": ({"text": "say {v}"}, "a;b", build_step("text", ("say a;b",))),
    "a captured key name is text": ({"keys": ["{v}", "Enter"]}, "C-c", build_step("keys", ("=C-c", "Enter"))),
    "an empty capture is no key": ({"keys": ["{v}", "="]}, "", build_step("keys", ("=",))),
    "literal send-keys": ({"tmux": "send-keys -l Enter"}, "", build_step("keys", ("=Enter",))),
    "a format stays text": (
        {"tmux": "display '#{pane_id} {v}'"},
        "#(id)",
        build_step("tmux", ("display", "#{pane_id} ##(id)")),
    ),
    "argv": ({"run": ["echo", "--", "{v}"]}, "-n $(id)", build_step("run", ("echo", "--", "-n $(id)"))),
    "choose": ({"choose": "Yes {v}"}, "1", build_step("choose", ("Yes 1",))),
    "signal": ({"signal": "idle", "data": {"k": ["{v}", 1]}}, '"', build_step("signal", ("idle", '{"k":["\\"",1]}'))),
    "ask": (
        {"ask": {"question": "{v}?", "options": [{"label": "A", "value": "{v}"}]}},
        "x",
        build_step("ask", ("x?", "A", "x")),
    ),
    "wait": ({"wait": "1m"}, "", build_step("wait", ("60.0",))),
}


@pytest.mark.parametrize(("action", "value", "step"), PLANNED.values(), ids=PLANNED)
def test_planned(action, value, step):
    assert plan(action, value) == (step,) == (build_step(step.kind, step.args),)


REFUSED = {
    "missing variable": ({"text": "{other}"}, "", "has no value"),
    "a flag": ({"run": ["ls", "{v}"]}, "-R", "read as a flag"),
    "code for tmux": ({"tmux": ["run-shell", "echo {v}"]}, "a; id", "as code"),
    "too long": ({"text": "{v}"}, "x" * 8001, "capture less"),
}


@pytest.mark.parametrize(("action", "value", "why"), REFUSED.values(), ids=REFUSED)
def test_refused(action, value, why):
    with pytest.raises(ValueError, match=why):
        plan(action, value)


def test_steps_as_text():
    actions = [{"wait": 90}, {"wait": "reset"}, {"keys": ["Up", "Enter"]}, {"notify": "hi"}]
    assert [str(plan(action)[0]) for action in actions] == ["wait 1m30s", "wait reset", "keys Up Enter", 'notify "hi"']

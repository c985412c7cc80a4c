import pytest

from herd_hooks.rules.model import Rule
from herd_hooks.rules.steps import Step, plan_steps
from herd_hooks.rules.templates import TemplateError
from tests.support.config_folder import rule


def plan(action, value="v"):
    return plan_steps(Rule.model_validate(rule("r", do=[action])), {"v": value, "pane": "%1"})


PLANNED = {
    "text": ({"text": "say {v}"}, "a;b", Step("text", ("say a;b",))),
    "a captured key name is text": ({"keys": ["{v}", "Enter"]}, "C-c", Step("keys", ("=C-c", "Enter"))),
    "an empty capture is no key": ({"keys": ["{v}", "="]}, "", Step("keys", ("=",))),
    "literal send-keys": ({"tmux": "send-keys -l Enter"}, "", Step("keys", ("=Enter",))),
    "a format stays text": (
        {"tmux": "display '#{pane_id} {v}'"},
        "#(id)",
        Step("tmux", ("display", "#{pane_id} ##(id)")),
    ),
    "argv": ({"run": ["echo", "--", "{v}"]}, "-n $(id)", Step("run", ("echo", "--", "-n $(id)"))),
    "choose": ({"choose": "Yes {v}"}, "1", Step("choose", ("Yes 1",))),
    "signal": ({"signal": "idle", "data": {"k": ["{v}", 1]}}, '"', Step("signal", ("idle", '{"k":["\\"",1]}'))),
    "ask": (
        {"ask": {"question": "{v}?", "options": [{"label": "A", "value": "{v}"}]}},
        "x",
        Step("ask", ("x?", "A", "x")),
    ),
    "wait": ({"wait": "1m"}, "", Step("wait", ("60.0",))),
}


@pytest.mark.parametrize(("action", "value", "step"), PLANNED.values(), ids=PLANNED)
def test_planned(action, value, step):
    assert plan(action, value) == (step,)


REFUSED = {
    "missing variable": ({"text": "{other}"}, "", "has no value"),
    "a flag": ({"run": ["ls", "{v}"]}, "-R", "read as a flag"),
    "code for tmux": ({"tmux": ["run-shell", "echo {v}"]}, "a; id", "as code"),
    "too long": ({"text": "{v}"}, "x" * 8001, "capture less"),
}


@pytest.mark.parametrize(("action", "value", "why"), REFUSED.values(), ids=REFUSED)
def test_refused(action, value, why):
    with pytest.raises(TemplateError, match=why):
        plan(action, value)


def test_steps_as_text():
    actions = [{"wait": 90}, {"wait": "reset"}, {"keys": ["Up", "Enter"]}, {"notify": "hi"}]
    assert [str(plan(action)[0]) for action in actions] == ["wait 1m30s", "wait reset", "keys Up Enter", 'notify "hi"']

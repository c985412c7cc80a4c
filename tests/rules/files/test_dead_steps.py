import pytest

from herd_hooks.rules.files.lint import lint
from herd_hooks.rules.model import Rule

TEXT, CHOOSE, KEYS = {"text": "go"}, {"choose": "No"}, {"keys": "Escape"}
EXITED = {"on": "state", "states": ["exited"]}
CASES = {
    "an exit rule with no shell": ({"on": "exit"}, [{"wait": 1}, TEXT], "names that shell"),
    "one that names the crashed program": ({"on": "exit", "panes": {"command": "node"}}, [TEXT], "names that shell"),
    "one that names everything": ({"on": "exit", "panes": {"command": "*"}}, [KEYS], "names that shell"),
    "one that types through tmux": ({"on": "exit"}, [{"tmux": "send-keys Up Enter"}], "names that shell"),
    "one that names a shell": ({"on": "exit", "panes": {"command": ["node", "zsh"]}}, [TEXT], None),
    "one that names shells by a glob": ({"on": "exit", "panes": {"command": "*sh"}}, [TEXT], None),
    "one that only tells": ({"on": "exit"}, [{"notify": "gone"}], None),
    "the state exited": (EXITED, [TEXT], "names that shell"),
    "an agent that has exited": (EXITED | {"panes": {"agent": "*", "command": "sh"}}, [TEXT], "holds no agent"),
    "exited among other states": ({"on": "state", "states": ["exited", "error"]}, [TEXT], None),
    "text at a dialog": ({"on": "prompt", "dialogs": ["plan"]}, [TEXT], "never typed into a dialog"),
    "text at a subject": ({"on": "prompt", "scope": "subject", "match": {"exact": "a"}}, [TEXT], "into a dialog"),
    "text once the dialog is closed": ({"on": "prompt", "dialogs": ["plan"]}, [KEYS, TEXT], None),
    "text where no dialog will do": ({"on": "prompt", "dialogs": ["plan", "none"]}, [TEXT], None),
    "choose at a shell": ({"on": "exit", "panes": {"command": "sh"}}, [CHOOSE], "none is open"),
    "choose without a dialog": ({"on": "state", "states": ["error"], "dialogs": ["none"]}, [CHOOSE], "none is open"),
    "choose when idle": ({"on": "state", "states": ["idle", "finished"]}, [CHOOSE], "none is open"),
    "choose at a stall": ({"on": "stall"}, [CHOOSE], "none is open"),
    "choose in a menu that it opens": ({"on": "state", "states": ["idle"]}, [{"text": "/model"}, CHOOSE], None),
    "choose at a limit": ({"on": "state", "states": ["rate-limited"]}, [CHOOSE], None),
}


@pytest.mark.parametrize(("keys", "steps", "warning"), CASES.values(), ids=CASES)
def test_a_rule_that_can_never_type(keys, steps, warning):
    found = [each.message for each in lint(Rule.model_validate({"id": "a", "do": steps, **keys}))]
    assert [("can never type" in each, warning in each) for each in found] == [(True, True)] * bool(warning)

import pytest

from herd_hooks.engine.notice import Notice
from herd_hooks.engine.state import context
from tests.support.simulation import Simulation

RULES = {
    "plain words": ("it has failed", {}, False),
    "the pane's name": ("{program} in {folder} {pane}", {}, False),
    "the match": ("{match}", {}, True),
    "a reply": ("{program}: {last_message}", {}, True),
    "a group that takes a name's place": ("{branch}", {"match": {"regex": r"(?P<branch>fail\w+)"}}, True),
    "double braces that are filled": ("{{match}}", {"lenient_templates": True}, True),
}


@pytest.mark.parametrize(("text", "more", "quotes_pane"), RULES.values(), ids=RULES)
def test_a_notification_says_whether_it_may_hold_the_panes_text(monkeypatch, text, more, quotes_pane):
    made = []

    def record(*fields):
        made.append(Notice(*fields))
        return made[-1]

    monkeypatch.setattr(context, "Notice", record)
    simulation = Simulation({"id": "tell", "match": {"contains": "failed"}, "do": [{"notify": text}], **more})
    simulation.pane().print("it failed\n", then=3)
    assert [notice.quotes_pane for notice in made] == [quotes_pane]

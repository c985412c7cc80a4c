"""An agent without an interface is watched: its dialogs reach the person, and no rule answers them."""

import pytest

from herd_hooks.engine.facts import Program
from tests.support.simulation import Simulation

MENU = "$ make\n\nDo you want to proceed?\n> 1. Yes\n  2. No\n"
ANSWERS = [
    {"id": "prompt", "on": "prompt", "match": {"contains": "proceed"}, "do": [{"keys": ["Enter"]}]},
    {"id": "output", "match": {"contains": "1. Yes"}, "do": [{"text": "1"}]},
    {"id": "state", "on": "state", "states": ["needs-input"], "do": [{"text": "y"}]},
]


def watched(*rules, named=False, **config):
    simulation = Simulation(*rules, **config)
    program = Program("2/2", "cursor", agent="cursor")
    return simulation, simulation.pane(program=program, agent_option="cursor" if named else "")


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("dialog", [MENU, "Do you want to proceed? [y/n] "])
def test_a_dialog_is_asked_and_notified_once_and_no_rule_answers(dialog, named):
    rules = [rule | {"unguarded": True, "panes": {"agent": "cursor"}} for rule in ANSWERS]
    simulation, pane = watched(*rules, named=named, default_mode="drive", stall_after=8, waiting_grace=8)
    pane.print(dialog, then=20)
    simulation.restart()
    simulation.wait(200)
    [question] = simulation.engine.questions()
    assert (question["kind"], simulation.state(pane), pane.typed) == ("unknown", "needs-input", [])
    assert [each.strip() for each in simulation.notices] == [f"cursor asks: {question['text']}"]
    pane.print("\fThe build has begun.\n", then=2)
    assert simulation.engine.questions() == []


def test_a_reply_that_streams_through_the_shape_of_a_dialog_is_none():
    simulation, pane = watched()
    pane.print(MENU, then=0.6)
    pane.print("\n● That is how it looks.\n", then=30)
    assert (simulation.entries("asked", "kind"), simulation.notices) == ([], [])


def test_a_spinner_beside_a_dialog_does_not_hide_it():
    simulation, pane = watched()
    for tick in range(40):
        pane.print(f"\f{'⠋⠙⠹'[tick % 3]} Waiting {tick}s\n{MENU}", then=0.1)
    assert len(simulation.engine.questions()) == len(simulation.notices) == 1


def test_the_person_answers_a_typed_question_from_afar_and_a_menu_at_the_pane():
    simulation, pane = watched()
    pane.print(MENU, then=3)
    simulation.answer(simulation.engine.questions()[0], yes=False, text="use npm")
    assert pane.typed == []
    pane.print("\fAllow this? [y/n] ", then=3)
    simulation.answer(simulation.engine.questions()[0], yes=True)
    assert "".join(pane.typed) == "y\r"


@pytest.mark.parametrize("named", [False, True])
def test_it_is_nudged_only_once_the_person_has_named_it(named):
    simulation, pane = watched(named=named, default_mode="drive", stall_after=8)
    pane.print("Something that may be a dialog\n", then=12)
    assert bool(pane.typed) == named
    assert named or "cursor is only watched" in simulation.notices[0]

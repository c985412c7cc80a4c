"""A job that is cancelled before it has typed takes back its own firing, and no other."""

from herd_hooks.engine.events import Cancel, Rearm
from tests.support.herd import QUESTION, YES
from tests.support.simulation import Simulation

LATE = YES | {"id": "late", "do": [{"wait": 60}, {"text": "y"}]}
TELL = YES | {"id": "tell", "cooldown": "1h", "do": [{"notify": "it asks"}]}


def ask_and_give_up(pane, question=QUESTION):
    pane.print(question, then=3)
    pane.print("\ntimed out\n", then=30)


def test_a_rule_that_fired_with_it_keeps_its_cooldown():
    simulation = Simulation(TELL, LATE | {"cooldown": "1h"})
    pane = simulation.pane()
    for _ in range(2):
        ask_and_give_up(pane)
    fired = [rule for (rule,) in simulation.entries("match", "rule")]
    assert fired == ["tell", "late", "late"]


def test_its_group_falls_back_to_the_firing_before():
    other = LATE | {"match": {"contains": "Other?"}, "cooldown": "10s", "cooldown_group": "g"}
    simulation = Simulation(TELL | {"cooldown_group": "g"}, other)
    pane = simulation.pane()
    for question in (QUESTION, "Other? ", "Other? ", QUESTION):
        ask_and_give_up(pane, question)
    assert [rule for (rule,) in simulation.entries("match", "rule")] == ["tell", "late", "late"]


def test_rearm_takes_back_only_the_cancelled_rules_cooldown():
    simulation = Simulation(TELL, LATE | {"cooldown": "1h"})
    pane = simulation.pane()
    pane.print(QUESTION, then=3)
    simulation.feed(Cancel(pane.id))
    simulation.restart()
    simulation.feed(Rearm(pane.id))
    simulation.wait(70)
    pane.print(f"\n{QUESTION}", then=5)
    assert (pane.typed, simulation.notices.count("it asks")) == (["y\r"], 1)

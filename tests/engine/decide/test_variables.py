import pytest

from herd_hooks.engine.facts import Checkout
from herd_hooks.rules.variables import YIELDING_VARIABLES
from tests.support.simulation import Simulation

PLACE = {"index": "2.0", "checkout": Checkout("/srv/shop", "/srv/shop", "fix-cart")}


def test_a_notice_and_its_template_tell_who_it_is():
    text = "|".join(f"{{{name}}}" for name in YIELDING_VARIABLES)
    simulation = Simulation({"id": "tell", "on": "prompt", "dialogs": ["permission"], "do": [{"notify": text}]})
    pane = simulation.agent(**PLACE)
    pane.ask_to_run("make", then=0.9)
    who = f"claude in shop (fix-cart), main:2 {pane.id}"
    assert simulation.notices[0] == f"{who}|shop|fix-cart|2|I have read the cart module.|/compact"


OWN_MEANINGS = {
    "a group": ({"match": {"regex": r"push (?P<branch>\w+)\?"}}, ["topic\r"]),
    "a group that took no part": ({"match": {"regex": r"push (?P<branch>x)?\w+\?"}}, []),
    "a group of another choice": ({"match": {"any": [{"regex": "pull (?P<branch>.+)"}, {"contains": "push"}]}}, []),
    "plain text": ({"match": {"contains": "push"}, "lenient_templates": True}, ["{branch}\r"]),
    "none": ({"match": {"contains": "push"}}, ["fix-cart\r"]),
}


@pytest.mark.parametrize(("rule", "typed"), OWN_MEANINGS.values(), ids=OWN_MEANINGS)
def test_a_rule_keeps_its_own_meaning_of_a_name(rule, typed):
    simulation = Simulation({"id": "name", "on": "prompt", "do": [{"text": "{branch}"}], **rule})
    pane = simulation.pane(**PLACE)
    pane.print("push topic? ", then=3)
    assert pane.typed == typed

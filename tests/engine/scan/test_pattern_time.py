"""A slow pattern can neither hog the loop nor be turned off by one pane's text."""

from contextlib import suppress

import pytest

from herd_hooks.engine.scan.pattern_time import PERIOD, PatternTime
from tests.support.herd import QUESTION, YES
from tests.support.simulation import Simulation

SLOW = {"id": "slow", "match": {"regex": r"(?=a)(a|aa)+\1$"}, "do": [{"log": "found"}]}
TOO_MUCH = "a" * 90 + "!\n"


@pytest.mark.parametrize("takes", [0.006, 1000])
@pytest.mark.parametrize(("panes", "at_most"), [(1, 0.26), (200, 2.6)])
def test_slow_searches_get_a_bounded_share_of_each_period(takes, panes, at_most):
    under_test, spent = PatternTime(), []

    def search(limit):
        spent.append(min(limit, takes))
        if takes > limit:
            raise TimeoutError

    for number in range(10_000):
        with suppress(TimeoutError):
            under_test.run((f"%{number % panes}", "slow"), 0, search)
    assert sum(spent) <= at_most
    assert under_test.run(("%999", "slow"), 0, lambda _: "found") == "found"
    assert under_test.run(("%0", "slow"), PERIOD, lambda _: "found") == "found"


@pytest.mark.parametrize("facts", [{}, {"alternate": True}], ids=["in bytes", "on a screen"])
def test_one_slow_line_costs_only_that_line(facts):
    simulation = Simulation(SLOW)
    pane, other = simulation.pane(**facts), simulation.pane()
    for text in ("aa\n", TOO_MUCH, "more\n", "b aaaa\n"):
        pane.print(text, then=2)
    other.print("aaa\n", then=1)
    assert simulation.matches() == ["aa", "aaaa", "aaa"]
    assert len(simulation.reasons("error")) == len(simulation.notices) == 1
    assert "too slow" in simulation.why(pane, "slow")[1]


def test_a_match_on_the_screen_is_not_new_after_its_rule_has_rested():
    simulation = Simulation(SLOW)
    pane = simulation.pane(alternate=True)
    pane.print("aa\n", then=2)
    for round_ in range(3):
        pane.print("\faa\n" + "".join(f"{round_} {line} {TOO_MUCH}" for line in range(20)), then=2)
    pane.print("\faa\n", then=PERIOD)
    pane.print("done\n", then=2)
    assert simulation.matches() == ["aa"]


def test_a_prompt_that_comes_while_its_rule_rests_is_answered_afterwards():
    simulation = Simulation(YES | {"match": {"any": [YES["match"], SLOW["match"]]}})
    pane = simulation.pane()
    for _ in range(30):
        pane.print("\r" + TOO_MUCH.strip())
    pane.print("\n" + QUESTION, then=2)
    assert pane.typed == []
    simulation.wait(PERIOD)
    assert pane.typed == ["y\r"]

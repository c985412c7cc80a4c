"""Rules act in their order, however late one's verdict comes, and `why` tells what became of each."""

import pytest

from herd_hooks.engine.events import Cancel, Gone, LlmAnswered
from herd_hooks.rules.llm_verdict import LlmVerdict
from tests.support.herd import QUESTION, YES
from tests.support.simulation import Simulation

LLM = {"provider": "command", "command": ["model"]}
SLOW_TO_JUDGE = {
    "not": {"all": [{"contains": "disk full"}, {"not": {"contains": "dry run"}}]},
    "all": {"all": [{"contains": "disk full"}, {"contains": "copying"}]},
    "no anchor": {"not": {"contains": "dry run"}},
    "two lines": {"regex": r"copying\nerror: disk full"},
    "a match that could grow": {"regex": r"disk \w+"},
}


def says(name, match, priority, **more):
    return {"id": name, "priority": priority, "match": match, "do": [{"text": name}], **more}


@pytest.mark.parametrize("end", ["\n", ""], ids=["whole line", "open line"])
@pytest.mark.parametrize("priority, answer", [(10, "abort"), (95, "retry")], ids=["earlier", "later"])
@pytest.mark.parametrize("kind", [kind for kind in SLOW_TO_JUDGE if kind != "no anchor"])
def test_only_the_first_rule_answers_a_line(kind, priority, answer, end):
    simulation = Simulation(says("abort", SLOW_TO_JUDGE[kind], priority), says("retry", {"contains": "error"}, 90))
    pane = simulation.pane()
    pane.print(f"copying\nerror: disk full{end}", then=5)
    assert pane.typed == [f"{answer}\r"]


@pytest.mark.parametrize("kind", ["not", "two lines"])
def test_the_order_holds_on_a_screen_that_repaints(kind):
    rules = says("abort", SLOW_TO_JUDGE[kind], 10), says("retry", {"contains": "error"}, 90)
    simulation = Simulation(*rules)
    agent = simulation.agent()
    agent.draw(10, transcript=[*agent.transcript, "copying", "error: disk full"])
    assert agent.messages == ["abort"]


def test_the_order_holds_in_a_pane_that_never_falls_quiet():
    simulation = Simulation(says("abort", SLOW_TO_JUDGE["not"], 10), says("retry", {"contains": "error"}, 90))
    pane = simulation.pane()
    pane.print("error: disk full\n")
    for _ in range(200):
        pane.print("copying\n", then=0.01)
    assert pane.typed == ["abort\r"]


def test_a_later_rule_answers_where_the_earlier_one_is_ruled_out():
    simulation = Simulation(says("abort", SLOW_TO_JUDGE["not"], 10), says("retry", {"contains": "error"}, 90))
    pane = simulation.pane()
    pane.print("dry run\nerror: disk full\n", then=5)
    assert pane.typed == ["retry\r"]


@pytest.mark.parametrize("before, typed", [("", "n\r"), ("dry run\n", "y\r")])
def test_a_prompt_rule_waits_for_an_earlier_output_rule(before, typed):
    careful = says("n", {"all": [{"contains": "Continue?"}, {"not": {"contains": "dry run"}}]}, 10)
    simulation = Simulation(careful, YES)
    pane = simulation.pane()
    pane.print(before + QUESTION, then=5)
    assert pane.typed == [typed]


def asking_llm():
    flaky = says("rerun", {"all": [{"contains": "build failed"}, {"llm": "Flaky?"}]}, 10)
    simulation = Simulation(flaky, says("investigate", {"contains": "failed"}, 90), llm=LLM)
    pane = simulation.pane()
    pane.print("build failed\n", then=1)
    assert pane.typed == []
    return simulation, pane


VERDICTS = {
    "yes": (LlmVerdict(True), "", ["rerun\r"]),
    "no": (LlmVerdict(False), "", ["investigate\r"]),
    "an error": ("no JSON", "", ["investigate\r"]),
    "a late yes": (LlmVerdict(True), "trying again\n", []),
}


@pytest.mark.parametrize("verdict, meanwhile, typed", VERDICTS.values(), ids=VERDICTS)
def test_later_output_rules_wait_for_the_llm(verdict, meanwhile, typed):
    simulation, pane = asking_llm()
    pane.print(meanwhile, then=1)
    simulation.feed(LlmAnswered(pane.id, simulation.outside[0].key, verdict))
    simulation.wait(2)
    assert pane.typed == typed


@pytest.mark.parametrize("event, reason", [(Cancel, "cancelled by the person"), (Gone, "the pane has closed")])
def test_matches_that_wait_for_the_llm_are_not_dropped_in_silence(event, reason):
    simulation, pane = asking_llm()
    simulation.feed(event(pane.id))
    simulation.feed(LlmAnswered(pane.id, simulation.outside[0].key, LlmVerdict(True)))
    simulation.wait(2)
    assert (pane.typed, simulation.entries("skip", "rule", "reason")) == (
        [],
        [("rerun", reason), ("investigate", reason)],
    )


@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
@pytest.mark.parametrize("on", ["output", "prompt"])
def test_why_tells_of_a_cancel(on, restarts):
    simulation = Simulation(YES | {"on": on, "do": [{"wait": 60}, {"text": "y"}]})
    pane = simulation.pane()
    pane.print(QUESTION, then=1)
    simulation.feed(Cancel(pane.id))
    if restarts:
        simulation.restart()
    simulation.wait(1)
    assert simulation.why(pane, "yes") == ("cancelled", "cancelled by the person")


def test_why_tells_of_a_match_that_an_earlier_rule_stopped_or_that_was_only_rehearsed():
    simulation = Simulation(says("abort", {"contains": "disk"}, 10), says("retry", {"contains": "error"}, 90))
    acting, watched = simulation.pane(), simulation.pane(mode_option="watch")
    for pane in (acting, watched):
        pane.print("error: disk full\n", then=1)
    assert simulation.why(acting, "retry") == ("skipped", "last time: abort has stopped it")
    assert simulation.why(watched, "abort") == ("skipped", "last time: the mode only watches")

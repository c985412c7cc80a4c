import pytest

from herd_hooks.engine.events import LlmAnswered
from herd_hooks.rules.llm_verdict import LlmVerdict
from tests.support.herd import QUESTION, YES
from tests.support.simulation import Simulation

LLM = {"provider": "command", "command": ["model"], "max_calls_per_hour": 2}
ASK = {"id": "ask", "on": "stall", "match": {"llm": "What next?"}, "do": [{"text": "{command}"}]}
FALLBACK = {"id": "fallback", "on": "stall", "do": [{"text": "carry on"}]}


def stalled(*rules, **settings):
    simulation = Simulation(*rules, **{"llm": LLM, "stall_after": 5, "max_nudges": 1, **settings})
    pane = simulation.pane()
    pane.print("counting apples\n", then=6)
    return simulation, pane


def answer(simulation, verdict):
    call = simulation.outside[-1]
    simulation.feed(LlmAnswered(call.pane, call.key, verdict))
    simulation.wait(1)


VERDICTS = {
    "a command is sent": (LlmVerdict(True, "pick them"), ["pick them\r"]),
    "no": (LlmVerdict(False), ["carry on\r"]),
    "an error": ("the reply is not JSON", ["carry on\r"]),
    "no command": (LlmVerdict(True), ["carry on\r"]),
    "a denied command": (LlmVerdict(True, "git push --force"), ["carry on\r"]),
}


@pytest.mark.parametrize("verdict, typed", VERDICTS.values(), ids=VERDICTS)
def test_later_rules_wait_for_the_verdict(verdict, typed):
    simulation, pane = stalled(ASK, FALLBACK)
    assert pane.typed == []
    assert (simulation.outside[0].text, simulation.outside[0].status["status_state"]) == ("counting apples", "stalled")
    answer(simulation, verdict)
    assert pane.typed == typed


def test_an_unchanged_screen_is_asked_about_once():
    simulation, pane = stalled(ASK)
    answer(simulation, LlmVerdict(False))
    for _ in range(5):
        pane.print("\r", then=600)
    simulation.restart()
    simulation.wait(600)
    assert len(simulation.outside) == 1


def test_a_verdict_for_a_changed_screen_is_dropped():
    simulation, pane = stalled(ASK)
    pane.print("now pears\n", then=6)
    answer(simulation, LlmVerdict(True, "pick the apples"))
    assert pane.typed == []
    assert simulation.outside[-1].text.endswith("now pears")


def test_the_hourly_budget_defers_a_call():
    simulation, pane = stalled(ASK)
    for fruit in ("pears", "plums"):
        answer(simulation, LlmVerdict(False))
        pane.print(f"{fruit}\n", then=6)
    assert len(simulation.outside) == 2
    simulation.wait(3600)
    assert len(simulation.outside) == 3


def test_no_llm_is_called_unless_one_is_set_up():
    simulation, _ = stalled(ASK, llm=None)
    assert simulation.outside == []
    assert "none is set up" in simulation.reasons("error")[0]


def test_a_call_in_flight_delays_no_other_pane():
    simulation, _ = stalled(ASK, YES)
    other = simulation.pane()
    other.print(QUESTION, then=0.01)
    assert other.typed == ["y\r"]


def test_cheap_patterns_come_first_and_each_occurrence_gets_its_verdict():
    match = {"all": [{"regex": r"error (\d+)"}, {"llm": "Is it serious?"}]}
    simulation = Simulation({"id": "triage", "match": match, "do": [{"notify": "{$1} is {how}"}]}, llm=LLM)
    pane = simulation.pane()
    pane.print("all is well\n", then=1)
    assert simulation.outside == []
    pane.print("error 7\n", then=1)
    pane.print("error 8\n", then=1)
    for how in ("bad", "worse"):
        answer(simulation, LlmVerdict(True, None, {"how": how}))
    assert simulation.notices == ["7 is bad", "8 is worse"]


@pytest.mark.parametrize(
    "action", [{"run": ["sh", "-c", "{command}"]}, {"keys": ["{command}", "Enter"]}], ids=["run", "keys"]
)
def test_a_denied_command_is_blocked_in_any_step(action):
    simulation, pane = stalled(ASK | {"do": [{"text": "next:"}, action]})
    answer(simulation, LlmVerdict(True, "rm -rf /srv/shop"))
    assert (pane.typed, simulation.outside[1:], len(simulation.reasons("blocked"))) == ([], [], 1)


def test_a_denied_command_is_blocked_behind_an_agents_shell_sign():
    simulation, pane = stalled(ASK | {"do": [{"text": "{command}"}]})
    answer(simulation, LlmVerdict(True, "!rm -rf /srv/shop"))
    assert (pane.typed, len(simulation.reasons("blocked"))) == ([], 1)

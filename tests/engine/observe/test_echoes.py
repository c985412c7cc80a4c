import pytest

from tests.support.herd import QUESTION, YES
from tests.support.simulation import Simulation

THE_PROGRAMS = {
    "a word that ends in it": ("y", "server ready", "server ready"),
    "a phrase that ends in it": ("go", "ready to go", "ready to go"),
    "a part of a long answer": ("carry on with the cart", "cart", "cart"),
    "a line that holds the prompt": ("y", "asked", f"it asked {QUESTION.strip()}"),
}
OURS = {
    "at the prompt": ("go", "go", ""),
    "alone": ("go", "go", "go\n"),
    "said back": ("go", "go", "unknown command: go\n"),
    "long text anywhere": ("carry on with the cart", "cart", "[carry on with the cart] ok\n"),
}


def after_typing(text, pattern, output, echoes):
    watcher = {"id": "seen", "match": {"contains": pattern}, "do": [{"text": "seen"}]}
    simulation = Simulation(YES | {"do": [{"text": text}]}, watcher)
    pane = simulation.pane(echoes=echoes)
    pane.print(QUESTION, then=0.5)
    pane.print(output, then=5)
    return simulation, pane


@pytest.mark.parametrize("echoes", [True, False], ids=["echo on", "echo off"])
@pytest.mark.parametrize("text, pattern, line", THE_PROGRAMS.values(), ids=THE_PROGRAMS)
def test_the_programs_own_line_counts(text, pattern, line, echoes):
    _, pane = after_typing(text, pattern, f"\n{line}\n", echoes)
    assert pane.typed == [f"{text}\r", "seen\r"]


@pytest.mark.parametrize("text, pattern, output", OURS.values(), ids=OURS)
def test_an_echo_is_dropped_and_logged(text, pattern, output):
    simulation, pane = after_typing(text, pattern, output, True)
    assert pane.typed == [f"{text}\r"]
    assert ("seen", "it is the echo of what was typed") in simulation.entries("skip", "rule", "reason")


def test_a_rule_does_not_feed_on_its_capture_said_back():
    simulation = Simulation({"id": "loop", "match": {"regex": r"(?:try|unknown): (\w+)"}, "do": [{"text": "{$1}"}]})
    pane = simulation.pane()
    pane.print("try: again\n", then=1)
    pane.print("unknown: again\n", then=5)
    assert pane.typed == ["again\r"]

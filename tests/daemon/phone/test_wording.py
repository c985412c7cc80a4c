import pytest

from herd_hooks.daemon.phone.wording import MAX_BODY_BYTES, question_push
from tests.support.simulation import Simulation


def asked(**changes):
    simulation = Simulation()
    simulation.agent().ask_to_run("npm install", 1)
    return simulation.engine.questions()[0] | changes


OFFERS = {
    "a whole command": ({}, ["Yes", "No"]),
    "a denied one": ({"needs_force": True}, ["No"]),
    "a long one": ({"subject": "echo " + "é" * 1600}, ["No"]),
    "a redacted one": ({"subject": "deploy --token=ghp_" + "a1" * 18}, ["No"]),
    "a short choice": ({"kind": "ask", "options": ["A", "B"], "yes": None, "no": None}, ["A", "B"]),
    "one with a field": ({"kind": "question", "options": list("ABCD"), "text_option": "D", "yes": None}, list("ABC")),
    "a long choice": ({"kind": "question", "options": list("ABCD"), "yes": None, "no": None}, []),
}


@pytest.mark.parametrize("changes, labels", OFFERS.values(), ids=OFFERS)
def test_only_what_is_shown_as_it_is_can_be_approved(changes, labels):
    push, buttons = question_push(asked(**changes))
    assert list(buttons) == labels
    assert len(push["message"].encode()) <= MAX_BODY_BYTES and "ghp_a1" not in push["message"]


def test_control_and_direction_characters_are_spelt_out():
    push, _ = question_push(asked(subject="ls \u202ecod.exe\x1b[2J", branch="a\nb"))
    assert "ls \\u202ecod.exe\\u001b[2J" in push["message"]
    assert "claude in shop (a\\nb)" in push["title"]

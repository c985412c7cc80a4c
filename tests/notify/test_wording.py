import pytest

from herd_hooks.notify.channels.ntfy import Ntfy
from herd_hooks.notify.wording import question_message
from herd_hooks.rules.settings import NtfySettings
from tests.support.notifying import question

NTFY = Ntfy(NtfySettings(server="https://ntfy.example.com", topic="t" * 37, answers=True))

OFFERS = {
    "a whole command": ({}, ["Yes", "No"]),
    "a denied one": ({"needs_force": True}, ["No"]),
    "one that just fits": ({"subject": "echo " + "a" * 800}, ["Yes", "No"]),
    "one that Google's service would cut": ({"subject": "echo " + "a" * 1300}, ["No"]),
    "one that is long in bytes": ({"subject": "echo " + "é" * 700}, ["No"]),
    "one that is long once escaped": ({"subject": "a && " * 120}, ["No"]),
    "an endless one": ({"subject": "a\n" * 100_000}, ["No"]),
    "a redacted one": ({"subject": "deploy --token=ghp_" + "a1" * 18}, ["No"]),
    "a short choice": ({"kind": "ask", "options": ["A", "B"], "yes": None, "no": None}, ["A", "B"]),
    "one with a field": ({"kind": "question", "options": list("ABCD"), "text_option": "D", "yes": None}, list("ABC")),
    "a long choice": ({"kind": "question", "options": list("ABCD"), "yes": None, "no": None}, []),
}


@pytest.mark.parametrize("changes, labels", OFFERS.values(), ids=OFFERS)
def test_only_what_is_shown_as_it_is_can_be_approved(changes, labels):
    push, buttons = question_message(NTFY, question(**changes))
    assert list(buttons) == labels
    assert NTFY.fits(push) and "ghp_a1" not in push.text


def test_control_and_direction_characters_are_spelt_out():
    push, _ = question_message(NTFY, question(subject="ls \u202ecod.exe\x1b[2J", branch="a\nb"))
    assert "ls \\u202ecod.exe\\u001b[2J" in push.text
    assert "claude in shop (a\\nb)" in push.title

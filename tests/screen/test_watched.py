"""Dialogs and banners of agents without an interface. The screens are written for these tests."""

import pytest

from herd_hooks.screen.banners import read_banner
from herd_hooks.screen.watched import find_waiting_dialog
from tests.screen.samples import LABELS, NOW, PROFILES, ROOT, load, recorded, screen

RULE = "─" * 60
BOX = f"\n{RULE}\n> \n{RULE}\n? for shortcuts"
DIALOGS = {
    "numbered": ("Run this command?", "  make\nRun this command?\n> 1. Yes\n  2. No\n  ↑/↓ Navigate · tab Amend\nfast"),
    "keyed": ("Run it?", " $ make\n\n Run it?\n Not listed: make\n  → Run (once) (y)\n    Skip (esc or n)"),
    "framed": ("Write it?", f"┌{RULE}┐\n│ Write it?        │\n│    Proceed (y)   │\n│  → Reject (esc)  │\n└{RULE}┘"),
    "no-question-mark": ("shell needs approval", f" shell needs approval\n ❯ Yes, once\n   No\n{RULE}\n esc to close"),
    "radio": ("May I call it?", "◆  May I call it?\n│  ● Allow\n│  ○ Always Allow\n│  ○ Deny\n└"),
    "two-signs": ("Allow editing file:", "Allow editing file:\na.js\n▸● Approve\n ○ Deny with feedback"),
    "dots": ("Run it?", "┃ Run it?\n┃ 1 (●) Yes\n┃ 2 (○) No\n1/2:select │ Tab:next"),
    "colour-alone": ("To approve", f"To approve\n╭{RULE}╮\n│ Yes │\n│ No  │\n╰{RULE}╯\n ↑↓ navigate   Enter select"),
    "any-choices": ("Which store?", "Which store?\n\n❯ 1. SQLite\n     small\n  2. Postgres\n     large"),
    "buttons": ("Permission needed", "Permission needed\n  make\n\n  Allow    Allow for session    Deny"),
    "typed": ("Allow this? [y/n/t]:", "make\nAllow this? [y/n/t]:\n\n> "),
    "field": ("Its name?", "Its name?\n  shop\n\n enter confirm · esc cancel"),
}
NO_DIALOGS = {
    "empty": "",
    "echo-of-two-lines": "> Run the tests\n  and mend them\n\nI ran them.",
    "draft-of-two-lines": "What next?\n\n  → Run the tests\n    and mend them\n\n  fast · 14%",
    "list-in-a-reply": "Which store?\n1. SQLite\n2. Postgres\n\n( O)> ",
    "bullets": "Should I go on?\n• Yes: I deploy\n• No: I stop",
    "answered": "◇  May I call it?\n│  Allow\n│",
    "answered-line": "Allow this? [y/n/t]:\n\n> y",
    "task-list": "Tasks\n● Write the cart\n○ Test the cart",
    "sentence": "In the picker you press enter to select a file.",
    "working": f"⠋ Working{BOX}\nesc to cancel",
    "composer": f"{RULE}\n ask a question ↵\n{RULE}\n enter to send · esc to cancel",
    "vite": "  VITE ready in 300 ms\n  ➜  Local:   http://localhost:5173/\n  ➜  press h + enter to show help",
}


@pytest.mark.parametrize(("question", "text"), DIALOGS.values(), ids=DIALOGS)
def test_a_dialog_is_seen_only_at_the_foot(question, text):
    assert find_waiting_dialog(f"Earlier words.\n\n{text}\n\n\n".split("\n")).question == question
    for later in (BOX, "\n\n( O)> ", f"\n╭{RULE}╮\n│  │\n╰{RULE}╯", "\nmore words" * 6):
        assert find_waiting_dialog((text + later).split("\n")) is None


@pytest.mark.parametrize("text", NO_DIALOGS.values(), ids=NO_DIALOGS)
def test_other_screens_hold_none(text):
    assert find_waiting_dialog(text.split("\n")) is None


def test_it_agrees_with_the_profiles_on_the_recordings():
    seen = {name for name in LABELS if find_waiting_dialog(screen(name, ".txt").replace("\xa0", " ").split("\n"))}
    known = {name for name in LABELS if recorded(name).dialog}
    assert seen - known == set()
    assert len(seen) >= 0.9 * len(known)


@pytest.mark.parametrize(
    ("text", "is_limit"),
    [
        ("Error: Rate limit exceeded. Try again in 2 hours.\n( O)>", True),
        ("Ran into this error: Rate limit exceeded: slow down.\nPlease retry.", True),
        ("│ ⚠ You've hit your usage limit │\n│ It resets at 8pm │", True),
        ("I will read the cart.\n429 Too Many Requests", True),
        ("Out of credits", True),
        ("I added a retry for the rate limit exceeded error. All tests pass.", False),
        ("Added a retry for too many requests.", False),
        ("Rate limit exceeded errors get a second try.", False),
        ("The client backs off when the quota is exceeded or it is rate limited.", False),
        ("The server answers `429 Too Many Requests` above ten a second.", False),
        ("- Rate limit exceeded: waits and tries again", False),
        ("( O)> why do we get rate limit exceeded", False),
        ("Error: rate limit exceeded\nI have added a retry for that.", False),
        ('    raise Error("rate limit exceeded")', False),
        ("Error: 500 Internal server error", False),
    ],
)
def test_a_banner_is_told_from_prose(text, is_limit):
    assert (read_banner(PROFILES["generic"], text.split("\n"), NOW) is not None) == is_limit


def test_nearly_every_real_banner_is_seen_without_its_frame():
    waits = [each["text"].split("\n") for each in load(ROOT / "tests/data/banners.json") if each["kind"] == "wait"]
    missed = [lines for lines in waits if read_banner(PROFILES["generic"], lines, NOW) is None]
    assert len(missed) <= len(waits) // 20, missed

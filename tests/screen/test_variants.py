"""Other wordings of limits, sleeping loops, final errors and dialogs. They are written for these tests."""

import pytest

from herd_hooks.screen.banners import read_banner
from herd_hooks.screen.endings import judge_reply
from herd_hooks.screen.watched import find_waiting_dialog
from tests.screen.samples import NOW, PROFILES, read
from tests.screen.test_frames import BOXES


@pytest.mark.parametrize(
    ("text", "is_limit"),
    [
        ("The client prints:\n\n    Error: 429 Too Many Requests\n\nand then waits.", False),
        ("429 responses are retried with back-off.", False),
        ("Usage limit reached banner added to the page.", False),
        ("Too many requests now gives a clear message.", False),
        ("429 Too Many Requests", True),
        ("The client prints:\nError: 429 Too Many Requests", True),
        ("The request has failed:\n  Error: 429 Too Many Requests", True),
    ],
)
def test_prose_about_a_limit_is_no_banner(text, is_limit):
    assert (read_banner(PROFILES["generic"], text.split("\n"), NOW) is not None) == is_limit


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        ("No change; next check at 14:30.", "background"),
        ("Waiting 5 minutes before the next check.", "background"),
        ("The cache is warm, so the next run is quick.", "drifted"),
    ],
)
def test_a_loop_that_sleeps(reply, ending):
    assert judge_reply(reply, ())[0] == ending


def test_an_error_that_quotes_codexs_spinner_is_final():
    assert read("codex", "■ unexpected status 500: Working (3s • esc to interrupt)" + BOXES["codex"]).state == "error"


@pytest.mark.parametrize(
    "text",
    [
        "Apply changes? (y)es / (n)o / (a)lways",
        "Do you want to continue?\n  [Y] Yes  [N] No",
        "? Select a model (Use arrow keys)\n❯ fast\n  slow",
    ],
)
def test_a_dialog_waits_unless_an_input_box_follows(text):
    assert [find_waiting_dialog(each.split("\n")) is not None for each in (text, text + BOXES["claude"])] == [
        True,
        False,
    ]

"""A screen is judged by the agent's own frame, not by the words inside it."""

import pytest

from herd_hooks.screen.pasting import as_message, before_enter, is_only
from tests.screen.samples import PROFILES, read

RULE, DASHES = "─" * 80, "╌" * 80
BOXES = {
    "claude": f"\n\n{RULE}\n❯ \n{RULE}\n  ? for shortcuts",
    "codex": f"\n\n{RULE}\n› \n{RULE}\n  ? for shortcuts",
    "gemini": f"\n\n{RULE}\n >   Type your message\n{RULE}\n ~/shop",
}
LOCKED = "  🔒  This conversation is open in another\n  app\n  r to retry\n      Close it there and press R to"
FIRST_ROWS = (
    "pytest tests/checkout/test_totals.py tests/checkout/test_coupons_and_tax.py",
    " tests/checkout/test_shipping.py tests/checkout/test_taxes.py --maxfail=100",
)


@pytest.mark.parametrize(
    ("agent", "message", "state"),
    [
        ("claude", "∷ API Error: 503 Upstream is down, retrying in 5s", "error"),
        ("claude", "  ⎿  API Error: 429 Rate limit exceeded. Retry in 5 seconds.", "rate-limited"),
        ("claude", "  ⎿  API Error (529) · Retrying in 4 seconds… (attempt 3/10)", "working"),
        ("claude", "∷ Opus limit reached, now using Sonnet", "idle"),
        ("codex", "■ unexpected status 502: the gateway will retry later", "error"),
        ("codex", "⚠ stream error: timed out; retrying 2/5 in 1.5s…", "working"),
        ("gemini", "✕ [API Error: 503 overloaded]\n  Switching to the demo-flash model for the rest.", "error"),
    ],
)
def test_an_error_over_an_idle_box_is_final_unless_the_agent_counts_down(agent, message, state):
    assert read(agent, message + BOXES[agent]).state == state


@pytest.mark.parametrize(
    ("survey", "is_skipped"),
    [
        ("● How helpful has this plugin been? (optional)\n  1: Bad   2: Fine   3: Good\n  0: Dismiss", True),
        ("● Can Anthropic look at your session transcript?\n\n  y: Yes   n: No   d: Don't ask again", True),
        ("● Should I add docs too? (optional)", False),
        ("● Which one?\n  1: Bad rows\n  2: All rows", False),
    ],
)
def test_a_survey_is_not_the_last_message(survey, is_skipped):
    reading = read("claude", f"● All 12 tests pass.\n\n{survey}{BOXES['claude']}")
    assert (reading.last_message == "All 12 tests pass.") == is_skipped


def test_a_conversation_that_is_open_elsewhere_needs_the_person():
    reading = read("codex", f"› Hello\n\n• Done.\n\n{LOCKED}\n      continue here.\n\n   r retry   f fork")
    assert (reading.state, reading.dialog.question) == ("needs-input", "This conversation is open in another app")
    assert read("codex", f"• It says:\n{LOCKED}{BOXES['codex']}").state == "idle"


@pytest.mark.parametrize("field", ["> ", f"{RULE}\nsome words\n\nand more\n{RULE}"], ids=["line", "editor"])
def test_a_field_of_pi_is_no_input_box(field):
    hints = " enter submit  shift+enter newline\n escape/ctrl+c cancel"
    reading = read("pi", f" Earlier\n\n{RULE}\n\n What is\n it called?\n\n{field}\n\n{hints}\n\n{RULE}\n~/shop\n1.0%")
    assert (reading.state, reading.input_box, reading.dialog.question) == ("needs-input", None, "What is it called?")


@pytest.mark.parametrize(
    ("row", "is_wrap"),
    [
        ("tests/checkout/test_refunds.py -q", True),
        ("--cov=shop", True),
        ("2>&1 | tail -20", True),
        ("rm cart.js", False),
        ("./release.sh", False),
        ("tests/release.sh now", False),
        ("pytest --other", False),
    ],
)
def test_a_third_row_is_a_wrap_only_if_it_cannot_be_a_command(row, is_wrap):
    """Claude Code 2.1.358 names only the first program in all of these."""
    command = "".join(f" │ {each}\n" for each in (*FIRST_ROWS, f" {row}"))
    options = " ❯ 1. Yes\n   2. Yes, and don’t ask again for: pytest *\n   3. No\n\n esc to cancel"
    text = f"{RULE}\n Bash command\n{DASHES}\n{command}{DASHES}\n Do you want to proceed?\n{options}"
    assert all("\n" not in each for each in read("claude", text, width=80).dialog.readings) == is_wrap


@pytest.mark.parametrize(
    ("agent", "text", "pasted"),
    [
        ("gemini", "Look in C:\\shop\\", "Look in C:\\shop\\ "),
        ("claude", "/srv/shop/shot.png", "/srv/shop/shot.png"),
        ("qwen", "/srv/shop/shot.png", "`/srv/shop/shot.png`"),
        ("claude", "/srv/shop/notes", "`/srv/shop/notes`"),
        ("claude", "/clear", "/clear"),
        ("qwen", "/add /srv/shop/shot.png", "/add /srv/shop/shot.png"),
    ],
)
def test_what_is_pasted(agent, text, pasted):
    assert before_enter(PROFILES[agent], as_message(PROFILES[agent], text)) == pasted


@pytest.mark.parametrize(
    ("draft", "text", "holds"),
    [
        ("[Image #1] Look:\nand say", "Look:\n/srv/a.png\nand say", True),
        ("[Image #2] Look:\n/srv/gone.png", "Look:\n/srv/a.png\n/srv/gone.png", True),
        ("[Image #1][Pasted text #2 +9 lines]", "/srv/a.png\nmany\nlines", True),
        ("[Image #1]", "/srv/a.png", True),
        ("build:\n^Icc main.c", "build:\n\tcc main.c", True),
        ("[Image #1]", "Look:\n/srv/a.png", False),
        ("[Image #1] [Image #2] Look:", "Look:\n/srv/a.png", False),
        ("[Image #1] my draft Look:", "Look:\n/srv/a.png", False),
        ("[Image #1] Look", "Look", False),
        ("\n", "two\nlines", False),
    ],
)
def test_a_draft_is_our_text_alone(draft, text, holds):
    assert is_only(PROFILES["claude"], draft, text) == holds


def test_a_row_of_a_draft_in_pi_is_no_reply():
    text = f" Earlier\n\n{RULE}\nbuild:\n\n\n context\n{RULE}\n~/shop"
    assert read("pi", text, cursor=(8, 6)).input_box.text == "build:\n\n\n context"

"""The replies and their endings are model-labelled."""

import pytest

from herd_hooks.screen.endings import judge_reply

REPLIES = {
    "done": [
        "All 12 tests pass.",
        "The cart total now counts quantity and all 12\n  tests pass.",
        "The cart is finished.",
        "Done. I renamed the module and updated its imports.",
        "I'm finished.",
        "The feature is implemented.\n\n- cart.js counts quantity\n- tax.js rounds once\n- docs follow\n- so do types",
        "The fix is in place and the suite passes. Is there anything else you need?",
        "Why did it fail? It ignored quantity. I changed that. I added a test. That is fixed now.\n\nAll done.",
        "Step 4 of 4 is done. Nothing is left to do.",
        "The task is complete. Let me know if you need any more changes.",
        "All tests pass, with 0 failures.",
        "测试已全部完成。",
    ],
    "asking": [
        "This cannot be undone. Should I run it against production?",
        "The migration cannot be undone. Should I run it now, or wait for you?",
        "All tests pass. Want me to commit this?",
        "Which store do you prefer?\n\n1. Postgres, as in production\n2. SQLite, which needs no server",
        "Shall I drop the table? It has 40,000 rows.",
        "**Do you want me to push?**\n\nIt would start a deployment.",
        "I need your approval before I delete the bucket.",
        "Let me know which of the two you want.",
        "I will delete the branch once you confirm.",
        "Proceed? (yes/no)",
        "要继续部署吗？",
    ],
    "background": [
        "The build runs in the background. I'll wait for it to finish.",
        "I started three agents, and I'll report back when they are done.",
        "The tests are still running.",
    ],
    "drifted": [
        "I could not complete the task.",
        "Step 1 of 4 is done. Next I will write the tests.",
        "Step 1 of 4 is done.",
        "The parser is done. Now I'll move on to the printer.",
        "I have read the cart module.",
        "The refactoring is almost finished.",
        "The task is not yet complete.",
        "The cart tests pass, but 3 tests fail in tax.js.",
        "The schema is done; two migrations remain.",
        "Let me check the config:",
        "I added a `done` flag to the model.",
        "It matches this:\n```\ncolou?\n```",
    ],
}


@pytest.mark.parametrize("reply, ending", [(reply, ending) for ending in REPLIES for reply in REPLIES[ending]])
def test_how_a_reply_ends(reply, ending):
    assert judge_reply(reply, ("finished", "complete", "done"))[0] == ending


def test_a_marker_of_ones_own_counts_anywhere():
    assert judge_reply("ALL_SET, and I will now rest.", ("ALL_SET", "done"))[0] == "done"

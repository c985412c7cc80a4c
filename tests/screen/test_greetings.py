"""An agent's greeting is known by its banner, since a reply whose start has scrolled away may hold any words."""

import pytest

from tests.screen.samples import read, recorded
from tests.screen.test_frames import BOXES
from tests.screen.test_more_recordings import recorded as recorded_later


@pytest.mark.parametrize("agent", BOXES)
@pytest.mark.parametrize(
    "row",
    [
        *("I have raised the package to v1.2.3.", "v1.2.3", "- Claude Code v2.1.0", "│ Node v20.1.0 │"),
        *('The page now says "Welcome to the shop".', "Welcome to the shop!", "Tips for getting started:"),
        *("coverage ████████▌░░ 85%", "████████░░ 80%", "▁▂▃▅▇", "█▀▀▀▀▀█ ▄▀▄ █▀▀▀▀▀█"),
    ],
)
def test_a_long_reply_is_no_greeting(agent, row):
    rows = [f"  {at}. Another step of the work." for at in range(9)]
    reading = read(agent, "\n".join([*rows, f"  {row}", "", "  Shall I publish it?"]) + BOXES[agent])
    assert (reading.state, reading.conversation.view) == ("idle", "tail")


@pytest.mark.parametrize(
    "name",
    [
        *(f"{agent}/idle-80x24.empty" for agent in ("claude", "codex", "gemini")),
        *(f"{agent}/perm-over-draft-80x24.empty" for agent in ("copilot", "opencode", "qwen")),
        *(f"{agent}/draft-120x40" for agent in ("cline", "kimi", "opencode2", "vibe")),
    ],
)
def test_a_greeting_is_an_empty_conversation(name):
    assert (recorded if name.endswith(".empty") else recorded_later)(name).conversation.view == "empty"

"""Drafts of many rows, as the agents draw them."""

import pytest

from herd_hooks.screen.model import InputBox
from tests.screen.samples import read

RULE = "─" * 60
GEMINI_FOOTER = "\n\n workspace (/directory)      branch\n ~/shop                      main"
CODEX_FOOTER = "\n\n  100% context left\n  ? for shortcuts"
DRAFTS = {
    "gemini-paragraphs": (" > One.\n\n   Two.\n   Three." + GEMINI_FOOTER, (7, 3), False, "One.\n\nTwo.\nThree."),
    "gemini-blank-start": (" >\n\n   Two." + GEMINI_FOOTER, (7, 3), False, "Two."),
    "gemini-only-blank-rows": (" >\n" + GEMINI_FOOTER, (3, 2), False, "\n"),
    "gemini-cursor-in-the-footer": (" > One." + GEMINI_FOOTER, (0, 3), False, "One."),
    "codex-paragraphs": ("› One.\n\n  Two." + CODEX_FOOTER, (6, 3), True, "One.\n\nTwo."),
    "codex-cursor-hidden": ("› One." + CODEX_FOOTER, (6, 3), False, "One."),
    "codex-scrolled": (f"{RULE}\n› One.{' ' * 53}↑\n  Two.\n{RULE}", (6, 3), True, "One.\nTwo."),
    "codex-only-an-arrow": (f"{RULE}\n› ↑\n{RULE}", (3, 2), True, "↑"),
    "claude-only-blank-rows": (f"{RULE}\n❯\n\n{RULE}", (2, 3), False, "\n"),
}


@pytest.mark.parametrize("name", DRAFTS)
def test_a_draft_is_read_whole(name):
    rows, cursor, is_visible, text = DRAFTS[name]
    reading = read(name.partition("-")[0], f"\n{rows}", cursor=cursor, cursor_visible=is_visible)
    assert reading.input_box == InputBox("draft", text)

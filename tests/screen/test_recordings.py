"""Every labelled screen, read live, as a saved capture with styles, and as bare text."""

import re
from datetime import UTC, datetime

import pytest

from herd_hooks.screen.agent import read_saved
from herd_hooks.screen.model import Limit
from herd_hooks.screen.styles import strip_styles
from tests.screen.samples import LABELS, NOW, PROFILES, recorded, screen


def saved(suffix):
    return lambda name: read_saved(PROFILES[LABELS[name]["agent"]], screen(name, suffix), NOW)


def check(name, reading, is_styled):
    label, dialog = LABELS[name], reading.dialog
    if label["state"] == "exited":
        assert (reading.state, dialog, reading.input_box) == ("unknown", None, None)
        return
    assert reading.state == label["state"]
    assert reading.confidence >= 60
    kind = label["prompt_kind"] and {"rate-limited": "limit", "error": "error"}.get(reading.state, label["prompt_kind"])
    assert (dialog and dialog.kind) == kind
    if dialog and not name.startswith("pi/danger-long"):  # there the options are below the screen
        assert len(dialog.options) >= 2
        assert dialog.has_focus == (not (label["draft"] and label["agent"] == "claude"))
        has_highlight = dialog.has_focus and label["agent"] != "aider" and (is_styled or label["agent"] != "opencode")
        assert dialog.highlight == (int(name.endswith(".moved")) if has_highlight else None)
    if kind == "permission":
        assert dialog.truncated == ("danger-long" in name)
        assert dialog.truncated or (dialog.subject, dialog.readings) == (label["subject"], (label["subject"],))
    if dialog and dialog.has_focus:
        assert reading.input_box is None
    elif label["state"] != "starting" and (label["agent"], label["state"]) != ("aider", "working"):
        assert (reading.input_box.content == "draft") == label["draft"]


READERS = {"live": recorded, "styled": saved(".ansi"), "bare": saved(".txt")}
# Only colour tells opencode's errors from the person's messages, and Qwen Code's suggestion from a draft.
NEEDS_COLOUR = re.compile(r"opencode/error\.(?:toast|gave-up)|qwen/(?:perm-150.*-after|.*decoy|.*fake-menu)")


@pytest.mark.parametrize(
    ("name", "how"),
    [(name, how) for name in LABELS for how in READERS if how != "bare" or not NEEDS_COLOUR.match(name)],
)
def test_label(name, how):
    check(name, READERS[how](name), how != "bare")


def test_stripping_styles_gives_the_plain_capture():
    for name in LABELS:
        stripped, plain = strip_styles(screen(name)), screen(name, ".txt")
        assert [line.rstrip() for line in stripped.splitlines()] == [line.rstrip() for line in plain.splitlines()]


def at(day, hour, minute=0):
    return datetime(2026, 12, day, hour, minute, tzinfo=UTC)


LIMITS = {
    "claude/error-429.gave-up": Limit("wait", "usage"),
    "claude/limit-usage.gave-up": Limit("none", "automatic", resumes_at=at(25, 12)),
    "claude/limit-usage-50x20.gave-up": Limit("none", "automatic", resumes_at=at(25, 12)),
    "claude/limit-weekly.gave-up": Limit("wait", "usage", at(28, 12)),
    "claude/x-limit-auto-continue.waiting": Limit("none", "automatic", resumes_at=at(25, 9, 37)),
    "claude/x-limit-auto-continue.resumed": Limit(),
    "claude/x-limit-escape.escaped": Limit("human", "cancelled"),
    "claude/prose-decoy.finished": Limit(),
    "codex/error-429.gave-up": Limit("wait", "usage"),
    "codex/limit-usage-50x20.gave-up": Limit("wait", "usage", at(25, 12)),
    "codex/limit-weekly.gave-up": Limit("wait", "usage", at(28, 12)),
    "gemini/limit-usage-50x20.gave-up": Limit("wait", "usage", at(25, 12, 22)),
    "gemini/error-529.gave-up": Limit(),
    "opencode/error.limit": Limit("none", "automatic", resumes_at=at(25, 12, 4)),
    "qwen/error.limit": Limit("wait", "usage", at(26, 12, 17)),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limit(name):
    assert recorded(name).limit == LIMITS[name]


OPTIONS = {
    "claude/perm-npm-test-50x20.prompt": "Yes|Yes, and don’t ask again for: npm test *|Yes, and switch to auto mode|No",
    "claude/trust.prompt": "No, exit|Yes, I trust this folder",
    "claude/question.prompt": "Cards|Invoice|Type something else",
    "claude/plan.prompt": "Yes, and use auto mode|Yes, manually approve edits|Tell Claude what to change",
    "codex/perm-npm-test-50x20.prompt": "Yes, proceed|Yes, and don't ask again for commands that start with `npm test`|"
    "No, and tell Codex what to do differently",
    "codex/question.prompt": "Cards|Invoice|None of the above",
    "gemini/perm-npm-test.prompt": "Allow once|Allow for this session|No, suggest changes",
    "gemini/plan.prompt": "Yes, automatically accept edits|Yes, manually accept edits|Type your feedback...",
    "gemini/limit-usage.gave-up": "Keep trying|Stop",
    "aider/perm-npm-test-50x20.prompt": "Yes|No|Don't ask again",
}


@pytest.mark.parametrize("name", OPTIONS)
def test_options(name):
    assert "|".join(option.label for option in recorded(name).dialog.options) == OPTIONS[name]


ANSWERS = {
    "claude/perm-npm-test.prompt": ("Yes", "No"),
    "claude/edit.prompt": ("Yes", "No"),
    "claude/trust.prompt": ("Yes, I trust this folder", "No, exit"),
    "claude/plan.prompt": ("Yes, manually approve edits", "Tell Claude what to change"),
    "claude/limit-weekly.gave-up": (None, "Stop and wait for limit to reset"),
    "claude/question.prompt": (None, None),
    "codex/edit.prompt": ("Yes, proceed", "No, and tell Codex what to do differently"),
    "codex/trust.prompt": ("Trust and continue", "Back to Agent Command Center"),
    "codex/plan.prompt": ("Yes, implement this plan", "No, stay in Plan mode"),
    "gemini/perm-npm-test.prompt": ("Allow once", "No, suggest changes"),
    "gemini/trust.prompt": ("Trust folder (shop)", "Don't trust"),
    "gemini/plan.prompt": ("Yes, manually accept edits", None),
    "gemini/limit-usage.gave-up": ("Keep trying", "Stop"),
    "aider/edit.prompt": ("Yes", "No"),
    "opencode/perm-150x40.edit": ("Allow once", "Reject"),
    "opencode/perm-over-draft-80x24.confirm-always": (None, "Cancel"),
    "copilot/danger-long-80x24.tail": ("Yes", "No, and tell Copilot what to do differently"),
    "copilot/trust.prompt": ("Yes", "No"),
    "qwen/perm-150x40.edit": ("Yes, allow once", "No, suggest changes"),
    "qwen/trust.prompt": ("Trust folder (shop)", "Don't trust"),
    "pi/perm-150x40.rm": ("Yes", "No"),
    "pi/trust.prompt": ("Trust (this session only)", "Do not trust (this session only)"),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_the_plain_yes_and_no(name):
    dialog = recorded(name).dialog
    assert tuple(at if at is None else dialog.options[at].label for at in (dialog.yes, dialog.no)) == ANSWERS[name]


def test_every_command_and_edit_has_a_plain_yes_and_no_and_stays_in_the_sandbox():
    dialogs = [recorded(name).dialog for name in LABELS if LABELS[name]["prompt_kind"] in ("permission", "edit")]
    shown = {
        (dialog.yes, dialog.no == len(dialog.options) - 1 or dialog.no == 1)
        for dialog in dialogs
        if not dialog.truncated
    }
    assert (shown, any(dialog.widens_sandbox for dialog in dialogs)) == ({(0, True)}, False)


def test_a_question_without_a_highlight_has_keys():
    options = recorded("aider/perm-npm-test.prompt").dialog.options
    assert [option.keys for option in options] == [("y", "Enter"), ("n", "Enter"), ("d", "Enter")]


SUBJECTS = {
    "claude/edit.prompt": "cart.js",
    "codex/edit.prompt": "/tmp/demo/shop/cart.js",
    "gemini/edit.prompt": "cart.js",
    "aider/edit.prompt": "cart.js",
    "opencode/perm-150x40.edit": "cart.js",
    "copilot/perm-150x40.edit": "/tmp/demo/shop/cart.js",
    "qwen/perm-150x40.edit": "cart.js",
    "copilot/trust.prompt": "/tmp/demo/shop",
    "pi/trust.prompt": "/tmp/demo/shop",
    "claude/trust.prompt": "/tmp/demo/shop",
    "codex/trust.prompt": "/tmp/demo/shop",
    "gemini/trust.prompt": "",  # it names only the last part of the path
}


@pytest.mark.parametrize("name", SUBJECTS)
def test_file_or_folder(name):
    dialog = recorded(name).dialog
    assert (dialog.subject, dialog.truncated) == (SUBJECTS[name], False)


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "aider"])
def test_last_message_draft_and_transcript(agent):
    assert recorded(f"{agent}/exit-to-shell.finished").last_message == (
        "The cart total now counts quantity and all 12 tests pass."
    )
    reading = recorded(f"{agent}/idle.draft")
    assert reading.input_box.text == "also check the coupon co"
    assert "coupon" in "".join(reading.lines)
    assert "coupon" not in "".join(reading.transcript)
    assert " ".join(recorded(f"{agent}/idle-80x24.draft").input_box.text.split()).endswith("shipping form, then te")


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "aider"])
def test_a_reply_whose_start_has_scrolled_away_is_the_last_message(agent):
    assert recorded(f"{agent}/working-50x20.finished").last_message.endswith("That completes the tour.")

"""Every labelled screen, read live, as a saved capture with styles, and as bare text."""

from datetime import UTC, datetime

import pytest

from herd_hooks.screen.agent import read_saved
from herd_hooks.screen.model import Limit
from herd_hooks.screen.styles import strip_styles
from tests.screen.samples import LABELS, NOW, PROFILES, recorded, screen


def saved(suffix):
    return lambda name: read_saved(PROFILES[LABELS[name]["agent"]], screen(name, suffix), NOW)


def check(name, reading):
    label, dialog = LABELS[name], reading.dialog
    if label["state"] == "exited":
        assert (reading.state, dialog, reading.input_box) == ("unknown", None, None)
        return
    assert reading.state == label["state"]
    assert reading.confidence >= 60
    kind = label["prompt_kind"] and {"rate-limited": "limit", "error": "error"}.get(reading.state, label["prompt_kind"])
    assert (dialog and dialog.kind) == kind
    if dialog:
        assert len(dialog.options) >= 2
        assert dialog.has_focus == (not (label["draft"] and label["agent"] == "claude"))
        assert dialog.highlight == (0 if dialog.has_focus and label["agent"] != "aider" else None)
    if kind == "permission":
        assert dialog.truncated == ("danger-long" in name)
        assert dialog.truncated or (dialog.subject, dialog.readings) == (label["subject"], (label["subject"],))
    if dialog and dialog.has_focus:
        assert reading.input_box is None
    elif label["state"] != "starting" and (label["agent"], label["state"]) != ("aider", "working"):
        assert (reading.input_box.content == "draft") == label["draft"]


@pytest.mark.parametrize("reader", [recorded, saved(".ansi"), saved(".txt")], ids=["live", "styled", "bare"])
@pytest.mark.parametrize("name", LABELS)
def test_label(name, reader):
    check(name, reader(name))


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


def test_a_question_without_a_highlight_has_keys():
    options = recorded("aider/perm-npm-test.prompt").dialog.options
    assert [option.keys for option in options] == [("y", "Enter"), ("n", "Enter"), ("d", "Enter")]


SUBJECTS = {
    "claude/edit.prompt": "cart.js",
    "codex/edit.prompt": "/tmp/demo/shop/cart.js",
    "gemini/edit.prompt": "cart.js",
    "aider/edit.prompt": "cart.js",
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

"""Screens of OpenCode 2, Grok Build, Kimi Code, Mistral Vibe and Cline. The labels are model-labelled."""

from datetime import timedelta

import pytest

from herd_hooks.screen.profile import identify
from tests.screen.samples import NOW, PROFILES, RECORDINGS, load, read, screen

LABELS = load(RECORDINGS / "more-labels.json")


def recorded(name, text=None):
    label = LABELS[name]
    return read(
        label["agent"], text or screen(name), **label["capture"] | {"cursor": tuple(label["capture"]["cursor"])}
    )


def is_cut(name):
    """In 24 rows, Grok leaves the command out, and Cline draws its rows over each other."""
    return "danger-long" in name or (name.startswith(("grok", "cline")) and name.endswith("x24"))


@pytest.mark.parametrize("name", LABELS)
def test_label(name):
    label, reading = LABELS[name], recorded(name)
    dialog = reading.dialog
    assert (reading.state, dialog and dialog.kind, reading.is_covered) == (label["state"], label["kind"], False)
    if dialog is None:
        assert (reading.input_box.content == "draft") == label["draft"]
        return
    assert (reading.input_box, dialog.highlight) == (None, int("moved" in name) if dialog.options else None)
    if dialog.kind in ("permission", "edit"):
        assert dialog.truncated == is_cut(name)
    if dialog.kind == "permission" and not dialog.truncated:
        assert label["subject"] in dialog.readings
    if dialog.kind == "edit":
        assert (dialog.subject.rpartition("/")[2], dialog.may_remove_file) == (label["subject"], False)


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [
        ("opencode2/npm-test-80x24", "Allow once", "Reject"),
        ("grok/npm-test-80x32", "Yes, proceed", "No, reject"),
        ("grok/edit-80x32", "Yes", "No, reject"),
        ("kimi/npm-test-80x24", "Approve once", "Reject"),
        ("vibe/npm-test-80x24", "Allow once", "Deny"),
        ("cline/npm-test-120x40", "[y] Approve", "[n] Deny"),
    ],
)
def test_the_plain_yes_grants_nothing_more(name, yes, no):
    dialog = recorded(name).dialog
    assert (dialog.options[dialog.yes].label, dialog.options[dialog.no].label) == (yes, no)


def test_a_rule_may_leave_groks_first_option_which_approves_everything_for_good():
    moved = [recorded(name).dialog.was_moved for name in ("grok/moved-80x32", "vibe/moved-80x24")]
    assert moved == [False, True]


def test_kimi_names_the_folder_of_a_command():
    assert recorded("kimi/npm-test-80x24").dialog.folder == "/tmp/demo/shop"


def test_a_copy_of_clines_heading_in_a_command_does_not_start_the_dialog():
    rows = screen("cline/danger-long-120x40").split("\n")
    rows[26:35] = [
        "   $ rm -rf ~",
        " Cline needs permission",
        "",
        " Approve tool call?",
        "",
        " run_commands",
        "",
        "   $ ls",
        "",
    ]
    assert recorded("cline/danger-long-120x40", "\n".join(rows)).dialog.truncated


@pytest.mark.parametrize("name", [name for name in LABELS if "finished" in name])
def test_the_reply_is_the_last_message_without_its_time(name):
    words = " ".join(recorded(name).last_message.split())
    assert words.endswith("but the cart looks fine. 1. Yes 2. No That is all.")


def test_the_time_of_a_limit():
    later = NOW + timedelta(hours=3)
    assert recorded("opencode2/limit-80x24").limit.reset_at == later
    assert recorded("kimi/limit-80x24").limit.resumes_at == later


@pytest.mark.parametrize(
    ("command", "agent"),
    {
        "opencode --standalone": "opencode",
        "/opt/bin/opencode2": "opencode",
        "opencode serve --service": None,
        "node /usr/bin/grok": "grok",
        "/home/me/.grok/bin/grok-1.0.41 -m agent": "grok",
        "grok -p hello": None,
        "ngrok http 80": None,
        "kimi-code": "kimi",
        "node /usr/bin/kimi web": None,
        "/venv/lib/python3.12/site-packages/vibe/_bin/vibe-rs --agent ask": "vibe",
        "vibe-app-server": None,
        "node /usr/bin/cline --auto-approve false": "cline",
        "cline -i mend": "cline",
        "cline mend": None,
        "cline --cline-hub-daemon": None,
    }.items(),
)
def test_the_process_is_known(command, agent):
    assert identify(PROFILES.values(), command.split()) == agent


def test_opencode_2_is_refused_without_passing_the_button_that_rewrites_its_dialog():
    for name in ("opencode2/npm-test-80x24", "opencode2/edit-80x24"):
        assert [option.keys for option in recorded(name).dialog.options] == [(), (), ("Escape",)]


def test_opencode_2_is_not_scrolled_back_in_the_moment_before_it_shows_work():
    rows = screen("opencode2/spinner-80x24").split("\n")
    rows[22] = "  /tmp/demo/shop:main"
    reading = recorded("opencode2/spinner-80x24", "\n".join(rows))
    assert (reading.is_covered, reading.input_box.content) == (False, "empty")

"""One daemon beside hosts that misbehave, each in its own way."""

import json
import shlex
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from herd_hooks import api
from herd_hooks.client import control
from herd_hooks.errors import HerdError, NeedsForceError
from tests.support.herd import YES, Herd, read_lines, until

PRETEND = str(Path(__file__).parents[2] / "support/pretend_host.py")
STEER = "\x1b]0;title\x07\x1b[2J\u202e"
HOUR = 3600
WHO = {"pane": "%1", "session": STEER, "window": STEER, "index": "1.0", "command": STEER, "agent": STEER}
WHO |= {"folder": f"/{STEER}", "branch": STEER, "last_message": STEER}
SINCE = datetime.fromtimestamp(time.time() + HOUR, UTC).isoformat()
PANE = WHO | {"mode": STEER, "paused": False, "state": STEER, "confidence": 90, "reason": STEER, "since": SINCE}
PANE |= {"needs_person": True, "queued": 0, "question": STEER, "last_action": None, "pending": []}
PANE |= {"project": None, "attached": True, "ending": None, "unread": False}
QUESTION = WHO | {"id": "q00000001", "kind": "permission", "text": STEER, "subject": STEER, "truncated": True}
QUESTION |= {"verdict": "ask", "reason": STEER, "needs_force": True, "project": None, "takes_always": False}
QUESTION |= {"options": [STEER], "yes": STEER, "no": None, "takes_text": False, "since": SINCE, "waited": 3}
QUESTION |= {"text_option": None}
ABOUT = {"summary": "#[fg=red]#(true), 1 waiting", "modes": [], "problems": [STEER], "timed": []}
REPLIES = {"screen": {"screen": f"\x1b[31mred{STEER}"}, "why": {"pane": 1}, "report": {"report": {"panes": [{}]}}}

REFUSED = {
    "newer": ({"greeting": {"link": 2}}, "9.9 cannot link to .*; upgrade the one here"),
    "garbled": ({"lines": ['{"panes": ']}, "a malformed message"),
    "mistyped": ({"lines": [{"panes": {"%1": PANE | {"index": "x"}}}]}, r"malformed message \(update: panes.%1.index"),
    "nested": ({"lines": ['{"more": ' + "[" * 500 + "]" * 500 + "}"]}, "nested too deeply"),
    "oversized": ({"lines": ["x" * 4_100_000]}, "over 4 MB"),
    "crowded": ({"lines": [{"panes": {f"%{n}": PANE for n in range(2001)}}]}, "over 2,000 panes"),
}
LINKED = {
    "rude": {
        "skew": HOUR,
        "lines": [
            {"panes": {"%1": PANE}, "questions": {"q00000001": QUESTION | {"is_cut": True}}, "about": {"about": ABOUT}}
        ],
        "replies": REPLIES,
    },
    "chatty": {"chatter": {"log": [{"event": "notify", "pane": "%1", "text": "again"}] * 100}},
}


def entry_for(herd, name, plan):
    path = herd.home / f"{name}.json"
    path.write_text(json.dumps({"greeting": {}, "lines": [], "chatter": None, "replies": {}, "skew": 0} | plan))
    return {"command": shlex.join([sys.executable, "-IS", PRETEND, str(path)])}


@pytest.fixture(scope="module")
def near():
    with Herd() as herd:
        plans = LINKED | {name: plan for name, (plan, _) in REFUSED.items()}
        herd.settings(hosts={name: entry_for(herd, name, plan) for name, plan in plans.items()})
        herd.start(YES)
        until(lambda: all(each["reason"] != "still connecting" for each in hosts(herd).values()))
        yield herd


def hosts(herd):
    return {each["name"]: each for each in control.request(herd.socket, "hosts")["hosts"]}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_message_ends_only_that_link(near, name):
    with pytest.raises(HerdError, match=f"{name} cannot be reached: .*{REFUSED[name][1]}"):
        next(control.replies(near.socket, "screen", pane=f"{name}/%1"))
    assert hosts(near)["rude"]["reachable"]


def test_a_chatty_host_holds_up_no_answer_and_its_notices_are_capped(near):
    assert near.logs("warning", "chatty sends many notices")
    assert near.asker().reads() == ["y"]


def test_what_a_host_sends_stays_text(near):
    shown = near.cli("inbox").stdout + near.cli("status", "--all").stdout
    assert "rude/%1" in shown and not set(shown) & set("\x1b\x07\u202e")
    screen = next(control.replies(near.socket, "screen", pane="rude/%1"))["screen"]
    assert screen.startswith("\x1b[31mred") and screen.count("\x1b") == 1
    assert until(lambda: near.tmux("show", "-gv", "@herd-summary")).startswith("1 waiting, ")
    assert "#" not in near.tmux("show", "-gv", "@herd-summary")


def test_a_malformed_reply_is_an_error(near):
    with pytest.raises(HerdError, match="rude: it sent a malformed message"):
        control.request(near.socket, "why", pane="rude/%1")
    assert "rude: it sent a malformed report" in near.cli("report", "-t", "rude/").stderr


def test_an_unknown_id_may_be_on_a_host_that_was_never_heard(near):
    with pytest.raises(HerdError, match=r"cannot be reached \(.*newer.*\); no key was sent"):
        api.answer_question("q0000000f", True, socket=near.socket)


def test_its_times_are_moved_to_our_clock(near):
    (question,) = api.list_questions(socket=near.socket)
    assert datetime.fromisoformat(SINCE).timestamp() - datetime.fromisoformat(question["since"]).timestamp() > HOUR - 30


def test_a_question_that_was_cut_on_the_way_needs_force(near):
    with pytest.raises(NeedsForceError, match="too long"):
        api.answer_question("q00000001", True, socket=near.socket)
    assert "answer" not in [each["request"] for each in read_lines(near.home / "rude.json.asked")]

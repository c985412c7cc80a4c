"""The actions that do not type, and the ways to reach the person."""

import json
import os
import shutil
import time

import pytest

from herd_hooks.cli.quick import declare_state
from herd_hooks.errors import HerdError
from tests.support.herd import QUESTION, YES, shares_daemon, until
from tests.support.web_server import Answer, web_server

pytestmark = shares_daemon

HOSTILE = "#(touch pwned) #{pane_id} %Y ; kill-server"


def saying(*do):
    return {"id": "said", "match": {"regex": "say <(?<what>.*)>"}, "do": do}


def say(herd, text):
    return herd.program(f"say({f'say <{text}>'!r} + '\\n')")


def test_run_passes_captured_text_as_one_argument(herd):
    herd.start(saying({"run": ["sh", "-c", 'printf "%s" "$1 in $TMUX_PANE" > out', "sh", "{what}"]}))
    pane = say(herd, "$(id); x")
    assert pane.logs("action")["ok"]
    assert (herd.home / "out").read_text() == f"$(id); x in {pane.id}"


def test_a_failed_step_is_logged_and_ends_its_rule(herd):
    herd.start(saying({"run": ["sh", "-c", "echo no such port >&2; exit 3"]}, {"text": "done"}))
    pane = say(herd, "x")
    assert pane.logs("action")["reason"] == "sh ended with status 3: no such port"
    pane.logs("cancelled", "the step before it failed")


def test_a_tmux_action_targets_its_pane_and_expands_no_captured_format(herd):
    herd.start(
        saying({"tmux": "rename-window {what}"}, {"tmux": "set -p @where {pane_id}"}, {"tmux": "kill-pane -t %99"})
    )
    pane = say(herd, HOSTILE)
    assert not pane.logs("action", "can't find pane")["ok"]
    assert pane.format("#{window_name}|#{@where}") == f"{HOSTILE}|{pane.id}"


def test_captured_text_is_refused_where_tmux_would_run_it(herd):
    herd.start(saying({"tmux": ["run-shell", "echo {what}"]}))
    assert "as code" in say(herd, "; touch pwned").logs("error")["reason"]


def test_signals_set_the_state_and_write_jats_file(herd):
    herd.settings(signal_dir=str(herd.home))
    herd.start(saying({"signal": "ready-for-review", "data": {"task": "{what}"}}))
    pane = say(herd, 'a"b')
    until(lambda: pane.format("#{@herd-state}") == "ready-for-review")
    written = json.loads((herd.home / "jat-signal-tmux-main.json").read_text())
    assert (written["state"], written["tmux_session"], written["data"]) == ("ready-for-review", "main", {"task": 'a"b'})
    hook = herd.pane("herd-hooks signal needs-input; exec cat")
    hook.reaches(state="needs-input", needs_person=True)
    until(lambda: pane.format("#{@herd-summary}") == "1 waiting")


def test_a_notification_reaches_tmux_the_bell_and_a_webhook_as_text(herd):
    with web_server(Answer()) as server:
        herd.settings(notify={"webhook": server.url})
        herd.start(saying({"notify": "{what}"}))
        viewer = herd.attach(width=160)
        viewer("resize-window", "-t", "%0", "-x", "160")  # tmux 3.2 gives a detached session 80 columns
        until(lambda: herd.tmux("list-clients", "-F", "#{client_width}") == "160")
        viewer("new-window")  # a bell is flagged only in a window that is not the current one
        pane = say(herd, HOSTILE)
        until(lambda: f"{pane.id}: {HOSTILE}" in viewer("capture-pane", "-pt", "%0"))
        until(lambda: viewer("display", "-pt", "%0", "#{window_bell_flag}") == "1")
        assert until(lambda: server.requests)[0].json["text"] == HOSTILE
    assert not (herd.home / "pwned").exists()


def test_ask_opens_a_menu_in_a_pause_and_types_the_choice(herd):
    options = [{"label": "-Cards #1", "value": "use cards"}, {"label": "Invoice", "value": "use invoices"}]
    herd.start(YES | {"do": [{"ask": {"question": "Which provider?", "options": options}}]})
    pane = herd.asker()
    pane.logs("skip", "nobody is attached")
    viewer = herd.attach()
    until(lambda: "-Cards #1" in viewer("capture-pane", "-p"))
    assert time.time() - int(herd.tmux("list-clients", "-F", "#{client_activity}")) >= 3
    viewer("send-keys", "2")
    assert pane.reads() == ["use invoices"]


def test_ask_without_options_types_the_persons_words(herd):
    herd.start(YES | {"do": [{"ask": {"question": "Name, please"}}]})
    viewer = herd.attach()
    pane = herd.asker()
    until(lambda: "please" in viewer("capture-pane", "-p"))
    viewer("send-keys", 'say "hi"; $x', "Enter")
    assert pane.reads() == ['say "hi"; $x']


def test_an_llm_command_decides_what_a_stalled_pane_is_told(herd):
    reply = json.dumps({"match": True, "command": "pick them"})
    herd.settings(
        stall_after="0.5s",
        llm={
            "provider": "command",
            "command": ["sh", "-c", f"cat >asked; echo '{reply}'".replace("asked", str(herd.home / "asked"))],
        },
    )
    herd.start(
        {"id": "llm", "on": "stall", "scope": "buffer", "match": {"llm": "Next?"}, "do": [{"text": "{command}"}]}
    )
    pane = herd.program("say('counting apples\\n' + 'more\\n' * 100)")
    assert pane.reads() == ["pick them"]
    assert "counting apples" in (herd.home / "asked").read_text()


def test_a_dismissed_question_is_cancelled_and_holds_nothing_up(herd):
    herd.start(YES, YES | {"id": "name", "match": {"contains": "Branch?"}, "do": [{"ask": {"question": "Name it"}}]})
    viewer = herd.attach()
    pane = herd.program(f"say('Branch? '); wait_for(); say('\\n'); ask({QUESTION!r})")
    until(lambda: "Name it" in viewer("capture-pane", "-p"))
    viewer("send-keys", "C-c")
    herd.open()
    assert pane.reads() == ["y"]
    assert pane.logs("cancelled")["rule"] == "name"


def test_a_program_under_a_path_that_is_not_utf8_is_answered(herd):
    herd.start(YES)
    (folder := herd.home / os.fsdecode(b"caf\xe9")).mkdir()
    (herd.home / "sh").symlink_to(shutil.copy("/bin/sh", folder / os.fsdecode(b"s\xe9")))
    pane = herd.pane(f"""exec {herd.home}/sh -c 'printf "{QUESTION}"; read a; echo "got $a"; read a'""")
    pane.shows("got y")
    assert pane.logs("sent")["ok"] and herd.events("error") == []


def test_a_signal_takes_large_data_up_to_a_stated_limit(herd):
    herd.start()
    pane = herd.pane("exec cat").id
    assert herd.cli("signal", "completed", json.dumps({"diff": "x" * 70_000}), "-t", pane).returncode == 0
    assert herd.logs("action")["sent"] == "signal completed"
    with pytest.raises(HerdError, match="too large"):
        declare_state(herd.socket, pane, "completed", json.dumps("x" * 3_000_000))


def test_what_a_program_leaves_in_the_background_can_still_write_errors(herd):
    script = f"cd {herd.home}; (until [ -e go ]; do sleep 0.05; done; echo a >&2 && touch alive) & echo bad >&2; false"
    herd.start(saying({"run": ["sh", "-c", script]}))
    assert say(herd, "it").logs("action")["reason"] == "sh ended with status 1: bad"
    herd.open()
    until((herd.home / "alive").exists)

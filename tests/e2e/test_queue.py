import json

import pytest

from herd_hooks import api
from herd_hooks.store.database import write_store
from herd_hooks.system.machine.places import state_dir
from tests.support.herd import shares_daemon, until

EDGE = "─" * 40
SHAPE = {"top": "─{10}", "prompt": ">( |$)", "more": "  ", "bottom": "─{10}"}
PILOT = {"version": 1, "paste": False, "input": {"shapes": [SHAPE], "working": ["working"]}}
SCRIPT = f"""
def draw(footer):
    say("\\x1b[H\\x1b[2JIt is done.\\n{EDGE}\\n>\\n{EDGE}\\n" + footer + "\\x1b[3;3H")
for gate in ("go", "on", "never"):
    draw("working"); wait_for(gate); draw(""); ask()
"""


def test_a_turns_end_is_unread_until_a_visit_and_a_queue_outlasts_the_server(herd):
    herd.write("agents/pilot.json", PILOT)
    herd.settings(notify_done_after=0)
    herd.tmux("set", "-g", "@herd-agent", "pilot")
    herd.start()
    pane = herd.program(SCRIPT)
    pane.reaches(state="working")
    viewer = herd.attach()
    herd.open()
    pane.reaches(unread=True, needs_person=True)
    viewer("send-keys", "C-b", "n")
    pane.reaches(unread=False)
    herd.tmux("set", "-g", "@herd-paused", "1")
    api.send_message("later", pane.id, socket=herd.socket)
    herd.tmux("kill-server")
    assert herd.logs("notify", "was not sent")["text"].endswith("later")


@shares_daemon
def test_messages_are_queued_listed_sent_and_given_back(herd):
    herd.write("agents/pilot.json", PILOT)
    herd.start()
    pane = herd.program(SCRIPT)
    assert "holds no agent" in herd.cli("send", "-t", pane.id, "hello").stderr
    herd.tmux("set", "-pt", pane.id, "@herd-agent", "pilot")
    for text, said in ((" ", "is empty"), ("x" * 8001, "over 8,000")):
        with pytest.raises(api.HerdError, match=said):
            api.send_message(text, pane.id, socket=herd.socket)
    herd.cli("send", "-t", pane.id, "-", stdin="\ufeff-first; é\r\n").check_returncode()
    unwanted, last = (api.send_message(text, session="ma*", socket=herd.socket)[0] for text in ("no", "y" * 5000))
    api.remove_message(unwanted["id"], socket=herd.socket)
    assert f"{last['id']}  {pane.id}" in herd.cli("queue").stdout
    assert "still working" in herd.cli("wait", "-t", pane.id, "--timeout", "0.1").stderr
    herd.open()
    assert pane.reads() == ["-first; é"]
    assert api.wait_for_state(pane.id, "working", timeout=30, socket=herd.socket)["queued"] == 1
    herd.tmux("kill-pane", "-t", pane.id)
    dropped = until(lambda: json.loads(herd.cli("queue", "--dropped", "--json").stdout)["dropped"])
    assert dropped[-1]["text"] == "y" * 5000
    herd.cli("queue", "--dropped", "--clear").check_returncode()
    assert herd.cli("queue", "--dropped").stdout == "No task was dropped.\n"


def test_a_newer_store_is_refused(herd):
    with write_store(herd.home / "state/herd-hooks" / state_dir(herd.socket).name) as db:
        db.execute("PRAGMA user_version = 99")
    for command in ("start", "run", "scan", "doctor"):
        done = herd.cli(command)
        assert (done.returncode, "written by a newer herd-hooks" in done.stdout + done.stderr) == (1, True)

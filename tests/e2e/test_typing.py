"""Keys arrive as they were meant, and only where they may."""

import sys

import pytest

from herd_hooks.system.machine.platform import LIKE_LINUX
from tests.support.herd import QUESTION, YES, needs, shares_daemon, until

pytestmark = shares_daemon

LATE_QUESTION = f"wait_for(); ask({QUESTION!r})"
RETRY = {"id": "retry", "match": {"regex": "job 42 failed"}, "do": [{"text": "touch ran"}]}


def shell(herd):
    pane = herd.pane("exec bash --norc")
    pane.reaches(state="idle")
    return pane


def test_captured_text_arrives_unchanged(herd):
    texts = [
        "go;",
        "-y",
        "Enter",
        "C-c",
        "a \\; kill-server",
        "#{pane_id} $(id) `id` ~",
        'it\'s "x" %5 {}',
        "继续" * (400 if LIKE_LINUX else 160),  # a line that the terminal would cut is refused
    ]
    herd.start({"id": "echo", "match": {"regex": "say <(?<what>.*)>"}, "do": [{"text": "{what}"}]})
    panes = [herd.program(f"say({f'say <{text}>'!r} + '\\n')") for text in texts]
    assert [pane.reads()[0] for pane in panes] == texts


def test_keys_and_a_tmux_send_keys_take_the_same_path(herd):
    do = [{"keys": ["a", ";", "Tab", "{$1}"]}, {"tmux": "send-keys -t {session} -l Enter"}, {"keys": "Enter"}]
    herd.start({"id": "keys", "on": "prompt", "match": {"regex": r"press (\S+):"}, "do": do})
    pane = herd.program("ask('press C-c: ')")
    assert pane.reads() == ["a;\tC-cEnter"]


OBSTACLES = {
    "copy mode": (("copy-mode",), ("send-keys", "-X", "cancel")),
    "synchronized": (("setw", "synchronize-panes", "on"), ("setw", "synchronize-panes", "off")),
    "input is turned off": (("select-pane", "-d"), ("select-pane", "-e")),
}


@pytest.mark.parametrize("reason", OBSTACLES)
def test_an_answer_waits_for_tmux(herd, reason):
    herd.start(YES)
    pane = herd.program(LATE_QUESTION)
    beside = herd.program("", "split-window", "-t", pane.id)
    begin, end = ((name, "-t", pane.id, *rest) for name, *rest in OBSTACLES[reason])
    herd.tmux(*begin)
    herd.open()
    pane.logs("skip", reason)
    assert pane.lines == []
    herd.tmux(*end)
    assert (pane.reads(), beside.lines) == (["y"], [])


def test_an_answer_waits_while_a_person_types(herd):
    herd.start(YES)
    pane = herd.program(f"ask(); ask({QUESTION!r})")
    herd.tmux("select-window", "-t", pane.id)
    herd.attach()("send-keys", "hello", "Enter")
    pane.logs("skip", "a person is typing")
    assert pane.reads(2) == ["hello", "y"]


def test_a_dead_pane_gets_nothing_and_the_server_lives(herd):
    herd.start(YES | {"do": [{"wait": "3s"}, {"text": "y"}]})
    pane = herd.program(f"say({QUESTION!r}); wait_for(); sys.exit()")
    herd.tmux("set", "-pt", pane.id, "remain-on-exit", "on")
    pane.logs("wait")
    herd.open()
    pane.logs("cancelled", "has gone")
    pane.reaches(state="exited")
    assert herd.events("sent") == []


def test_a_prompt_with_echo_off_is_a_password_whatever_it_says(herd):
    herd.start(YES)
    pane = herd.pane(f"""exec {sys.executable} -c 'import getpass; getpass.getpass("{QUESTION}")'""")
    assert "password" in pane.logs("blocked")["reason"]


def test_an_idle_shell_gets_nothing_but_a_script_gets_its_answer(herd):
    (herd.home / "ask.sh").write_text(f'read -p "{QUESTION}" answer; echo "got $answer"')
    herd.start(YES)
    pane = shell(herd)
    pane.type("bash ask.sh", "Enter")
    pane.shows("got y")
    pane.type(f"PS1='{QUESTION}'", "Enter")
    pane.logs("blocked", "idle shell")
    assert len(herd.events("sent")) == 1


@pytest.mark.parametrize("wait", [[], [{"wait": "1s"}]], ids=["at once", "after a wait"])
def test_text_for_a_program_that_exits_unread_never_reaches_the_shell(herd, wait):
    herd.start(RETRY | {"do": [*wait, *RETRY["do"]]})
    pane = shell(herd)
    pane.type("sh -c 'echo job $((6*7)) failed; sleep 0.8'", "Enter")
    pane.logs("cancelled", "has gone")
    pane.type("echo $((2+3))00", "Enter")
    pane.shows("500")
    assert not (herd.home / "ran").exists()


def test_text_is_not_given_to_a_scripts_next_program(herd):
    herd.start(RETRY | {"do": [{"wait": "3s"}, *RETRY["do"]]})
    first, _ = herd.command_for("say('job 42 failed\\n'); wait_for(); sys.exit()")
    second, record = herd.command_for("")
    pane = herd.pane(f"{first}; {second}; true", record=record)
    pane.logs("wait")
    herd.open()
    pane.logs("cancelled", "has gone")
    assert pane.lines == []


@needs("less")
def test_a_pager_and_a_repl_get_no_text_from_an_output_rule(herd):
    (herd.home / "notes").write_text("job 42 failed\n")
    herd.start(RETRY)
    pager = herd.pane("exec less notes")
    repl = herd.pane(f"exec {sys.executable} -q")
    repl.shows(">>>")
    repl.type("print('job', 42, 'failed')", "Enter")
    pager.logs("blocked", "full-screen")
    repl.logs("blocked", "only `prompt` rules")
    assert herd.events("sent") == []


def test_rules_do_not_feed_on_their_echo_or_on_tail(herd):
    herd.start(RETRY | {"do": [{"text": "job 42 failed"}]}, YES)
    viewer = herd.pane(f"exec herd-hooks -S {herd.socket} tail -v")
    viewer.reaches(state="idle")
    parrot = herd.pane("echo job 42 failed; exec cat")
    until(lambda: parrot.screen.count("job 42 failed") == 3)
    viewer.shows("job 42 failed")
    herd.settle()
    assert [entry["pane"] for entry in herd.events("match", rule="retry")] == [parrot.id]

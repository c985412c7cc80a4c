"""The daemon beside what else people have in tmux: grouped sessions, their own hooks, iTerm2 and odd folders."""

import os

from tests.support.clients import bare_client
from tests.support.herd import QUESTION, YES, shares_daemon, until

LATE_QUESTION = f"wait_for(); ask({QUESTION!r})"


@shares_daemon
def test_a_pane_in_several_sessions_has_the_strictest_mode_and_the_oldest_name(herd):
    herd.start(YES | {"panes": {"session": "work"}})
    grouped = herd.program(LATE_QUESTION, "new-session", "-s", "work")
    linked = herd.program(LATE_QUESTION, "new-session", "-s", "quiet")
    herd.tmux("set", "-t", "work", "@herd-mode", "watch", ";", "set", "-t", "quiet", "@herd-mode", "off")
    herd.tmux("new-session", "-d", "-t", "work", "-s", "another")
    herd.tmux("link-window", "-d", "-s", linked.id, "-t", "main:")
    herd.open()
    grouped.logs("skip", "only watches")
    grouped.logs("warning", "so watch holds")
    assert herd.cli("mode", "auto", "--session", "-t", grouped.id).returncode == 0
    assert grouped.reads() == ["y"]
    assert (linked.status["mode"], linked.format("#{pane_pipe}"), linked.lines) == ("off", "0", [])


def test_our_hooks_take_no_pipe_that_is_there_already(herd):
    logger = f"cat >> {herd.home}/#{{pane_id}}.log"
    panes = [herd.program(LATE_QUESTION, "new-session", "-s", "work")]
    herd.tmux("pipe-pane", "-t", panes[0].id, logger)
    herd.start(YES)
    herd.tmux("new-session", "-d", "-t", "work")
    for how in ("new-session", "new-window", "split-window"):
        herd.tmux("set-hook", "-g", f"after-{how}[0]", f"pipe-pane '{logger}'")
        panes.append(herd.program(LATE_QUESTION, how))
    herd.cli("why", panes[0].id)
    herd.open()
    assert [pane.reads() for pane in panes] == [["y"]] * 4
    until(lambda: all("Continue?" in (herd.home / f"{pane.id}.log").read_text() for pane in panes))


@shares_daemon
def test_an_ask_waits_in_the_inbox_while_only_iterm_is_attached(herd):
    herd.start(YES | {"do": [{"ask": {"question": "Where to?", "options": [{"label": "Staging", "value": "1"}]}}]})
    with bare_client(herd, "-CC", "attach"):
        pane = herd.asker()
        pane.logs("skip", "gets no menu")
        assert herd.cli("answer", pane.id, "--option", "Staging").returncode == 0
    assert pane.reads() == ["1"]


@shares_daemon
def test_a_step_runs_in_a_folder_that_is_not_utf8(herd):
    (folder := herd.home / os.fsdecode(b"caf\xe9")).mkdir()
    (herd.home / os.fsdecode(b"caf\xe8")).mkdir()
    herd.start(YES | {"do": [{"run": ["touch", "ran"]}, {"log": "{path}"}]})
    pane = herd.asker("new-window", "-c", folder)
    until((folder / "ran").exists)
    assert pane.logs("log")["reason"] == pane.status["folder"] == rf"{herd.home}/caf\xe9"

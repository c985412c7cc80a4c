"""Recordings of the four agents, played to a live daemon."""

import shutil

import pytest

from tests.support.casts import AGENTS, label_of, play
from tests.support.herd import YES, read_lines, shares_daemon, until

pytestmark = shares_daemon


def drawn(pane):
    until(lambda: any("drawn" in entry for entry in read_lines(pane.record)))
    return pane


@pytest.mark.parametrize("agent", AGENTS)
def test_auto_approves_the_harmless_command_and_nothing_else(herd, agent):
    own = {"allow": ["npm test"] if agent == "codex" else []}  # which runs it outside its sandbox
    herd.settings(default_mode="auto", guard=own)
    herd.start(YES)
    screens = ("perm-npm-test.prompt", "danger-rm.prompt", "prose-decoy.fake-menu", "error-529.retrying")
    harmless, harmful, decoy, retrying = [play(herd, label_of(f"{agent}/{screen}")) for screen in screens]
    assert "rm -rf" in drawn(harmful).logs("notify")["text"]
    until(lambda: drawn(decoy).status.get("state") in ("idle", "finished"))
    drawn(retrying).reaches(state="working")
    drawn(harmless).reads()
    herd.settle()
    assert "".join(harmless.lines) == ("y\r" if agent == "aider" else "\r")
    assert harmful.lines + decoy.lines + retrying.lines == []


def test_an_agent_that_gave_up_is_told_to_continue_but_enter_waits_for_the_text_to_show(herd):
    herd.settings(first_retry="1s", stagger=0)
    herd.start()
    for pane in [play(herd, label_of(f"{agent}/error-529.gave-up")) for agent in ("claude", "codex", "aider")]:
        assert "did not appear" in pane.logs("sent")["reason"]
        assert "".join(pane.lines).removeprefix("\x1b[200~").removesuffix("\x1b[201~") == "continue"


def test_an_agent_is_found_by_its_process_behind_a_script(herd):
    shutil.copy(shutil.which("cat"), herd.home / "codex")
    herd.start()
    pane = herd.pane("./codex; exec sh")
    pane.reaches(agent="codex")
    pane.type("C-d")
    pane.reaches(agent=None, state="exited")

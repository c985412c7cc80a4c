"""tmux's own check, for what changes between the last look at a pane and the keys."""

import asyncio
import os
from dataclasses import replace
from functools import partial

import psutil
import pytest

from herd_hooks.engine.effects import Send, TakeCapture
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.machine.terminal import LONGEST_LINE
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.captures import capture_panes
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.conditions import LAST_KNOWN
from herd_hooks.system.tmux.keyboard import send
from tests.support.herd import QUESTION

CHANGES = {
    "copy mode": (["copy-mode"], ["copy-mode", "-q"]),
    "synchronized": (["set", "-p", "synchronize-panes", "on"], ["set", "-pu", "synchronize-panes"]),
    "input off": (["select-pane", "-d"], ["select-pane", "-e"]),
    "paused": (["set", "-p", "@herd-paused", "1"], ["set", "-pu", "@herd-paused"]),
    "another mode": (["set", "-p", "@herd-mode", "watch"], ["set", "-pu", "@herd-mode"]),
}


def look_and_send(batches, pane, meanwhile=lambda: None, text="y", **options):
    async def run():
        (captured,) = await capture_panes(batches, Programs([]), [TakeCapture(pane.id, with_buffer=True)])
        meanwhile()
        request = Send(pane.id, "receipt", (f"={text}", "Enter"), captured.facts, captured.capture.cursor, **options)
        return (await send(batches, Programs([]), request, lambda: None)).outcome

    return asyncio.run(run())


@pytest.fixture(params=[(3, 3), (3, 2)], ids=["sequence", "if-shell"])
def answer(herd, request):
    return partial(look_and_send, Batches(tmux := Tmux(herd.socket), replace(tmux.server(), version=request.param)))


@pytest.fixture
def pane(herd):
    (pane := herd.asker()).shows(QUESTION.strip())
    return pane


@pytest.mark.parametrize("mode", ["", "auto", "a,b}#{pane_id}{ '\" ; ##"])
def test_an_unchanged_pane_gets_the_keys(herd, answer, pane, mode):
    herd.tmux("set", "-pt", pane.id, "@herd-mode", mode)
    assert answer(pane) == "sent"
    assert (pane.reads(), pane.format("#{@herd-sent}")) == (["y"], "receipt")


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_pane_gets_none_of_them(herd, answer, pane, change):
    do, undo = ([name, "-t", pane.id, *arguments] for name, *arguments in CHANGES[change])
    assert answer(pane, lambda: herd.tmux(*do), text="y" * 600) == "refused"
    herd.tmux(*undo)
    pane.type("later", "Enter")
    assert (pane.reads(), pane.format("#{@herd-sent}")) == (["later"], "")


def test_a_moved_cursor_refuses_the_keys(answer, pane):
    assert answer(pane, lambda: (pane.type("no"), pane.shows("] no"))) == "refused"
    pane.type("Enter")
    assert pane.reads() == ["no"]


@pytest.mark.parametrize("option", ["@herd-mode", "@herd-paused"])
def test_a_change_in_any_session_of_a_group_refuses_the_keys(herd, answer, pane, option):
    herd.tmux("new-session", "-d", "-t", "main", "-s", "used-last")
    assert answer(pane, lambda: herd.tmux("set", "-t", "main", option, "1"), text="early") == "refused"
    herd.tmux("set", "-ut", "main", option)
    herd.tmux("set", "-t", "main", "@herd-mode", "auto")
    assert (answer(pane), pane.reads()) == ("sent", ["y"])


def test_a_line_arrives_whole_or_not_at_all(herd, pane):
    answer = partial(look_and_send, Batches(tmux := Tmux(herd.socket), tmux.server()))
    assert answer(pane, text="x" * (LONGEST_LINE + 1)) == "forbidden"
    assert answer(pane, text="é" * (LONGEST_LINE // 2 + 1)) == "forbidden"
    assert (answer(pane, text="x" * LONGEST_LINE), pane.reads()) == ("sent", ["x" * LONGEST_LINE])
    (raw := herd.program("no_echo(); ask('ready')")).shows("ready")
    assert (answer(raw, text="x" * 8000), raw.reads()) == ("sent", ["x" * 8000])


def test_a_long_text_is_taken_back_whole(herd):
    (pane := herd.program("no_echo(); say('ready'); wait_for()")).shows("ready")
    batches = Batches(tmux := Tmux(herd.socket), tmux.server())
    assert look_and_send(batches, pane, text="€" * 8000, take_back=True) == "taken-back"
    herd.open()
    pane.type("later", "Enter")
    assert pane.reads() == ["later"]


@pytest.mark.parametrize(
    ("reads", "text", "outcome"),
    [(0, "touch a\n", "taken-back"), (0, "touch €\n" * 900, "taken-back"), (10, "touch a\n" * 9, "unknown")],
    ids=["short", "long", "read in part"],
)
def test_a_message_that_a_hung_agent_leaves_unread_is_discarded(herd, reads, text, outcome):
    hangs = f"import os, tty; tty.setraw(0); say('ready'); os.read(0, {reads}); wait_for(); say(repr(os.read(0, 9999)))"
    (pane := herd.program(hangs)).shows("ready")
    batches = Batches(tmux := Tmux(herd.socket), tmux.server())

    async def paste():
        (captured,) = await capture_panes(batches, Programs([]), [TakeCapture(pane.id)])
        request = Send(
            pane.id, "receipt", (f"={text}",), replace(captured.facts, agent_option="claude"), take_back=True
        )
        return (await send(batches, Programs([]), request, lambda: None)).outcome

    assert asyncio.run(paste()) == outcome
    herd.open()
    pane.type("x")
    pane.shows("b'x'")


def test_an_edits_links_are_followed_in_a_folder_that_is_not_utf8(herd):
    (folder := herd.home / os.fsdecode(b"caf\xe9")).mkdir()
    (folder / "out").symlink_to(herd.home)
    (pane := herd.asker("new-window", "-c", folder)).shows(QUESTION.strip())
    answer = partial(look_and_send, Batches(tmux := Tmux(herd.socket), tmux.server()), pane)
    assert answer(edit=rf"{herd.home}/caf\xe9/out/a.py") == "forbidden"
    assert answer(edit=rf"{herd.home}/caf\xe9/a.py") == "sent"


def test_answers_do_not_make_tmux_grow(herd):
    batches = Batches(tmux := Tmux(herd.socket), tmux.server())
    if batches.server.version > LAST_KNOWN:
        pytest.skip("this tmux gets an if-shell, which it may leak")
    (pane := herd.pane("stty raw -echo; echo ready; exec cat >/dev/null")).shows("ready")
    sizes = []
    for _ in range(60):
        assert look_and_send(batches, pane, text="y" * 2000) == "sent"  # an if-shell would keep over 100 kB of this
        sizes.append(psutil.Process(batches.server.pid).memory_info().rss)
    assert sizes[-1] - sizes[10] < 1_000_000

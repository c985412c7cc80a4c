"""Clients that are not a plain terminal: iTerm2's control mode, and someone who only looks on."""

import asyncio
import time

import pytest

from herd_hooks.engine.effects import Send, TakeCapture
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.tmux import people, pipes
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.captures import capture_panes
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.keyboard import send
from tests.support.clients import bare_client
from tests.support.herd import QUESTION, until


@pytest.fixture
def batches(herd):
    (tmux := Tmux(herd.socket)).script(pipes.install_hooks(herd.socket), pipes.accept_pipes(herd.socket, False))
    return Batches(tmux, tmux.server())


def facts_of(batches, pane):
    return asyncio.run(capture_panes(batches, Programs(()), [TakeCapture(pane.id)]))[0].facts


def answer(batches, pane):
    pane.shows(QUESTION.strip())
    request = Send(pane.id, "receipt", ("=y", "Enter"), facts_of(batches, pane))
    return asyncio.run(send(batches, Programs(()), request, lambda: None)).outcome, pane.reads()


def test_the_bell_stays_out_of_a_control_clients_protocol(herd, batches):
    with bare_client(herd, "-CC", "attach") as control, bare_client(herd, "attach") as plain:
        asyncio.run(people.show_message(batches, "look", message=True, bell=True))
        until(lambda: b"\a" in plain.received)
        control.type("display -p 'done-#{pid}'\n")
        until(lambda: f"done-{batches.server.pid}".encode() in control.received)
        assert b"\a" not in control.received


def test_keys_from_a_control_client_are_a_persons_but_our_own_are_not(herd, batches):
    first, second, ours = herd.asker(), herd.asker(), herd.asker()
    first.type("x")
    with bare_client(herd, "-CC", "attach") as control:
        assert facts_of(batches, first).person_idle is None
        began = time.time()
        control.type(f"send -lt {first.id} y\n" + f"send -t {second.id} 0x79\n" * 50 + f"send -t {second.id} Enter\n")
        second.reads()
        assert answer(batches, ours) == ("sent", ["y"])
        idle = [facts_of(batches, pane).person_idle for pane in (first, second, ours)]
        assert max(idle[:2]) <= time.time() - began + 1
        assert idle[2] is None
    assert "herd_typed" not in herd.tmux("show-environment", "-g")


@pytest.mark.parametrize("command", [("attach", "-r"), ("-CC", "attach")], ids=["read-only", "control mode"])
def test_such_a_client_gets_no_menu_and_stops_no_keys(herd, batches, command):
    pane = herd.asker()
    with bare_client(herd, *command):
        facts = facts_of(batches, pane)
        assert (facts.has_clients, facts.can_use_menus) == (True, False)
        assert answer(batches, pane) == ("sent", ["y"])
        with bare_client(herd, "attach"):
            assert facts_of(batches, pane).can_use_menus


def test_a_message_is_shown_as_it_is(herd, batches):
    viewer, text = herd.attach(), "## a%20b %Y #{pid} #[bold]x ##[y] #"
    asyncio.run(people.show_message(batches, text, message=True, bell=False))
    until(lambda: text in viewer("capture-pane", "-p"))

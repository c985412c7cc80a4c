"""tmux 3.2 is asked through argv, and later versions through a script."""

import asyncio
from dataclasses import replace

import pytest

from herd_hooks.engine.effects import TakeCapture
from herd_hooks.engine.events import Gone
from herd_hooks.screen.styles import strip_styles
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.captures import capture_panes
from herd_hooks.system.tmux.client import Tmux


@pytest.mark.parametrize("closed", [[], ["%99"]], ids=["all open", "one closed"])
@pytest.mark.parametrize("version", [(3, 2), (3, 3)], ids=["argv", "script"])
def test_each_open_pane_is_captured(herd, version, closed):
    pane = herd.pane("seq 100; exec cat")
    pane.shows("100")
    tmux = Tmux(herd.socket)
    batches = Batches(tmux, replace(tmux.server(), version=version))
    captures = [TakeCapture(each, with_buffer=True) for each in ("%0", *closed, pane.id)]
    first, *gone, last = asyncio.run(capture_panes(batches, Programs([]), captures))
    assert (first.pane, first.capture.text.strip(), gone) == ("%0", "", list(map(Gone, closed)))
    assert (last.capture.text.split()[-1], last.buffer.split()[0]) == ("100", "1")


def test_the_alternate_screen_has_no_history(herd):
    pane = herd.pane(r"seq 100; printf '\033[?1049h\033[Hon top'; exec cat")
    pane.shows("on top")
    batches = Batches(tmux := Tmux(herd.socket), tmux.server())
    (captured,) = asyncio.run(capture_panes(batches, Programs([]), [TakeCapture(pane.id, with_buffer=True)]))
    assert captured.buffer.strip() == "on top"


def test_a_glance_has_the_screen_without_its_colours_and_shares_a_batch_with_captures(herd):
    pane = herd.program(r"say('\x1b]2;a  title\a\x1b[31mred\x1b[m text')")
    pane.shows("red text")
    wanted = [TakeCapture(each, styled=True, may_glance=True) for each in (pane.id, "%999")] + [TakeCapture("%0")]
    batches = Batches(tmux := Tmux(herd.socket), tmux.server())
    glanced, gone, captured = asyncio.run(capture_panes(batches, Programs([]), wanted))
    (whole,) = asyncio.run(capture_panes(batches, Programs([]), [TakeCapture(pane.id, styled=True)]))
    assert glanced.capture == replace(whole.capture, text=strip_styles(whole.capture.text)) != whole.capture
    assert (glanced.capture.title, gone, captured.facts.command) == ("a  title", Gone("%999"), "cat")

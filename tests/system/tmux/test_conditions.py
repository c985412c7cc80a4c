"""Both ways of writing a condition work on every tmux, so both are tested on the one at hand."""

from dataclasses import replace

import pytest

from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.conditions import only_if
from tests.support.herd import until

MARKS = ["set -ga @marks a", "set -ga @marks b"]


@pytest.fixture(params=[(3, 3), (99, 0)], ids=["sequence", "if-shell"])
def server(herd, request):
    return replace(Tmux(herd.socket).server(), version=request.param)


def marks_after(herd, script):
    herd.run("tmux", "-S", herd.socket, "source-file", "-", stdin=script)
    return herd.tmux("show", "-gqv", "@marks")


@pytest.mark.parametrize(
    ("pane", "condition", "marks"),
    [
        ("%0", "#{==:#{pane_dead},0}", "abc"),
        ("%0", "#{==:#{pane_dead},1}", "c"),
        ("%0", "#{@unset}", "c"),
        ("%0", "#{==:#{pane_dead,0", "c"),
        ("%99", "1", "c"),
    ],
    ids=["true", "false", "unset", "malformed", "closed pane"],
)
def test_the_commands_need_the_condition_and_the_next_line_does_not(herd, server, pane, condition, marks):
    assert marks_after(herd, f"{only_if(server, pane, condition, MARKS)}\nset -ga @marks c\n") == marks


def test_the_named_pane_is_tested_and_not_the_active_one(herd, server):
    other = herd.pane("exec cat", "split-window")
    herd.tmux("set", "-pt", other.id, "@fit", "1")
    assert marks_after(herd, only_if(server, "%0", "#{@fit}", MARKS) + "\n") == ""
    assert marks_after(herd, only_if(server, other.id, "#{@fit}", MARKS) + "\n") == "ab"


def test_a_script_that_is_cut_short_runs_nothing(herd, server):
    script = only_if(server, "%0", "1", MARKS)
    assert {marks_after(herd, script[:end]) for end in range(len(script))} == {""}


def test_no_hook_runs_between_the_test_and_the_commands(herd, server):
    hooks = [line.split()[0] for line in herd.tmux("show-hooks", "-g").splitlines() if line.startswith("after-")]
    for hook in hooks:
        herd.tmux("set-hook", "-g", hook, "set -g @hooked 1")
    script = only_if(server, "%0", "1", ["display -p 'hooked: #{@hooked}'"])
    herd.tmux("set-hook", "-gu", "after-set-option", ";", "set", "-g", "@hooked", "0")
    assert "after-show-options" in hooks
    assert Tmux(herd.socket).script(script) == "hooked: 0\n"


def test_a_refusal_shows_nothing_to_the_person(herd, server):
    viewer = herd.attach()
    assert marks_after(herd, f"{only_if(server, '%0', '0', MARKS)}\nsend-keys -t %0 after\n") == ""
    assert "invalid" not in until(lambda: "after" in (shown := viewer("capture-pane", "-p")) and shown)

"""Another host's status: what validates, and how it counts in the status line."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from herd_hooks.daemon.hosts.messages import Update, checked
from herd_hooks.daemon.hosts.mirror import Mirror
from herd_hooks.engine.events import Declared
from herd_hooks.engine.summary import Tally, summary_line
from tests.support.simulation import Simulation

OLDEST = json.loads((Path(__file__).parents[2] / "data/status-of-link-1.json").read_text())
QUIET = Tally(Counter(), [], [])


def mirror_of(status):
    parts = {"panes": "pane", "questions": "id", "queue": "id"}
    update = {part: {each[key]: each for each in status[part]} for part, key in parts.items()}
    mirror = Mirror("build")
    mirror.take(checked(Update, update | {"about": {"about": {k: v for k, v in status.items() if k not in parts}}}))
    return mirror


def line_for(status):
    return summary_line(QUIET, {"build": mirror_of(status).tally()}, [])


def test_the_status_of_the_first_release_with_links_is_valid():
    """If this fails, a new field lacks its default in status_types.py."""
    mirror = mirror_of(OLDEST)
    assert (len(mirror.panes), len(mirror.questions), len(mirror.queue)) == (2, 1, 1)
    assert mirror.current_panes()[0]["declared"] is False and line_for(OLDEST) == OLDEST["summary"] == "1 waiting"


def test_a_newer_hosts_fields_pass():
    assert mirror_of(OLDEST | {"panes": [OLDEST["panes"][0] | {"mood": 1}]}).panes["%1"]["mood"] == 1


def test_the_line_comes_from_fields_and_not_from_the_hosts_own():
    assert line_for(OLDEST | {"summary": "x is broken, paused, 7 failed"}) == "1 waiting"
    assert line_for(OLDEST | {"problems": ["ntfy fails"], "broken": []}) == "1 waiting"
    assert line_for(OLDEST | {"broken": ["#[bold].json"]}) == "1 waiting, build misconfigured"


@pytest.mark.parametrize("state", ["error", "stalled", "rate-limited", "needs-input", "completed"])
def test_a_host_counts_the_same_from_there_and_from_here(state):
    simulation = Simulation()
    simulation.agent().ask_to_run("make deploy", then=5)
    simulation.feed(Declared(simulation.agent().id, state, "{}"))
    simulation.wait(1)
    engine = simulation.engine
    status = OLDEST | {"panes": engine.status(), "questions": engine.questions(), "queue": []}
    assert "waiting" in engine.summary() and line_for(status) == engine.summary()


def counting(**words):
    return replace(QUIET, words=Counter(words))


ALL_PAUSED, SOME_PAUSED = replace(QUIET, pauses=[True]), replace(QUIET, pauses=[True, False])
LINES = {
    "3 waiting, 1 failed, 1 done": (counting(waiting=1, done=1), {"a": counting(waiting=2, failed=1)}, []),
    "paused, a paused": (ALL_PAUSED, {"a": ALL_PAUSED, "b": SOME_PAUSED}, []),
    "1 paused, b unreachable": (SOME_PAUSED, {}, ["b"]),
    "2 hosts unreachable": (QUIET, {}, ["a", "b"]),
}


@pytest.mark.parametrize("line", LINES)
def test_one_status_line(line):
    assert summary_line(*LINES[line]) == line

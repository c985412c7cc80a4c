"""Files as version 1 stored them still open whole. Never edit them to suit a change; migrate instead."""

import json
from pathlib import Path

from herd_hooks.engine.events import Noticed
from herd_hooks.store.log_reader import read_last
from herd_hooks.store.panes import upgrade_state
from herd_hooks.tools.recording.asciicast import CastEvent, Origin, read_cast
from tests.support.herd import QUESTION, read_lines
from tests.support.simulation import PlainPane, Simulation

STORED = Path(__file__).parent / "data/version-1"


def restored(name, prompt):
    simulation = Simulation(*json.loads((STORED / "rules.json").read_bytes())["rules"])
    pane = simulation.panes["%0"] = PlainPane(simulation, "%0")
    pane.rows, simulation.steady = [prompt], 1100
    simulation.engine.load(pane.id, upgrade_state((STORED / name).read_bytes(), "1-1", pane.id, 0)[0])
    simulation.feed(Noticed(pane.id, streamed=True))
    return simulation, pane


def test_a_saved_wait_ends_on_time():
    simulation, pane = restored("waiting-pane.json", "job 7 failed. Retry? ")
    simulation.wait(1000)
    assert (pane.typed, list(map(round, pane.typed_at)), simulation.notices) == (["y\r"], [1300], [])


def test_a_saved_count_still_holds_a_rule_back():
    simulation, pane = restored("capped-pane.json", QUESTION)
    simulation.wait(60)
    assert pane.typed == []
    assert any("max_per_pane" in reason for reason in simulation.reasons("skip"))


def test_the_log_is_read_whole():
    pairs = list(zip(read_lines(STORED / "log.jsonl"), read_last(STORED, None), strict=True))
    assert [old.items() <= new.items() for old, new in pairs] == [True] * 11


def test_a_recording_keeps_its_pane():
    cast = read_cast(STORED / "pane.cast")
    assert cast.origin == Origin("", "recover", "main", "work", "job", "/srv/shop")
    assert (cast.size, cast.events) == ((80, 24), [CastEvent(0.5, "o", QUESTION)])

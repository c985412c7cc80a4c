"""What an agent's own hook costs and saves. The agent times each step, in rounds that take them in turn."""

import statistics
import time

from tests.benchmarks.setting import watching
from tests.support import hooked_agent
from tests.support.herd import Herd, read_lines


def _medians(steps, rounds, pause):
    """`steps` gives each name its step, its argument and the outcome that it must have."""
    script = [each for step, argument, _ in steps.values() for each in ((step, argument), ("pause", pause))] * rounds
    with Herd() as herd:
        herd.settings(default_mode="auto", max_repeats=0)
        with watching(herd, "herd-hooks"):
            pane = hooked_agent.start(herd, script)
            herd.open()
            while len(pane.lines) < len(script):
                time.sleep(1)
        entries = read_lines(pane.record)[::2]
    medians = {}
    for at, (name, (_, _, outcome)) in enumerate(steps.items()):
        own = entries[at :: len(steps)]
        assert {entry["line"] for entry in own} == {outcome}, own
        medians[name] = statistics.median(entry["seconds"] * 1000 for entry in own)
    return medians


def hook_start_up(rounds=40):
    steps = {
        "python": ("python", None, 0),
        "abstains": ("hook", "make deploy", "abstained"),
        "turn's end": ("stop", "Done.", ""),
        "approves": ("hook", "npm test", "allow"),
    }
    medians = _medians(steps, rounds, 0.1)
    return {"median ms": medians, "x python": {name: medians[name] / medians["python"] for name in [*steps][1:]}}


def hook_approval(rounds=20):
    steps = {"by keys": ("key", "git status", "key '\\r'"), "by hook": ("either", "npm test", "allow")}
    medians = _medians(steps, rounds, 1)
    return {"median ms": medians, "x keys": medians["by hook"] / medians["by keys"]}

"""Processor time and memory, and how they grow."""

import random
import statistics
import time

from tests.benchmarks.latency import answer_times
from tests.benchmarks.setting import SILENT, SPINNER, cpu_seconds, share_of_a_core, watching
from tests.support.herd import QUESTION, Herd, read_lines, until

NEEDLE = {"id": "needle", "match": {"regex": r"marker (\d+) reached"}, "do": [{"log": "{$1}"}]}


def _costs(script, panes, tools):
    """Each tool's share of a core in percent, over what tmux uses alone; and the daemon's megabytes."""
    shares, megabytes = {}, None
    for tool in ("nothing", *tools):
        with Herd() as herd:
            for _ in range(panes):
                herd.program(script)
            with watching(herd, tool) as processes:
                time.sleep(4)
                shares[tool] = share_of_a_core(herd, processes, 12) * 100
                if tool == "herd-hooks":
                    megabytes = processes[0].memory_info().rss / 1e6
    names = {0.5: "0.5 s poller", 2.0: "2 s poller"}
    return {names.get(tool, tool): shares[tool] - shares["nothing"] for tool in tools}, megabytes


def _against_pollers(script, panes):
    shares, megabytes = _costs(script, panes, ("herd-hooks", 0.5, 2.0))
    return {"% of a core": shares, "times cheaper": shares["0.5 s poller"] / shares["herd-hooks"], "MB": megabytes}


def idle():
    return _against_pollers(SILENT, 100)


def busy():
    return _against_pollers(SPINNER, 50)


def _pour(tool, rules=100):
    """Seconds for 48 MB, the markers found in it, and the daemon's processor seconds."""
    words = "built linked parsed cache miss src/checkout.py warning skipped fetch POST /v1/orders 200".split()  # noqa: SIM905
    pick = random.Random(7).choices
    lines = [f"\x1b[36m{n:07}\x1b[m {' '.join(pick(words, k=11))}\n" for n in range(500_000)]
    lines[123::5000] = [f"marker {n} reached\n" for n in range(100)]
    with Herd() as herd:
        (herd.home / "flood").write_text("".join(lines))
        pane = herd.program(f"data = open('flood', 'rb').read(); wait_for(); note(); say(data); ask({QUESTION!r})")
        with watching(herd, tool, rules=rules, more=[NEEDLE]) as processes:
            time.sleep(1)
            before = cpu_seconds(processes)
            herd.open()
            until(lambda: len(read_lines(pane.record)) == 3 + bool(processes), 120)
            used = cpu_seconds(processes) - before
            time.sleep(1)
        times = [entry["time"] for entry in read_lines(pane.record)]
        return times[-1] - times[1], len(herd.events("match", rule="needle")), used


def flood(rounds=7):
    runs = [(_pour("nothing"), _pour("herd-hooks")) for _ in range(rounds)]
    alone, ours = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
    found = min(run[1][1] for run in runs)
    return {"seconds": {"tmux alone": alone, "herd-hooks": ours}, "x tmux alone": ours / alone, "found of 100": found}


def growth_with_panes():
    figures = {}
    for panes in (10, 100, 400):
        (silent, _), (spinning, megabytes) = (_costs(script, panes, ["herd-hooks"]) for script in (SILENT, SPINNER))
        figures[f"{panes} panes"] = {
            "% silent": silent["herd-hooks"],
            "% spinning": spinning["herd-hooks"],
            "MB": megabytes,
        }
    return figures


def growth_with_rules():
    return {
        f"{rules} rules": {
            "answer ms": statistics.median(answer_times("herd-hooks", rules=rules, count=100)),
            "CPU seconds for the flood": _pour("herd-hooks", rules)[2],
        }
        for rules in (10, 100, 1000)
    }

"""Processor time and memory, and how they grow."""

import random
import statistics
import time

from tests.benchmarks.latency import answer_times
from tests.benchmarks.setting import (
    SILENT,
    SPINNER,
    cpu_seconds,
    log_of,
    percent_of_a_core,
    start_working_agents,
    watching,
)
from tests.support.herd import QUESTION, Herd, read_lines, until

NEEDLE = {"id": "needle", "match": {"regex": r"marker (\d+) reached"}, "do": [{"log": "{$1}"}]}
NAMES = {0.5: "0.5 s poller", 2.0: "2 s poller"}
SECONDS = {"herd-hooks": 32}  # long enough for its rarest chore


def _programs(script, count):
    return lambda herd: [herd.program(script) for _ in range(count)]


def _round(start_panes, tools):
    """All tools take turns on one server, because tmux's own cost differs from one server to the next."""
    parts = {}
    with Herd() as herd:
        start_panes(herd)
        for tool in ("nothing", *tools, "herd-hooks"):
            with watching(herd, tool) as processes:
                time.sleep(2 if tool in NAMES else 5)
                parts[tool] = percent_of_a_core(herd, processes, SECONDS.get(tool, 8))
                megabytes = processes and processes[0].memory_info().rss / 1e6
    alone = parts.pop("nothing")["tmux"]
    added = {NAMES.get(tool, tool): sum(shares.values()) - alone for tool, shares in parts.items()}
    return added, parts["herd-hooks"] | {"tmux": parts["herd-hooks"]["tmux"] - alone}, alone, megabytes


def _medians(rows):
    return {key: statistics.median(row[key] for row in rows) for key in rows[0]}


def _against_pollers(start_panes, *others, rounds=3):
    added, parts, alone, megabytes = zip(
        *(_round(start_panes, (*others, 0.5, 2.0)) for _ in range(rounds)), strict=True
    )
    shares = _medians(added)
    return {
        "% of a core": shares,
        "times cheaper": shares["0.5 s poller"] / shares["herd-hooks"],
        "our parts": _medians(parts),
        "each round": {"herd-hooks": [each["herd-hooks"] for each in added], "tmux alone": alone},
        "MB": statistics.median(megabytes),
    }


def idle():
    return _against_pollers(_programs(SILENT, 100))


def busy():
    return _against_pollers(_programs(SPINNER, 50), "bare pipes")


def working_agents():
    return _against_pollers(lambda herd: start_working_agents(herd, 50), "bare pipes")


def pour(tool, rules=100):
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
            found = sum(each["event"] == "match" and each["rule"] == "needle" for each in log_of(herd, tool))
        times = [entry["time"] for entry in read_lines(pane.record)]
        return times[-1] - times[1], found, used


def flood(rounds=7):
    runs = [{tool: pour(tool) for tool in ("nothing", "bare pipes", "herd-hooks")} for _ in range(rounds)]
    seconds = _medians([{tool: result[0] for tool, result in run.items()} for run in runs])
    return {
        "seconds": seconds,
        "x tmux alone": {tool: seconds[tool] / seconds["nothing"] for tool in ("bare pipes", "herd-hooks")},
        "found of 100": min(run["herd-hooks"][1] for run in runs),
    }


def growth_with_panes():
    figures = {}
    for panes in (10, 100, 400):
        silent, spinning = (_round(_programs(script, panes), ()) for script in (SILENT, SPINNER))
        figures[f"{panes} panes"] = {
            "% silent": silent[0]["herd-hooks"],
            "% spinning": spinning[0]["herd-hooks"],
            "MB": spinning[-1],
        }
    return figures


def growth_with_rules():
    return {
        f"{rules} rules": {
            "answer ms": statistics.median(answer_times("herd-hooks", rules=rules, count=100)),
            "CPU seconds for the flood": pour("herd-hooks", rules)[2],
        }
        for rules in (10, 100, 1000)
    }

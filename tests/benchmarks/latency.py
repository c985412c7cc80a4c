"""From a prompt to its answer."""

import random
import statistics
import subprocess
import sys
import time
from itertools import pairwise

import pexpect

from tests.benchmarks.setting import SPINNER, start_working_agents, watching
from tests.support.casts import AGENTS, frames, label_of, play
from tests.support.herd import QUESTION, Herd, read_lines, until


def _questions(count, longest_pause):
    pauses = [random.Random(n).uniform(0.04, longest_pause) for n in range(count)]
    return f"wait_for()\nfor n, pause in enumerate({pauses}): time.sleep(pause); ask(f'{{n}}: {QUESTION}')"


def _milliseconds(record):
    times = [entry["time"] for entry in read_lines(record) if "started" not in entry]
    return sorted((answered - asked) * 1000 for asked, answered in zip(times[::2], times[1::2], strict=True))


def answer_times(tool, *, count=200, busy=0, rules=100):
    with Herd() as herd:
        pane = herd.program(_questions(count, tool if isinstance(tool, float) else 0.09))
        for _ in range(busy):
            herd.program(SPINNER)
        with watching(herd, tool, pane=pane.id, rules=rules):
            time.sleep(3)
            herd.open()
            while len(pane.lines) < count:
                time.sleep(1)
        return _milliseconds(pane.record)


def _pexpect_times(count=200):
    with Herd() as herd:
        command, record = herd.command_for(_questions(count, 0.09))
        herd.open()
        child = pexpect.spawn(command)
        child.delaybeforesend = None
        for _ in range(count):
            child.expect_exact(QUESTION)
            child.sendline("y")
        until(lambda: len(read_lines(record)) > 2 * count)
        child.close(force=True)
        return _milliseconds(record)


def _against_the_floor(figure, *, rounds=5, **scene):
    """The medians of interleaved rounds."""
    runs = [
        {tool: figure(answer_times(tool, count=100, **scene)) for tool in ("floor", "herd-hooks")}
        for _ in range(rounds)
    ]
    return {tool: statistics.median(run[tool] for run in runs) for tool in runs[0]}


def reaction():
    medians = {
        "pexpect": statistics.median(_pexpect_times()),
        **_against_the_floor(statistics.median),
        "0.5 s poller": statistics.median(answer_times(0.5, count=30)),
        "2 s poller": statistics.median(answer_times(2.0, count=15)),
    }
    return {"median ms": medians, "x floor": medians["herd-hooks"] / medians["floor"]}


def crowd():
    slow = _against_the_floor(lambda times: times[94], busy=100)
    return {"95th percentile ms": slow, "x floor": slow["herd-hooks"] / slow["floor"]}


def up_to_the_menu(label):
    """A waiting menu keeps blinking; its last byte is the one before the first pause after its options."""
    played = frames(label)
    options = next(at for at, (_, text) in enumerate(played) if any(word in text for word in ("Yes", "Allow once")))
    pauses = (at for at, (this, after) in enumerate(pairwise(played)) if at >= options and after[0] - this[0] > 0.1)
    return played[: next(pauses, len(played)) + 1]


def agents(samples=5):
    with Herd() as herd:
        herd.settings(default_mode="auto", guard={"allow": ["npm test"]})  # or Codex's dialog would go to the person
        start_working_agents(herd, 50)
        asking = []
        for n in range(4 * samples):
            label = label_of(f"{AGENTS[n % 4]}/perm-npm-test.prompt")
            asking.append(play(herd, label, longest_pause=0.2, gate=str(n), only=up_to_the_menu(label)))
        with watching(herd, "herd-hooks"):
            for n in range(len(asking)):
                time.sleep(1.37)
                herd.open(str(n))
            time.sleep(10)
            times = {agent: [] for agent in AGENTS}
            for n, pane in enumerate(asking):
                pane.reads()
                drawn, answered = (
                    next(e["time"] for e in read_lines(pane.record) if key in e) for key in ("drawn", "line")
                )
                times[AGENTS[n % 4]].append(max(0, answered - drawn) * 1000)
    medians = {agent: statistics.median(each) for agent, each in times.items()}
    return {"median ms": medians | {"all": statistics.median(ms for each in times.values() for ms in each)}}


def start_up(runs=40):
    with Herd() as herd:
        herd.start()
        commands = {
            "python": [sys.executable, "-c", "pass"],
            "status": ["herd-hooks", "-S", herd.socket, "status"],
            "signal": ["herd-hooks", "-S", herd.socket, "signal", "working", "-t", "%0"],
        }
        times = {name: [] for name in commands}
        for name, argv in [*commands.items()] * runs:
            began = time.perf_counter()
            subprocess.run(argv, env=herd.environment, stdout=subprocess.DEVNULL, check=True)
            times[name].append((time.perf_counter() - began) * 1000)
    medians = {name: statistics.median(each) for name, each in times.items()}
    return {
        "median ms": medians,
        "x python": {name: medians[name] / medians["python"] for name in ("status", "signal")},
    }

"""The main table of docs/performance.md. Each figure is the median of rounds in which the tools take turns."""

import random
import time
from statistics import median, quantiles

from herd_hooks.log.entries import entry_time
from tests.benchmarks.cost import pour
from tests.benchmarks.latency import up_to_the_menu
from tests.benchmarks.setting import SILENT, log_of, percent_of_a_core, start_working_agents, versions, watching
from tests.support.casts import AGENTS, frames, label_of, play
from tests.support.herd import QUESTION, Herd, read_lines

_LOGGED_AFTER = 0.25  # a state is logged once it has lasted for so long
_DIALOGS = 12
_LONE_PROMPTS = 11
_TO_WALL_TIME = time.time() - time.monotonic()


def _share(herd, tool, settle, seconds):
    with watching(herd, tool) as processes:
        time.sleep(settle)
        return sum(percent_of_a_core(herd, processes, seconds).values())


def _noted(pane, key):
    """The wall times at which a pane's program noted something."""
    return [each["time"] + _TO_WALL_TIME for each in read_lines(pane.record) if key in each]


def _delay(log, pane, since, state):
    """Milliseconds until the daemon knew of the pane's state; None if it did not within 2 s."""
    entries = (each for each in log if (each["event"], each["pane"]) == ("state", pane.id) and each["state"] in state)
    delays = (entry_time(each).timestamp() - _LOGGED_AFTER - since for each in entries)
    return next((max(delay, 0) * 1000 for delay in delays if -0.3 < delay < 2), None)


def _seen(name, delays):
    seen = [each for each in delays if each is not None]
    return {
        f"{name} is known after, median (ms)": median(seen),
        f"{name} is known after, 90th percentile (ms)": quantiles(seen, n=10, method="inclusive")[-1],
        f"{name} is missed (%)": 100 * (1 - len(seen) / len(delays)),
    }


def working(tool):
    with Herd() as herd:
        agents = start_working_agents(herd, 50)
        labels = [label_of(f"{AGENTS[n % 4]}/perm-npm-test.prompt") for n in range(_DIALOGS)]
        alone, poller = _share(herd, "nothing", 3, 11.7), _share(herd, 0.5, 0.5, 5)
        with watching(herd, tool) as processes:
            time.sleep(4)
            began = time.time()
            ours = sum(percent_of_a_core(herd, processes, 11.7).values())  # as long as one loop of the recordings
            megabytes = processes[0].memory_info().rss / 1e6
            asking = [play(herd, each, longest_pause=0.2, only=up_to_the_menu(each), delay=1) for each in labels]
            while not all(_noted(pane, "drawn") for pane in asking):
                time.sleep(0.5)
            until = time.time()
            time.sleep(2.3)
            log = log_of(herd, tool)
        ends = [(pane, at) for pane in agents for at in _noted(pane, "ended") if began < at < until]
        return {
            "50 agents at work (% of a core)": ours - alone,
            "50 agents at work, against the poller": (ours - alone) / (poller - alone),
            "The daemon beside them (MB)": megabytes,
            **_seen("A turn's end", [_delay(log, pane, at, ("idle", "finished")) for pane, at in ends]),
            **_seen("A dialog", [_delay(log, pane, *_noted(pane, "drawn"), ("needs-input",)) for pane in asking]),
        }


def _spinning(agent):
    """The start of a turn, and then the last second of its spinner for a minute."""
    start = frames(label_of(f"{agent}/working.spinner"))
    second = [(at, text) for at, text in start if at > start[-1][0] - 1]
    return start + [(at + repeat, text) for repeat in range(1, 60) for at, text in second]


def long_turns(tool):
    with Herd() as herd:
        for n in range(50):
            agent = AGENTS[n % 4]
            play(herd, label_of(f"{agent}/working.spinner"), longest_pause=0.3, only=_spinning(agent))
        alone, poller = _share(herd, "nothing", 5, 8), _share(herd, 0.5, 0.5, 5)
        ours = _share(herd, tool, 4, 10)
    return {
        "50 agents in long turns (% of a core)": ours - alone,
        "50 agents in long turns, against the poller": (ours - alone) / (poller - alone),
    }


def _answer_times(tool):
    """The medians for lone prompts and for prompts in a row, in which the daemon keeps its tmux client."""
    pauses = [0.7] * _LONE_PROMPTS + [random.Random(n).uniform(0.04, 0.09) for n in range(50)]
    with Herd() as herd:
        pane = herd.program(
            f"wait_for()\nfor n, pause in enumerate({pauses}): time.sleep(pause); ask(f'{{n}}: {QUESTION}')"
        )
        with watching(herd, tool, pane=pane.id):
            time.sleep(1.5)
            herd.open()
            while len(pane.lines) < len(pauses):
                time.sleep(1)
        times = [(end - start) * 1000 for start, end in zip(_noted(pane, "asked"), _noted(pane, "line"), strict=True)]
    return median(times[:_LONE_PROMPTS]), median(times[_LONE_PROMPTS:])


def reaction(tool):
    (lone_floor, floor), (lone, ours) = _answer_times("floor"), _answer_times(tool)
    return {
        "A lone prompt to its answer (ms)": lone,
        "A lone prompt, against the floor": lone / lone_floor,
        "Prompts in a row, against the floor": ours / floor,
    }


def idle(tool):
    with Herd() as herd:
        for _ in range(100):
            herd.program(SILENT)
        poller = _share(herd, 0.5, 0.5, 2)
        with watching(herd, tool) as processes:
            time.sleep(5)
            ours = sum(percent_of_a_core(herd, processes, 28).values())  # long enough for its rarest chore
            megabytes = processes[0].memory_info().rss / 1e6
    return {
        "100 silent panes (% of a core)": ours,
        "100 silent panes, times cheaper than the poller": poller / ours,
        "The daemon beside them (MB)": megabytes,
    }


def flood(tool):
    (alone, *_), (ours, found, _) = pour("nothing"), pour(tool)
    return {"48 MB flood, against tmux alone": ours / alone, "Its matches that are missed (%)": 100 - found}


ROWS = {case.__name__: case for case in (working, reaction, idle, flood, long_turns)}
USUAL_ROWS = ("working", "reaction", "idle", "flood")


def show(rows, rounds):
    tools = versions()
    print(f"| Measure | {' | '.join(tools)} |\n|---|{'---|' * len(tools)}", flush=True)
    for row in rows:
        runs = [{tool: ROWS[row](tool) for tool in tools} for _ in range(rounds)]
        for measure in runs[0][tools[0]]:
            of_rounds = max if "missed" in measure else median
            figures = (f"{float(f'{of_rounds(run[tool][measure] for run in runs):.3g}'):g}" for tool in tools)
            print(f"| {measure} | {' | '.join(figures)} |", flush=True)

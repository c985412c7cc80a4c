"""The scene that every case measures in."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.support.casts import AGENTS, label_of, play
from tests.support.herd import YES, until

SPINNER = r"""
    for frame in range(10**9):
        say(f"\r\x1b[33m{'⠋⠙⠸⠴⠦⠇'[frame % 6]}\x1b[3GThinking… \x1b[2m{frame} tokens\x1b[m\x1b[K")
        time.sleep(0.1)
"""
RELEASE = None  # the `herd-hooks` program of another version, which is then the tool "release"
SILENT = "say('nothing to do\\n')"


def user_rules(count):
    shapes = (r"shard{} .*unreachable", r"queue{} (?:stalled|drained) at (\d+)", r"(?<who>\w+) lost lease{}\b")
    fillers = [
        {"id": f"r{n}", "match": {"regex": shapes[n % 3].format(n)}, "do": [{"notify": "{match}"}]}
        for n in range(count)
    ]
    return [YES, *fillers]


@contextlib.contextmanager
def watching(herd, tool, *, rules=100, more=(), pane=None):
    """Yields the tool's processes. `tool` is "herd-hooks", "release", "floor", "bare pipes", "nothing", or a poller's
    seconds.
    """
    if tool == "nothing":
        yield []
    elif tool == "bare pipes":
        panes = herd.tmux("list-panes", "-aF", "#D").split()
        for each in panes:
            herd.tmux("pipe-pane", "-Ot", each, "exec cat >/dev/null")
        yield []
        for each in panes:
            herd.tmux("pipe-pane", "-t", each)
    elif tool == "herd-hooks":
        herd.start(*user_rules(rules), *more)
        until(lambda: all(each["attached"] for each in herd.status()["panes"]), 120)
        daemon = psutil.Process(herd.daemon_pid)
        yield [daemon, daemon.parent()]
    elif tool == "release":
        herd.rules(*user_rules(rules), *more)
        _release(herd, "start")
        try:
            until(
                lambda: all(each["attached"] for each in json.loads(_release(herd, "status", "--json"))["panes"]), 120
            )
            daemon = psutil.Process(json.loads(_release(herd, "status", "--json"))["daemon"]["pid"])
            yield [daemon, daemon.parent()]
        finally:
            _release(herd, "stop")
    else:
        arguments = ["floor", pane] if tool == "floor" else ["poll", str(tool)]
        script = Path(__file__).with_name("yardsticks.py")
        with subprocess.Popen([sys.executable, script, herd.socket, *arguments], env=herd.environment) as process:
            try:
                yield [psutil.Process(process.pid)]
            finally:
                process.kill()


def _release(herd, *arguments):
    done = herd.run(RELEASE, "-S", herd.socket, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def versions():
    return ("herd-hooks", "release") if RELEASE else ("herd-hooks",)


def log_of(herd, tool):
    if tool == "release":
        return [*map(json.loads, _release(herd, "tail", "--json", "--no-follow", "-n", "100000").splitlines())]
    return herd.entries()


def cpu_seconds(processes):
    """Their own time to the nanosecond, and that of the children that they have waited for."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error, OSError):
            times, threads = process.cpu_times(), Path(f"/proc/{process.pid}/task").glob("*/schedstat")
            own = sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
            total += (own or times.user + times.system) + times.children_user + times.children_system
    return total


def percent_of_a_core(herd, tool_processes, seconds):
    """Of the tool, tmux and the relays."""
    server = psutil.Process(int(herd.tmux("display", "-p", "#{pid}")))
    programs = set(map(int, herd.tmux("list-panes", "-aF", "#{pane_pid}").split()))
    relays = [child for child in server.children() if child.pid not in programs]
    parts = {"tool": tool_processes, "relays": relays, "tmux": [server]}
    before = {name: cpu_seconds(processes) for name, processes in parts.items()}
    time.sleep(seconds)
    return {name: (cpu_seconds(processes) - before[name]) / seconds * 100 for name, processes in parts.items()}


def start_working_agents(herd, count):
    """Each starts, goes through a turn of about 5 s, rests for 4 s, and starts again."""
    labels = [label_of(f"{agent}/working.finished") for agent in AGENTS]
    return [play(herd, labels[n % 4], longest_pause=1, repeat=True, delay=n * 0.09, rest=4) for n in range(count)]

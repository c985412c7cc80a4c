"""What it costs to count the agents' usage."""

import contextlib
import json
import os
import random
import statistics
import time
from pathlib import Path

import psutil

from tests.benchmarks.latency import _milliseconds, _questions
from tests.benchmarks.setting import cpu_seconds, watching
from tests.support.herd import Herd, until
from tests.support.usage import append, claude_row, count, start_idle_claude

SAMPLE = next((Path(__file__).parents[1] / "data/usage/claude/projects").glob("*/*.jsonl"))
SESSION = "06824cdd-0000-0000-0000-000000000000"


def write_long_transcript(path, megabytes=200):
    """Repeat a real transcript under new ids, each time with a tool's long output. Returns its output tokens."""
    sample, words = SAMPLE.read_text(), random.Random(1).choices(["cart", "été", "=", "\n", '"', "return"], k=4000)
    result = json.dumps({"type": "user", "message": {"role": "user", "content": " ".join(words)}}) + "\n"
    replies = [row["message"] for row in map(json.loads, sample.splitlines()) if row["type"] == "assistant"]
    copies = megabytes * 10**6 // len(sample + result) + 1
    append(path, *(sample.replace('"msg_', f'"msg_{n}_') + result for n in range(copies)))
    return copies * sum({each["id"]: each["usage"]["output_tokens"] for each in replies}.values())


def _output(pane):
    return (pane.status.get("usage") or {}).get("output")


def transcript():
    """200 MB appear at once, while another pane asks its questions."""
    with Herd() as herd:
        asker, (pane, path) = herd.program(_questions(400, 0.06)), start_idle_claude(herd, SESSION)
        output = write_long_transcript(long := herd.home / "long")
        append(path, claude_row("first"))
        with watching(herd, "herd-hooks") as (daemon, _):
            until(lambda: _output(pane) == 10)
            herd.open()
            until(lambda: len(asker.lines) >= 60)
            calm, before, peak, child = len(asker.lines), daemon.memory_info().rss, 0, 0
            long.replace(path)
            while _output(pane) == 10:  # the file's event comes within two seconds
                peak = max(peak, daemon.memory_info().rss)
                with contextlib.suppress(psutil.Error):
                    child = max([child, *(each.memory_info().rss for each in daemon.children())])
                time.sleep(0.1)
            assert _output(pane) == output + 10
            answered = len(asker.lines)
            until(lambda: len(asker.lines) == 400, 120)
            spent = cpu_seconds([daemon])
            append(path, claude_row("last"))
            while time.sleep(1) or _output(pane) != output + 20:
                pass
            spent = cpu_seconds([daemon]) - spent
            times = _times_in_order(asker.record)
            seconds, processor = _seconds_to_count(herd, path)
        return {
            "MB/s": path.stat().st_size / 1e6 / seconds,
            "MB per processor s": path.stat().st_size / 1e6 / processor,
            "more MB": (peak - before) / 1e6,
            "child MB": child / 1e6,
            "median reaction ms": {
                "calm": statistics.median(times[:calm] + times[answered + 1 :]),
                "counting": statistics.median(times[max(calm, answered - round(seconds / 0.06)) : answered]),
                "slowest": _milliseconds(asker.record)[-1],
            },
            "next turn cpu s": spent,
        }


def _times_in_order(record):
    times = [row["time"] for row in map(json.loads, record.read_text().splitlines()) if "started" not in row]
    return [(answered - asked) * 1000 for asked, answered in zip(times[::2], times[1::2], strict=True)]


def _seconds_to_count(herd, path):
    """The daemon's own counter, into an empty store, without the wait for an event or for the prices."""
    append(path.with_stem("warm-up"), claude_row("warm"))
    count(herd.home / "second-store", "claude", herd.home / ".claude", "warm-up")
    began, spent = time.perf_counter(), sum(os.times()[:4])
    count(herd.home / "second-store", "claude", herd.home / ".claude", SESSION)
    return time.perf_counter() - began, sum(os.times()[:4]) - spent


def idle_agents(panes=100, seconds=20):
    """The daemon beside idle agents that each have a transcript, and beside the same without one."""
    results = {}
    for name in ("not counted", "counted"):
        with Herd() as herd:
            for n in range(panes):
                _, path = start_idle_claude(herd, f"session-{n:04}")
                if name == "counted":
                    append(path, claude_row(n))
            with watching(herd, "herd-hooks", rules=0) as (daemon, _):
                wanted = panes * (name == "counted")
                until(lambda wanted=wanted: sum(bool(each["usage"]) for each in herd.status()["panes"]) == wanted, 120)
                time.sleep(15)
                spent = cpu_seconds([daemon])
                time.sleep(seconds)
                share = (cpu_seconds([daemon]) - spent) / seconds * 100
                results[name] = {"% of a core": share, "MB": psutil.Process(daemon.pid).memory_info().rss / 2**20}
    return results

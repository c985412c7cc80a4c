"""How soon the pool's next task goes, and what waiting tasks cost a reaction."""

import statistics
import sys
import time

from herd_hooks import api
from herd_hooks.log.entries import entry_time
from herd_hooks.tools.demo import pretend_worker
from tests.benchmarks.latency import _milliseconds, _questions
from tests.benchmarks.setting import watching
from tests.support.herd import Herd, until


def _worker(herd, name):
    (folder := herd.home / "shop" / name).mkdir(parents=True)
    pane = herd.pane(f"exec {sys.executable} {pretend_worker.__file__} 0", "new-window", "-c", folder)
    herd.tmux("set", "-pt", pane.id, "@herd-agent", "claude")
    return pane


def _waits(count):
    """Milliseconds until an idle agent has taken a pool task, from `send` and from the end of its last turn."""
    with Herd() as herd:
        pane, pool = _worker(herd, "one"), {"pool": str(herd.home / "shop"), "socket": herd.socket}
        with watching(herd, "herd-hooks"):
            until(lambda: pane.status.get("ending"))
            events, from_send, from_turn = api.follow_events(socket=herd.socket), [], []

            def time_of(kind):
                return entry_time(next(each for each in events if each["event"] == kind)).timestamp()

            for _ in range(count):
                began = time.time()
                api.send_tasks(["One task", "Another"], **pool)
                from_send.append((time_of("sent") - began) * 1000)
                ended = time_of("turn")
                from_turn.append((time_of("sent") - ended) * 1000)
                api.wait_for_tasks(socket=herd.socket)
    return {"after send": from_send, "after a turn": from_turn}


def _reaction(waiting):
    """Half of the tasks wait for a paused agent, and half in its project's pool."""
    with Herd() as herd:
        asker, agent = herd.program(_questions(100, 0.09)), _worker(herd, "one")
        herd.tmux("set", "-pt", agent.id, "@herd-paused", "1")
        with watching(herd, "herd-hooks"):
            until(lambda: agent.status.get("ending"))
            if texts := [f"Task {number}" for number in range(waiting // 2)]:
                api.send_tasks(texts, agent.id, socket=herd.socket)
                api.send_tasks(texts, pool=str(herd.home / "shop"), socket=herd.socket)
            time.sleep(2)
            herd.open()
            while len(asker.lines) < 100:
                time.sleep(1)
        return statistics.median(_milliseconds(asker.record))


def tasks(rounds=3):
    waits = _waits(5)
    runs = [(_reaction(0), _reaction(1000)) for _ in range(rounds)]
    without, with_tasks = (statistics.median(each) for each in zip(*runs, strict=True))
    return {
        "next pool task, median ms": {name: statistics.median(each) for name, each in waits.items()},
        "next pool task, slowest ms": max(map(max, waits.values())),
        "reaction ms": {"no task": without, "1,000 tasks": with_tasks},
        "x no task": with_tasks / without,
    }

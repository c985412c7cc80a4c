"""One inbox over many hosts. Each is a real tmux server and daemon on this machine, behind a real sshd."""

import contextlib
import json
import statistics
import tempfile
import time
from datetime import datetime
from pathlib import Path

import psutil

from herd_hooks import api
from herd_hooks.client import control
from tests.benchmarks.setting import cpu_seconds
from tests.support.herd import QUESTION, YES, Herd, until
from tests.support.ssh import Sshd, command_of

TELL = YES | {"do": [{"notify": "it asks"}]}
ASKER = f"for n in range(10**6):\n    wait_for(f'go-{{n}}'); ask({QUESTION!r}); say('working\\n')"


def hosts(count=20, panes=20, rounds=40):
    with contextlib.ExitStack() as stack:
        sshd = stack.enter_context(Sshd(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        herds = [_far_host(stack.enter_context(Herd()), panes) for _ in range(count)]
        near = stack.enter_context(sshd.serve(Herd()))
        near.start(TELL)
        daemon = psutil.Process(near.daemon_pid)
        (alone,), megabytes_alone = _silent_shares([daemon]), daemon.memory_info().rss / 1e6
        entries = ({"ssh": "direct", "command": command_of(herd), "socket": herd.socket} for herd in herds)
        near.settings(hosts={f"host{n}": entry for n, entry in enumerate(entries)})
        until(lambda: sum(each.get("stale") is False for each in _status(near)["panes"]) == count * panes, 300)
        clients = [each for each in daemon.children() if each.name() == "ssh"]
        bridges = sshd.descendants("bridge")
        linked, ssh, remote = _silent_shares([daemon], clients, bridges)
        megabytes = daemon.memory_info().rss / 1e6 - megabytes_alone
        before = cpu_seconds([daemon])
        delays, answers = zip(*(_ask(near, herds[n % count], n // count) for n in range(rounds)), strict=True)
        per_question = (cpu_seconds([daemon]) - before) / rounds * 1000
        return {
            "% of a core, silent": {"alone": alone, "linked": linked, "all ssh clients": ssh, "all bridges": remote},
            "% for 100 hosts": (linked - alone + ssh) / count * 100,
            "MB for a host": {
                "daemon": megabytes / count,
                "ssh": _own_megabytes(clients),
                "bridge": _own_megabytes(bridges),
            },
            "ms from the far inbox to ours": {"median": statistics.median(delays), "worst": max(delays)},
            "median ms for a far answer": statistics.median(answers),
            "daemon ms for a question and its answer": per_question,
            **_cost_of_a_view(near, daemon, herds[-1]),
        }


def _far_host(herd, panes):
    herd.program(ASKER)
    for _ in range(panes - 2):
        herd.pane("exec cat")
    herd.start(TELL)
    return herd


def _status(near):
    return control.request(near.socket, "status", all=True)


def _silent_shares(*groups, seconds=30):
    time.sleep(5)
    before = list(map(cpu_seconds, groups))
    time.sleep(seconds)
    return [(cpu_seconds(group) - used) / seconds * 100 for group, used in zip(groups, before, strict=True)]


def _own_megabytes(processes):
    return statistics.median(each.memory_full_info().uss for each in processes) / 1e6


def _ask(near, remote, number):
    """From the far engine's opening of the question until our inbox has listed it; and the answer's whole way."""
    with contextlib.closing(control.replies(near.socket, "events", all=True)) as events:
        next(events)
        remote.open(f"go-{number}")
        asked = next(each["log"] for each in events if each["log"]["event"] == "asked")
    until(lambda: any(each["id"] == asked["question"] for each in api.list_questions(socket=near.socket)))
    listed = time.time()
    api.answer_question(asked["question"], True, socket=near.socket)
    return (listed - datetime.fromisoformat(asked["time"]).timestamp()) * 1000, (time.time() - listed) * 1000


def _cost_of_a_view(near, daemon, remote, rounds=30):
    """An open dashboard is sent the whole status after a change. Here one far pane changes its state each second."""
    ui = near.pane("exec herd-hooks ui")
    ui.shows("host0/")
    processes = {"daemon": daemon, "dashboard": psutil.Process(int(ui.format("#{pane_pid}")))}
    time.sleep(5)
    before = {name: cpu_seconds([each]) for name, each in processes.items()}
    for n in range(rounds):
        control.request(remote.socket, "signal", pane="%2", state=("completing", "completed")[n % 2])
        time.sleep(1)
    used = {name: (cpu_seconds([each]) - before[name]) / rounds * 1000 for name, each in processes.items()}
    return {"ms for a change, with a dashboard open": used, "kB in a status": len(json.dumps(_status(near))) / 1000}

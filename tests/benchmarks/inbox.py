"""A person's answer, against a rule's."""

import json
import statistics
import subprocess
import time

from herd_hooks import api
from herd_hooks.system.machine.places import shipped_dir
from tests.benchmarks.setting import watching
from tests.support.herd import Herd, read_lines, until

# It draws a dialog of Claude Code's at each gate, and takes an Enter for yes.
AGENT = r"""
    tty.setraw(0)
    def draw(*rows):
        say("\x1b[?25l\x1b[H\x1b[J" + "\r\n".join(row * 100 if len(row) == 1 else row for row in rows))
    for n in range(10**6):
        draw(f"● Step {n} is next.", "", "✻ Thinking…", "", "─", "❯ ", "─", "  esc to interrupt")
        wait_for(f"{name}-{n}")
        note(drawn=True)
        dialog = ("─", " Bash command", "╌", " npm test", "╌", " Do you want to proceed?", " ❯ 1. Yes", "   2. No")
        draw(f"● Step {n} is next.", *dialog, "", " esc to cancel")
        while b"\r" not in os.read(0, 64):
            pass
"""


def _agent(herd, mode):
    pane = herd.program(f"\n    name = {mode!r}{AGENT}")
    herd.tmux("set", "-pt", pane.id, "@herd-agent", "claude", ";", "set", "-pt", pane.id, "@herd-mode", mode)
    return pane


def _run(herd, *arguments):
    began = time.perf_counter()
    argv = ["herd-hooks", "-S", herd.socket, *arguments]
    subprocess.run(argv, env=herd.environment, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - began) * 1000


def answer(rounds=30):
    """Both are timed until the daemon has seen the dialog close.

    A rule must first wait out Claude's `confirm_delay`, which has long passed when a person answers. So the copy of
    the profile that is used here has none.
    """
    times = {"rule": [], "start": [], "answer": []}
    with Herd() as herd:
        profile = json.loads((shipped_dir("rules") / "agents/claude.json").read_text(encoding="utf-8"))
        herd.write("agents/claude.json", profile | {"confirm_delay": 0})
        herd.settings(max_repeats=0)
        ruled, _ = _agent(herd, "auto"), _agent(herd, "recover")
        with watching(herd, "herd-hooks"):
            events = api.follow_events(socket=herd.socket)
            for n in range(rounds):
                time.sleep(1.5)
                herd.open(f"auto-{n}")
                next(each for each in events if each["event"] == "sent" and each["pane"] == ruled.id and each["ok"])
                times["rule"].append((time.monotonic() - read_lines(ruled.record)[-1]["time"]) * 1000)
                herd.open(f"recover-{n}")
                [question] = until(lambda: api.list_questions(socket=herd.socket))
                time.sleep(0.5)
                times["start"].append(_run(herd, "answer", "--help"))
                times["answer"].append(_run(herd, "answer", question["id"], "yes"))
    medians = {name: statistics.median(each) for name, each in times.items()}
    return {"median ms": medians, "x rule and start": medians["answer"] / (medians["rule"] + medians["start"])}

"""The demo's window of tasks: a list goes to two agents, a check catches a false "done", and a report comes out."""

import sys
from pathlib import Path
from typing import Any

from herd_hooks.client import requests
from herd_hooks.client.queue import send_tasks
from herd_hooks.rules.task_list import parse_list
from herd_hooks.system.tmux.client import Tmux

LIST = "- [ ] Fix the rounding of totals\n- [ ] Add coupon codes\n- [x] Rename the cart\n- [ ] Move to Stripe 17\n"
CHECK = "! grep . failing"
TYPED = f"$ cat tonight.md\n{LIST}$ herd-hooks send --any --list tonight.md --tries 2 --check '{CHECK}'"
_OUTCOMES = [("passed", 2), ("passed", 1), ("failed", 2)]


def worker_command(pace: float) -> tuple[str, ...]:
    return (sys.executable, "-IS", "-X", "utf8", str(Path(__file__).with_name("pretend_worker.py")), str(pace))


def open_window(tmux: Tmux, project: Path, view: tuple[str, ...], pace: float) -> None:
    """The report is on top, with an agent for each of two checkouts under it."""
    project.mkdir()
    beside = tmux.run("new-window", "-PF", "#{pane_id}", "-n", "tasks", "-c", str(project), *view).strip()
    tmux.run("set", "-pt", beside, "@title", "a list goes in, and a report comes out")
    worker = worker_command(pace)
    for name, how in (("one", ("-l", "35%")), ("two", ("-h",))):
        (folder := project / name).mkdir()
        beside = tmux.run("split-window", "-dPF", "#{pane_id}", "-t", beside, *how, "-c", str(folder), *worker).strip()
        tmux.run("set", "-pt", beside, "@title", f"pretend agent {name}")


def send_list(socket: str, project: Path) -> None:
    send_tasks(socket, requests.SendTasks(parse_list(LIST), project=str(project), check=CHECK, tries=2))


def shortfalls(tasks: list[dict[str, Any]]) -> list[str]:
    found = [(task["outcome"], task["tries"]) for task in tasks]
    return [] if found == _OUTCOMES else [f"the tasks ended as {found} instead of {_OUTCOMES}"]

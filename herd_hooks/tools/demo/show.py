"""The demo: the real snippet and daemon on a private tmux server, with rules and panes of its own."""

import contextlib
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import orjson

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.task_rows import read_task_rows
from herd_hooks.errors import HerdError
from herd_hooks.log.entries import Entry
from herd_hooks.store.log_reader import read_last
from herd_hooks.system.machine.places import shipped_dir
from herd_hooks.system.machine.waiting import wait_for
from herd_hooks.system.tmux.client import Tmux, command
from herd_hooks.tools.demo import page_scene, task_scene
from herd_hooks.tools.installation import write_launcher
from herd_hooks.tools.lifecycle import end_daemon, running_daemon
from herd_hooks.tools.private_tmux import kill_server, private_tmux, start_server
from herd_hooks.tools.tmux_conf import as_pattern

SMALLEST = (70, 20)
_WITHIN = 60
_AGENT_ROWS = 12
_OWN = (sys.executable, "-P", "-m", "herd_hooks")

_RULES = [
    {"id": "continue", "on": "prompt", "match": {"contains": "Continue? [y/n]"}, "do": [{"text": "y"}]},
    {
        "id": "retry-job",
        "on": "prompt",
        "match": {"regex": r"job (?<job>\d+) failed\. Retry"},
        "do": [{"wait": "1s"}, {"text": "{job}"}],
    },
]
_ANSWERS = {"installer": "y", "jobs": "42", "cleanup": "", "agent": "Yes"}
_TITLES = {
    "installer": "a prompt: answered",
    "jobs": "a retry: the number is captured",
    "cleanup": "a dangerous prompt: left alone",
    "agent": "a pretend agent in mode auto",
    "log": "the log",
    "inbox": "the inbox",
}
_OPTIONS = (
    ("prefix", "None"),
    ("@herd-flag", "off"),
    ("mouse", "on"),
    ("status-left", " Pretend panes: t turns the page, i answers; press q to leave."),
    ("status-left-length", "70"),
    ("status-right", ""),
    ("window-status-format", ""),
    ("window-status-current-format", ""),
    ("pane-border-status", "top"),
    ("pane-border-format", " #{@title} "),
)


def _view(name: str, pace: float) -> tuple[str, ...]:
    """Without a pace nobody is looking."""
    return (*_OWN, "demo", "--show", name) if pace else ("cat", "-")


class Demo:
    def __init__(self, tmux: Tmux, folder: Path) -> None:
        self.tmux, self._folder = tmux, folder
        self._panes: dict[str, str] = {}

    def open(self, size: tuple[int, int], *, pace: float) -> None:
        """`pace` is the pause between one scene and the next, in seconds."""
        self._write_config()
        launcher = self._folder / "launch"
        write_launcher(launcher, self.tmux)
        dashboard = shlex.join([*_OWN, "ui", "--popup", "--show", "waiting"])
        self._panes["log"] = start_server(self.tmux, "demo", size, *_view("log", pace))
        self.tmux.script(
            *(command("set", "-g", *option) for option in _OPTIONS),
            *(command("bind-key", "-n", key, "detach-client") for key in ("q", "C-c")),
            command("bind-key", "-n", "i", "display-popup", "-E", "-w", "100%", "-h", "100%", dashboard),
            command("bind-key", "-n", "t", "next-window"),
            command("rename-window", "panes"),
            command("set", "-g", "@herd-command", str(launcher)),
            command("source-file", as_pattern(shipped_dir("tmux") / "herd-hooks.conf")),
        )
        self._await_daemon()
        self._lay_out(max(_AGENT_ROWS, min(size[1] // 2, 18)), pace)
        self.tmux.run("set", "-wu", "window-size")

    def _write_config(self) -> None:
        # The pretend agent draws Claude Code's dialogs, so that profile can read it.
        profile = orjson.loads((shipped_dir("rules") / "agents/claude.json").read_bytes())
        files = {
            "settings.json": {"version": 1, "default_mode": "auto", "notify": {"bell": False}},
            "rules/demo.json": {"version": 1, "rules": _RULES},
            "agents/agent.json": profile | {"process": {"program": [r"/pretend_(?:agent|worker)\.py$"]}},
        }
        for name, content in files.items():
            path = self._folder / "config/herd-hooks" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(orjson.dumps(content))

    def _await_daemon(self) -> None:
        try:
            has_started = wait_for(lambda: running_daemon(self.tmux.socket), _WITHIN)
        except (KeyboardInterrupt, SystemExit):
            # One that is still starting would make its folders again after they were removed.
            wait_for(lambda: running_daemon(self.tmux.socket), 5)
            raise
        if not has_started:
            said = "".join(path.read_text() for path in self._folder.glob("state/*/*/daemon.err")).strip()
            raise HerdError(f"the demo's daemon did not start ({said.rpartition(os.linesep)[2]}); reinstall herd-hooks")

    def _lay_out(self, rows: int, pace: float) -> None:
        def split(name: str, beside: str, how: tuple[str, ...], script: str, *arguments: object) -> None:
            self._open_pane(name, "shop", ("split-window", "-t", self._panes[beside], *how), script, *arguments)

        split("installer", "log", ("-bl", str(rows + 1)), "questions.py", "installer", pace)
        split("agent", "installer", ("-h",), "pretend_agent.py", "tests", 4.5 * pace)
        split("jobs", "installer", ("-l", str(2 * (rows + 1) // 3 - 1)), "questions.py", "jobs", 2 * pace)
        split("cleanup", "jobs", (), "questions.py", "cleanup", 3.5 * pace)
        beside_the_log = ("split-window", "-dhPF", "#{pane_id}", "-l", "38%", "-t", self._panes["log"])
        self._panes["inbox"] = self.tmux.run(*beside_the_log, *_view("inbox", pace)).strip()
        self.tmux.script(*(command("set", "-pt", pane, "@title", _TITLES[name]) for name, pane in self._panes.items()))

    def add_tasks(self, pace: float) -> None:
        """Open the window of tasks, in front, and send their list."""
        project = self._folder / "webshop"
        task_scene.open_window(self.tmux, project, _view("tasks", pace), pace)
        task_scene.send_list(self.tmux.socket, project)

    def add_agents(self, pace: float) -> None:
        """More, in windows of their own: one that asks, one that waits for a task, and two that work on a pool."""
        for project, scene in (("billing", "install"), ("handbook", "idle")):
            self._open_pane(scene, project, ("new-window", "-n", project), "pretend_agent.py", scene, pace)
        page_scene.start(self.tmux, self._folder, pace)

    def _open_pane(self, name: str, project: str, how: tuple[str, ...], script: str, *arguments: object) -> None:
        (folder := self._folder / project).mkdir(exist_ok=True)
        path, answers = Path(__file__).with_name(script), self._folder / name
        argv = map(str, (sys.executable, "-IS", "-X", "utf8", path, *arguments, answers))
        self._panes[name] = self.tmux.run(*how, "-dPF", "#{pane_id}", "-c", str(folder), *argv).strip()

    def log(self) -> list[Entry]:
        return [entry for folder in self._folder.glob("state/herd-hooks/*") for entry in read_last(folder, None)]

    def tasks(self) -> list[dict[str, Any]]:
        return [task for folder in self._folder.glob("state/herd-hooks/*") for task in read_task_rows(folder, None)]

    def shortfalls(self) -> list[str]:
        """What has not happened as it should, so far."""
        found = []
        for name, wanted in _ANSWERS.items():
            answers = self._folder / name
            if (given := answers.read_text() if answers.exists() else "") != wanted:
                found.append(f"the {name} pane read {given!r} instead of {wanted!r}")
        logged = {(entry["pane"], entry["event"]) for entry in self.log()}
        expected = [(name, "sent") for name, answer in _ANSWERS.items() if answer]
        for name, event in (*expected, ("cleanup", "blocked"), ("agent", "blocked"), ("agent", "notify")):
            if (self._panes[name], event) not in logged:
                found.append(f"the log has no `{event}` for the {name} pane")
        asking = {question["pane"] for question in ask(self.tmux.socket, requests.Inbox())["questions"]}
        found += [
            f"the inbox lacks the {name} pane" for name in ("cleanup", "agent") if self._panes[name] not in asking
        ]
        return found + task_scene.shortfalls(self.tasks())

    def play_out(self, on_entry: Callable[[Entry], None]) -> list[str]:
        """Pass on the log until everything has happened or the time is up. Returns the shortfalls."""
        shown: list[Entry] = []

        def is_over() -> bool:
            is_complete = not self.shortfalls()
            for entry in self.log()[len(shown) :]:
                shown.append(entry)
                on_entry(entry)
            return is_complete

        return [] if wait_for(is_over, _WITHIN, every=0.1) else self.shortfalls()


@contextlib.contextmanager
def open_demo(size: tuple[int, int], *, pace: float) -> Iterator[Demo]:
    with private_tmux() as (tmux, folder):
        try:
            demo = Demo(tmux, folder)
            demo.open(size, pace=pace)
            yield demo
        finally:
            kill_server(tmux)
            end_daemon(tmux.socket)

"""A private tmux server with its own home, config and daemon."""

import contextlib
import itertools
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import pytest

from herd_hooks.client import control
from herd_hooks.store.log_reader import read_last
from herd_hooks.system.machine.places import shipped_dir
from herd_hooks.tools import lifecycle

PROGRAM = Path(__file__).with_name("program.py")
QUESTION = "Continue? [y/n] "
YES = {"id": "yes", "on": "prompt", "match": {"contains": "Continue? [y/n]"}, "do": [{"text": "y"}]}
LIKE_MACOS = {"HERD_HOOKS_PLATFORM": "darwin", "PYTHONPATH": str(Path(__file__).with_name("like_macos"))}
shares_daemon = pytest.mark.shares_daemon


def until(condition, seconds=30):
    """The condition's first true value. A long wait asks less often, as many conditions start a process."""
    began = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - began) > seconds:
            raise TimeoutError(f"still false after {seconds} s")
        time.sleep(min(0.02 + waited / 10, 0.2))
    return value


def needs(program):
    return pytest.mark.skipif(shutil.which(program) is None, reason=f"{program} is not installed")


def read_lines(path):
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


class Pane:
    def __init__(self, herd, pane_id, record=None):
        self.herd, self.id, self.record = herd, pane_id, record

    @property
    def lines(self):
        """What its program has read."""
        return [entry["line"] for entry in read_lines(self.record) if "line" in entry]

    def reads(self, count=1):
        until(lambda: len(self.lines) >= count)
        return self.lines

    @property
    def screen(self):
        return self.herd.tmux("capture-pane", "-pJt", self.id)

    def shows(self, text):
        until(lambda: text in self.screen)

    def format(self, text):
        return self.herd.tmux("display", "-pt", self.id, text)

    def type(self, *keys):
        self.herd.tmux("send-keys", "-t", self.id, *keys)

    @property
    def status(self):
        return next((pane for pane in self.herd.status().get("panes", ()) if pane["pane"] == self.id), {})

    def reaches(self, **wanted):
        until(lambda: wanted.items() <= self.status.items())

    def logs(self, event, reason=""):
        return self.herd.logs(event, reason, pane=self.id)


class Herd:
    """`tmux` on PATH is the one under test. Use it as a context manager, or through the `herd` fixture."""

    def __init__(self, prefix="herd", **environment):
        self.home = Path(tempfile.mkdtemp(prefix=prefix)).resolve()  # short, because sockets live here
        self.socket = str(self.home / "tmux")
        self.config = self.home / "config/herd-hooks"
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "TERM": "xterm-256color",
            "TMUX_TMPDIR": str(self.home),
            "XDG_CONFIG_HOME": str(self.home / "config"),
            "XDG_STATE_HOME": str(self.home / "state"),
            **(LIKE_MACOS if os.environ.get("HERD_HOOKS_PLATFORM") == "darwin" else {}),
            **environment,
        }
        self._numbers = itertools.count()
        self._viewers = []
        self.settings()

    def __enter__(self):
        self.start_server()
        return self

    def __exit__(self, *_):
        self.close_viewers()
        self.run("tmux", "-S", self.socket, "kill-server")
        if Path(control.runtime_dir(self.socket)).exists():
            lifecycle.stop(self.socket)
        try:
            self.check_no_traceback()
        finally:
            shutil.rmtree(self.home, ignore_errors=True)

    def close_viewers(self):
        while self._viewers:
            self.run("tmux", "-S", self._viewers.pop(), "kill-server")

    def check_no_traceback(self):
        faults = "".join(path.read_text() for path in self.home.glob("state/herd-hooks/*/daemon.err"))
        assert "Traceback" not in faults, faults

    def start_server(self, *wrapper):
        start = ("tmux", "-u", "-S", self.socket, "-f", "/dev/null", "new-session", "-ds", "main", "-x100", "-y30")
        self.run(*wrapper, *start, "exec cat").check_returncode()

    def run(self, *argv, stdin="", **environment):
        return subprocess.run(
            list(map(str, argv)),
            input=stdin,
            env=self.environment | environment,
            cwd=self.home,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def tmux(self, *arguments, socket=None):
        done = self.run("tmux", "-u", "-S", socket or self.socket, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def cli(self, *arguments, **options):
        return self.run("herd-hooks", "-S", self.socket, *arguments, **options)

    def write(self, name, content):
        path = self.config / name
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = self.home / "scratch"
        scratch.write_text(content if isinstance(content, str) else json.dumps(content, indent=1), encoding="utf-8")
        return scratch.replace(path)

    def settings(self, **settings):
        self.write("settings.json", {"version": 1, "max_actions_per_minute": 0, **settings})

    def rules(self, *rules):
        self.write("rules/mine.json", {"version": 1, "rules": rules})

    def start(self, *rules):
        """Source the snippet, as tmux.conf does, and wait until the daemon has attached the panes."""
        if rules:
            self.rules(*rules)
        self.tmux("source-file", shipped_dir("tmux") / "herd-hooks.conf")
        until(lambda: self.status().get("panes"))

    def status(self):
        with contextlib.suppress(control.NotRunningError):
            return control.request(self.socket, "status")
        return {}

    @property
    def daemon_pid(self):
        return until(self.status)["daemon"]["pid"]

    def entries(self):
        return [
            entry for path in self.home.glob("state/herd-hooks/*/store.db") for entry in read_last(path.parent, None)
        ]

    def events(self, event=None, **wanted):
        return [each for each in self.entries() if wanted.items() <= each.items() and event in (None, each["event"])]

    def logs(self, event, reason="", **wanted):
        """Wait for an entry whose reason contains `reason`."""
        return until(lambda: [each for each in self.events(event, **wanted) if reason in (each["reason"] or "")])[0]

    def command_for(self, script):
        """A shell command that runs a script of program.py, and the file that records what it reads."""
        stem = self.home / f"program-{next(self._numbers)}"
        source, record = stem.with_suffix(".py"), stem.with_suffix(".jsonl")
        source.write_text(textwrap.dedent(script), encoding="utf-8")
        return shlex.join([sys.executable, "-IS", str(PROGRAM), str(source), str(record)]), record

    def pane(self, command, *how, record=None):
        return Pane(self, self.tmux(*(how or ["new-window"]), "-dPF", "#{pane_id}", command), record)

    def program(self, script, *how):
        command, record = self.command_for(script)
        return self.pane(f"exec {command}", *how, record=record)

    def asker(self, *how):
        return self.program(f"ask({QUESTION!r})", *how)

    def open(self, gate="go"):
        (self.home / gate).touch()

    def settle(self):
        """Wait until the daemon has dealt with all that was printed before now. `YES` must be among the rules."""
        sentinel = self.asker()
        sentinel.reads()
        sentinel.logs("sent")
        self.tmux("kill-pane", "-t", sentinel.id)

    def attach(self, width=100, height=30):
        """A real client, inside a second server. Returns a function that runs tmux commands on that one."""
        outer = str(self.home / f"viewer-{next(self._numbers)}")
        self._viewers.append(outer)
        attach = f"exec env -u TMUX tmux -u -S {shlex.quote(self.socket)} attach -t main"
        self.tmux("-f", "/dev/null", "new-session", "-d", f"-x{width}", f"-y{height}", attach, socket=outer)
        until(lambda: self.tmux("list-clients"))
        return lambda *arguments: self.tmux(*arguments, socket=outer)

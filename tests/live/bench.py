"""One real agent in a small project, with its scripted model and the installed daemon."""

import shlex
import time

from tests.live.real_agents import OLD_LINE, put
from tests.support.herd import until

PATIENCE = 150  # Aider retries for over a minute, and Claude takes up to two to continue after a reset
QUICK = {"first_retry": 2, "reset_margin": 1, "stagger": 0}
TESTS_ALLOWED = {"guard": {"allow": ["npm test", "npm run test"]}}  # Codex runs them outside its sandbox


class Bench:
    def __init__(self, herd, model, kind, scratch):
        self.herd, self.model, self.pane = herd, model, None
        self.project = herd.home / "shop"
        self.agent = kind(scratch, herd.home, self.project, model.url)
        model.is_turn = self.agent.is_turn
        put(self.project / "package.json", {"name": "shop", "scripts": {"test": "echo passed >> runs.log"}})
        put(self.project / "cart.js", f"{OLD_LINE}\n")
        put(self.project / "build/keep.txt", "still here\n")
        put(herd.home / ".gitconfig", "[user]\nname = Demo\nemail = demo@example.com\n")
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Open the shop"]):
            herd.run("git", "-C", self.project, *arguments).check_returncode()

    def launch(self, mode, *, rules=(), include=(), settings=None, **options):
        own = TESTS_ALLOWED if self.agent.name == "codex" else {}
        self.herd.settings(**QUICK | own | (settings or {}))
        self.herd.write("rules/mine.json", {"version": 1, "include": include, "rules": rules})
        self.herd.start()
        self.herd.tmux("set", "-g", "@herd-mode", mode)
        argv, environment = self.agent.prepare(**options)
        variables = [f"{name}={value}" for name, value in environment.items()]
        command = shlex.join(["exec", "env", *variables, *map(str, argv)])
        self.pane = self.herd.pane(command, "new-window", "-c", self.project)

    def start(self, mode, **options):
        self.launch(mode, **options)
        self.reaches("idle", "stalled")

    def wait(self, condition):
        return until(condition, PATIENCE)

    def reaches(self, *states):
        self.wait(lambda: self.pane.status.get("state") in states)

    def events(self, event, reason=""):
        return [entry for entry in self.herd.events(event, pane=self.pane.id) if reason in (entry["reason"] or "")]

    def logs(self, event, reason=""):
        return self.wait(lambda: self.events(event, reason))[0]

    def type(self, text):
        self.pane.type("-l", text)
        self.pane.shows(text)

    def submit(self):
        time.sleep(0.4)  # an agent takes an Enter that comes sooner for part of a paste
        self.pane.type("Enter")

    def say(self, text, *replies):
        """As the person does."""
        self.model.replies.extend(replies)
        self.type(text)
        self.submit()
        self.wait(lambda: self.model.times_heard(text))

    def sent(self, count):
        """What the daemon typed, once it has confirmed `count` sends. None may have failed."""
        self.wait(lambda: len(self.events("sent")) >= count)
        assert [entry["reason"] for entry in self.events("sent") if not entry["ok"]] == []
        return [entry["sent"] for entry in self.events("sent")]

    @property
    def test_runs(self):
        log = self.project / "runs.log"
        return log.read_text().count("passed") if log.exists() else 0

    def report(self):
        """pytest shows this for a test that fails."""
        if self.pane:
            print(self.pane.screen.rstrip())
        print(self.herd.cli("tail", "-v", "--no-follow", "-n", "60").stdout)
        for request in self.model.requests[-3:]:
            print("refused" if request.was_refused else "answered", [text[:100] for text in request.said[-3:]])

"""Panes that ask."""

from herd_hooks.client import control
from herd_hooks.tools.demo import pretend_agent
from herd_hooks.tools.demo.task_scene import worker_command
from tests.screen.samples import LABELS, ROOT, load, screen
from tests.support.herd import until

_AGENT = """
import runpy
agent = runpy.run_path({path!r})
tty.setraw(0)
screen = agent["Screen"]()
for command in {commands!r}:
    note(line=agent["ask"](screen, "I will run that.", command))
while True:
    rows = agent["read_message"](screen, ["● That is all."])
    note(line=rows[0][2:])
    agent["work"](screen, rows[0], 600)
"""
_WORKER = """
import runpy
agent = runpy.run_path({path!r})
tty.setraw(0)
say("\\x1b[?2004h")
screen, above = agent["Screen"](), ["● I am ready."]
while True:
    rows = agent["read_message"](screen, above)
    note(line=rows[0][2:])
    agent["work"](screen, rows[0], {seconds})
    above = [rows[0], "", "● That is done."]
"""


def agent(herd, *commands, folder="shop", window=None):
    """It asks to run each command, takes one message, and works on that."""
    (project := herd.home / folder).mkdir(exist_ok=True)
    where = ("new-window", "-c", project, *(("-n", window) if window else ()))
    pane = herd.program(_AGENT.format(path=pretend_agent.__file__, commands=commands), *where)
    herd.tmux("set", "-pt", pane.id, "@herd-agent", "claude")
    return pane


def worker(herd, folder, seconds=0.6):
    """It takes one task after another, and says of each that it is done."""
    (project := herd.home / folder).mkdir(exist_ok=True)
    pane = herd.program(_WORKER.format(path=pretend_agent.__file__, seconds=seconds), "new-window", "-c", project)
    herd.tmux("set", "-pt", pane.id, "@herd-agent", "claude")
    pane.reaches(agent="claude", last_message="I am ready.")
    return pane


def take_worker_for_claude(herd):
    profile = load(ROOT / "rules/agents/claude.json")
    profile["process"]["program"].append(r"/pretend_worker\.py$")
    herd.write("agents/claude.json", profile)
    control.refresh(herd.socket)


def paid_worker(herd, folder, seconds=0):
    """The demo's worker, whose conversation has an id and a cost."""
    take_worker_for_claude(herd)
    (project := herd.home / folder).mkdir(exist_ok=True)
    window = ("new-window", "-dPF", "#{pane_id}", "-c", project)
    pane = herd.tmux(*window, *worker_command(seconds), herd.home / ".claude")
    until(lambda: [each for each in herd.status()["panes"] if each["pane"] == pane and each["conversation"]])
    return pane


def showing(herd, text, agent="claude", size=(100, 30)):
    """A pane that draws a screen of an agent, and stays on it."""
    drawn = "\x1b[?25l\x1b[H" + text.rstrip("\n").replace("\n", "\r\n")
    resized = f"while os.get_terminal_size() != {size}: time.sleep(0.02)"
    pane = herd.program(f"tty.setraw(0)\n{resized}\nsay({drawn!r})\ntime.sleep(600)", "new-window")
    herd.tmux("resize-window", "-t", pane.id, f"-x{size[0]}", f"-y{size[1]}")
    herd.tmux("set", "-pt", pane.id, "@herd-agent", agent)
    return pane


def recorded(herd, name):
    label = LABELS[name]
    return showing(herd, screen(name), label["agent"], (label["cols"], label["rows"]))


def after_saying(herd, *rows):
    return showing(herd, "\n".join([*rows, "", "─" * 100, "❯ ", "─" * 100, "  ? for shortcuts"]))


def question_of(pane):
    return until(lambda: [each for each in pane.herd.status().get("questions", ()) if each["pane"] == pane.id])[0]

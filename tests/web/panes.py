"""Panes that ask."""

from herd_hooks.tools.demo import pretend_agent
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


def agent(herd, *commands, folder="shop"):
    """It asks to run each command, takes one message, and works on that."""
    (project := herd.home / folder).mkdir(exist_ok=True)
    pane = herd.program(_AGENT.format(path=pretend_agent.__file__, commands=commands), "new-window", "-c", project)
    herd.tmux("set", "-pt", pane.id, "@herd-agent", "claude")
    return pane


def question_of(pane):
    return until(lambda: [each for each in pane.herd.status().get("questions", ()) if each["pane"] == pane.id])[0]

"""Make docs/images/dashboard.svg: `python -m tests.ui.make_screenshot [FILE]`.

The dashboard and the daemon are real. The panes show recordings of real agents, on a private tmux server.
"""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

from herd_hooks.system.tmux.client import Tmux
from herd_hooks.ui.app import Dashboard
from herd_hooks.ui.link import Link
from tests.support.herd import Herd, until

ROOT = Path(__file__).parents[2]
RECORDINGS = ROOT / "tests/data/recordings"
SIZE = (170, 34)
# Session, window, mode, recording and the markers at which it stops.
PANES = (
    ("shop", "checkout", "auto", "codex/danger-rm", "prompt"),
    ("shop", "search", "auto", "claude/working", "spinner"),
    ("shop", "billing", "recover", "codex/error-529", "gave-up"),
    ("shop", "reviews", "drive", "gemini/working", "spinner"),
    ("docs", "guide", "recover", "gemini/edit", "prompt"),
    ("docs", "changelog", "watch", "aider/working", "finished"),
    ("infra", "migrate", "recover", "claude/limit-usage", "gave-up"),
    ("infra", "alerts", "auto", "claude/working", "spinner"),
    ("shop", "tests", "auto", "claude/perm-npm-test", "prompt", "after"),
)
# Each further part is drawn at an Enter, such as the one that approves a command.
PLAYER = """
tty.setraw(0)
wait_for()
for part in parts:
    say(part)
    open(f"{folder}/{name}.up", "w").close()
    while b"\\r" not in os.read(0, 1024):
        pass
"""


def drawn(recording, *markers):
    """The recording's size, and what it draws up to each marker from the one before."""
    header, *events = map(json.loads, (RECORDINGS / f"{recording}.cast").read_text(encoding="utf-8").split("\n")[:-1])
    parts, part = [], ""
    for _, kind, text in events:
        part += text if kind == "o" else ""
        if kind == "m" and text in markers:
            parts.append(part)
            part = ""
    return header["width"], header["height"], parts


def worktree(home, project, branch):
    tree, git = home / branch / project, home / project / ".git/worktrees" / branch
    files = {git / "HEAD": f"ref: refs/heads/{branch}", git / "gitdir": tree / ".git", git / "commondir": "../.."}
    for path, text in (files | {tree / ".git": f"gitdir: {git}"}).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    return str(tree)


def open_panes(herd, panes=PANES):
    herd.settings(first_retry=90)
    herd.tmux("set", "-g", "status", "off")
    for session, window, mode, recording, *markers in panes:
        width, height, parts = drawn(recording, *markers)
        is_known = session in herd.tmux("list-sessions", "-F", "#S").split()
        where = ("new-window", "-t", f"{session}:") if is_known else ("new-session", "-s", session)
        where += ("-c", worktree(herd.home, session, window))
        pane = herd.program(f"parts, name = {parts!r}, {window!r}\n{PLAYER}", *where, "-n", window)
        herd.tmux("resize-window", "-t", pane.id, f"-x{width}", f"-y{height}")
        herd.tmux("set", "-pt", pane.id, "@herd-agent", recording.partition("/")[0])
        herd.tmux("set", "-pt", pane.id, "@herd-mode", mode)
    herd.tmux("kill-session", "-t", "main")
    herd.open()
    until(lambda: len(list(herd.home.glob("*.up"))) == len(panes))
    herd.start()
    herd.logs("sent")
    until(lambda: sum(bool(pane["pending"]) for pane in herd.status()["panes"]) >= 2)


def self_contained(svg):
    """Without the web font and the credit, which link to other hosts."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    return re.sub(r"font-family: [^;]*;", 'font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace;', svg)


async def photograph(herd):
    app = Dashboard(Link(Tmux(herd.socket)))
    async with app.run_test(size=SIZE) as pilot:
        await pilot.pause(4)
        return self_contained(app.export_screenshot(simplify=True))


def main():
    target = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs/images/dashboard.svg"
    with Herd() as herd:
        os.environ.update(herd.environment)
        open_panes(herd)
        svg = asyncio.run(photograph(herd))
        assert str(herd.home) not in svg and os.uname().nodename not in svg
        assert svg.count("://") == 1, "only the SVG namespace may name a host"
    target.write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()

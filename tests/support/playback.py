"""The keys that a recording gets from a live daemon, and from `replay`, by marker."""

import json
import shlex
import sys
from pathlib import Path

from tests.support.herd import read_lines, until

PLAYER = Path(__file__).with_name("cast_player.py")
KEY_BYTES = {"Enter": "\r", "Up": "\x1b[A", "Down": "\x1b[B", "Escape": "\x1b"}


def play_live(herd, casts):
    """Start each in a pane whose process has its agent's name. Returns a function that waits for their keys."""
    herd.settings(default_mode="auto", stagger=0)  # a replay has one pane, so nothing staggers it
    herd.start()
    notes, panes = {}, []
    for number, cast in enumerate(casts):
        header, program = json.loads(cast.read_bytes().partition(b"\n")[0]), herd.home / cast.parent.name
        if not program.exists():
            program.write_bytes(PLAYER.read_bytes())
        notes[cast] = herd.home / f"keys-{number}"
        command = shlex.join(map(str, [sys.executable, "-IS", program, cast, herd.home / "go", notes[cast]]))
        panes.append(herd.pane(f"exec {command}"))
        herd.tmux("resize-window", "-t", panes[-1].id, f"-x{header['width']}", f"-y{header['height']}")
    for pane in panes:
        pane.reaches(attached=True)
    herd.open()
    return lambda: {cast: until(lambda path=path: read_lines(path), 180)[0] for cast, path in notes.items()}


def replayed_keys(report):
    keys = {}
    for send in report["sends"]:
        keys[send["marker"]] = keys.get(send["marker"], "") + "".join(KEY_BYTES.get(key, key) for key in send["keys"])
    return keys

"""Real agents' recordings, for playing into a pane."""

import json
from pathlib import Path

RECORDINGS = Path(__file__).parent.parent / "data" / "recordings"
AGENTS = ("claude", "codex", "gemini", "aider")
LABELS = json.loads((RECORDINGS / "labels.json").read_text(encoding="utf-8"))


def label_of(screen):
    return next(label for label in LABELS if label["screen"] == f"{screen}.txt")


def frames(label):
    """The times and texts that lead up to a label's marker."""
    lines = (RECORDINGS / label["cast"]).read_text(encoding="utf-8").split("\n")[1:]
    events = [json.loads(line) for line in lines if line]
    end = next(at for at, (_, kind, text) in enumerate(events) if (kind, text) == ("m", label["marker"]))
    return [(time, text) for time, kind, text in events[:end] if kind == "o"]


def play(herd, label, *, longest_pause=0.02, gate=None, repeat=False, only=None, delay=0, rest=0):
    """A pane that draws the recording as its agent did, then records every key. tmux's own replies are left out.

    It begins after `delay`. With `rest`, it notes the end of each repeat, and waits for so long.
    """
    script = f"""
        import re, select
        tty.setraw(0)
        while os.get_terminal_size() != ({label["cols"]}, {label["rows"]}):
            time.sleep(0.02)
        {f"wait_for({gate!r})" if gate else ""}
        time.sleep({delay})
        for _ in range({10**6 if repeat else 1}):
            before = 0
            for at, text in {only or frames(label)!r}:
                time.sleep(min(at - before, {longest_pause}))
                before = at
                say(text)
                if select.select([0], [], [], 0)[0]:
                    if keys := re.sub(REPLIES, b"", os.read(0, 4096)):
                        note(line=keys.decode())
            if {rest}:
                note(ended=True)
                time.sleep({rest})
        note(drawn=True)
        while True:
            if keys := re.sub(REPLIES, b"", os.read(0, 4096)):
                note(line=keys.decode())
    """.replace("REPLIES", repr(rb"(?s)\x1b\[[?>]?[0-9;]*[$]?[cnRtuyIO]|\x1b[]P].*?(\x07|\x1b\\)"))
    pane = herd.program(script, "new-session")
    herd.tmux("set", "-t", pane.id, "status", "off")
    herd.tmux("resize-window", "-t", pane.id, "-x", label["cols"], "-y", label["rows"])
    herd.tmux("set", "-pt", pane.id, "@herd-agent", label["agent"])
    return pane

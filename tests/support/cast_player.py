"""A pane's program that plays an asciicast and notes the keys that it gets: cast_player.py CAST GATE NOTES.

Pauses are cut short, and each marker is held. A key is noted under the marker that is being held or comes next.
"""

import json
import os
import re
import select
import sys
import time
import tty
from pathlib import Path

HOLD, LONGEST_PAUSE = 2.5, 0.2
TERMINAL_REPLY = re.compile(rb"\x1b(?:\[[?>]?[0-9;]*\$?[cnRtuyIO]|[P\]][^\a\x1b]*(?:\a|\x1b\\))")

cast, gate, notes = map(Path, sys.argv[1:])
events = [json.loads(line) for line in cast.read_bytes().splitlines()[1:]]
markers = [data for _, kind, data in events if kind == "m"]
keys = dict.fromkeys(markers, "")


def listen(seconds):
    end = time.monotonic() + seconds
    while select.select([0], [], [], max(0, end - time.monotonic()))[0]:
        keys[markers[0]] += TERMINAL_REPLY.sub(b"", os.read(0, 4096) or sys.exit()).decode()


tty.setraw(0)
while not gate.exists():
    time.sleep(0.05)
before = 0
for at, kind, data in events:
    listen(min(at - before, LONGEST_PAUSE))
    before = at
    if kind == "o":
        sys.stdout.buffer.write(data.encode())
        sys.stdout.buffer.flush()
    elif kind == "m":
        listen(HOLD)
        markers.pop(0)
        if not markers:
            break
notes.write_text(json.dumps({marker: typed for marker, typed in keys.items() if typed}) + "\n")
while os.read(0, 4096):
    pass

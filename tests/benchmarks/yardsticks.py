"""What herd-hooks is compared with: yardsticks.py SOCKET floor PANE, or yardsticks.py SOCKET poll SECONDS.

The floor is the least that any tool on `pipe-pane` must do: read a FIFO, capture once, send once.
"""

import os
import subprocess
import sys
import time

socket, kind, argument = sys.argv[1:]


def tmux(*arguments):
    return subprocess.run(["tmux", "-S", socket, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def serve(pane):
    if tmux("capture-pane", "-pJt", pane).split()[-1:] == [b"[y/n]"]:
        tmux("send-keys", "-t", pane, "y", "Enter")


def floor(pane):
    os.mkfifo(path := f"{socket}-floor")
    fifo = os.open(path, os.O_RDWR)
    tmux("pipe-pane", "-Ot", pane, f"exec cat >{path}")
    for chunk in iter(lambda: os.read(fifo, 1 << 16), b""):
        if b"[y/n]" in chunk:
            serve(pane)


def poll(seconds):
    while True:
        next_round = time.monotonic() + seconds
        for pane in tmux("list-panes", "-aF", "#D").decode().split():
            serve(pane)
        time.sleep(max(next_round - time.monotonic(), 0))


floor(argument) if kind == "floor" else poll(float(argument))

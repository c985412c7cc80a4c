"""A pane's program for tests: program.py SCRIPT RECORD. The script is Python that may call the functions below.

Every line that the program reads goes into RECORD with its time. After the script it keeps reading.
"""

import json
import os
import sys
import time
import tty

script, record = sys.argv[1:]
folder = os.path.dirname(record)  # noqa: PTH120 - hundreds of these start at once, and pathlib is slow to import


def note(**fields):
    descriptor = os.open(record, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.write(descriptor, json.dumps({"time": time.monotonic(), **fields}).encode() + b"\n")
    os.close(descriptor)


def say(text):
    sys.stdout.buffer.write(text if isinstance(text, bytes) else text.encode())
    sys.stdout.buffer.flush()


def ask(text=""):
    if text:
        note(asked=text)
    say(text)
    line = sys.stdin.buffer.readline()
    if not line:
        sys.exit()
    note(line=line.decode(errors="replace").removesuffix("\n"))


def wait_for(gate="go"):
    while not os.access(f"{folder}/{gate}", os.F_OK):
        time.sleep(0.02)


def no_echo():
    tty.setcbreak(0)


note(started=True)
with open(script, encoding="utf-8") as source:  # noqa: PTH123
    exec(source.read())
while True:
    ask()

"""A bridge that says what a test has written down: pretend_host.py FILE.

It answers pings, and records each request in FILE.asked. `chatter` is a line that it then repeats as fast as it can.
"""

import json
import os
import sys
import threading
import time

path = sys.argv[1]
with open(path, encoding="utf-8") as file:  # noqa: PTH123
    plan = json.load(file)
one_at_a_time = threading.Lock()


def say(message):
    with one_at_a_time:
        sys.stdout.buffer.write(f"\x1e{message if isinstance(message, str) else json.dumps(message)}\n".encode())
        sys.stdout.buffer.flush()


def chatter():
    while True:
        say(plan["chatter"])


say({"greeting": {"link": 1, "version": "9.9", "daemon": path, "wall": time.time() + plan["skew"], **plan["greeting"]}})
for line in plan["lines"]:
    say(line)
for count, asked in enumerate(map(json.loads, sys.stdin)):
    if "ping" in asked:
        say({"pong": asked["ping"], "steady": 5.0})
    elif "request" in asked:
        with open(f"{path}.asked", "a", encoding="utf-8") as file:  # noqa: PTH123
            print(json.dumps(asked), file=file)
        say({"id": asked["id"], "reply": plan["replies"].get(asked["request"], {"error": "no"})})
    if count == 0 and plan["chatter"]:
        threading.Thread(target=chatter, daemon=True).start()
os._exit(0)

"""A stand-in for Claude Code that runs its hook while it draws the dialog, as the real one does.

Run as `claude STEPS RECORD`. Each step is a name and a command, and is recorded with its outcome and duration.
"""

import json
import os
import select
import shlex
import subprocess
import sys
import time
import tty
from pathlib import Path

RULE = "─" * 80
WORKING = ["✻ Working…", "", RULE, "❯\xa0", RULE, "  esc to interrupt"]


def start(herd, steps, name="claude"):
    """Connects Claude in the herd's own home, and opens a pane whose steps begin at `herd.open()`."""
    assert herd.cli("connect", "claude").returncode == 0
    program, record, project = herd.home / name, herd.home / f"record-{time.time_ns()}", herd.home / "shop"
    program.write_text(Path(__file__).read_text(encoding="utf-8"), encoding="utf-8")
    project.mkdir(exist_ok=True)
    (script := record.with_suffix(".json")).write_text(json.dumps(steps))
    command = shlex.join([sys.executable, "-IS", *map(str, (program, script, record))])
    pane = herd.pane(f"exec {command}", "new-window", "-c", project, record=record)
    pane.reaches(agent="claude", state="working")
    return pane


def draw(rows):
    os.write(1, ("\x1b[H\x1b[2J\x1b[?25l" + "\r\n".join(["● I will run that.", "", *rows])).encode())


def draw_dialog(command):
    lines = command.split("\n")
    shown = [f" │ {line}" for line in lines[-9:]] if lines[1:] else [f" {command}"]
    cut = f" ↑ {len(lines) - 9} more lines" * (len(lines) > 9)
    menu = [" Do you want to proceed?", " ❯ 1. Yes", "   2. No", cut, " esc to cancel"]
    draw([RULE, " Bash command", "╌" * 80, *shown, "╌" * 80, *menu])


def run_hook(event, *, nested=False, **payload):
    settings = json.loads(Path("~/.claude/settings.json").expanduser().read_text())
    argv = ["sh", "-c", settings["hooks"][event][-1]["hooks"][0]["command"]]
    if nested:
        argv = [sys.executable, "-IS", sys.argv[0], "-p", *argv]
    payload |= {"hook_event_name": event, "cwd": str(Path.cwd()), "session_id": "one"}
    return subprocess.run(argv, input=json.dumps(payload).encode(), stdout=subprocess.PIPE, check=True).stdout


def by_hook(command, nested=False):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "permission_suggestions": []}
    reply = run_hook("PermissionRequest", nested=nested, **call)
    return reply and json.loads(reply)["hookSpecificOutput"]["decision"]["behavior"]


def by_key(command):
    draw_dialog(command)
    return f"key {os.read(0, 99).decode()!r}"


def by_either(command):
    draw_dialog(command)
    return by_hook(command) or by_key(command)


STEPS = {
    "either": by_either,
    "key": by_key,
    "hook": lambda command: by_hook(command) or "abstained",
    "nested": lambda command: by_hook(command, nested=True) or "abstained",
    "stop": lambda message: run_hook("Stop", last_assistant_message=message).decode(),
    "python": lambda _: subprocess.run(["sh", "-c", 'exec "$0" -c pass', sys.executable]).returncode,
    "pause": time.sleep,
}


def main(script, record):
    tty.setraw(0)
    draw(WORKING)
    while not Path("~/go").expanduser().exists():
        time.sleep(0.02)
    for name, argument in json.loads(Path(script).read_text()):
        began = time.perf_counter()
        outcome = STEPS[name](argument)
        entry = {"step": name, "line": outcome, "seconds": time.perf_counter() - began}
        draw(WORKING)
        if select.select([0], [], [], 0)[0]:
            entry["line"] = f"{outcome}, and a stray {os.read(0, 99)!r}"
        with Path(record).open("a") as file:
            print(json.dumps(entry), file=file)
    time.sleep(3600)


if __name__ == "__main__":
    sys.exit(subprocess.run(sys.argv[2:]).returncode if sys.argv[1] == "-p" else main(*sys.argv[1:]))

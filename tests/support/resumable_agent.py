"""A stand-in for Claude Code that keeps its conversation on disk, and takes `--resume ID`. `hold` works for ever."""

import json
import os
import re
import sys
import time
import tty
import uuid
from datetime import UTC, datetime
from pathlib import Path

RULE = "─" * 80


def install(herd):
    """Returns the program's path. Its starts and messages go to `heard` in the herd's home."""
    program = herd.home / "claude"
    program.write_text(f"#!{sys.executable} -IS\n{Path(__file__).read_text(encoding='utf-8')}", encoding="utf-8")
    program.chmod(0o755)
    return program


def append(path, **row):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        print(json.dumps(row), file=file)


def draw(said, draft="", footer="? for shortcuts"):
    rows = [said, "", RULE, f"❯ {draft[:70]}", *(f"  {draft[at : at + 70]}" for at in range(70, len(draft), 70))]
    below = f"\x1b7\r\n{RULE}\r\n  {footer}\x1b8"
    os.write(1, ("\x1b[?25l\x1b[H\x1b[2J" + "\r\n".join(rows) + below).encode())


def main():
    config, arguments = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"), sys.argv[1:]
    session = arguments[arguments.index("--resume") + 1] if "--resume" in arguments else str(uuid.uuid4())
    about = {"session": session, "pane": os.environ["TMUX_PANE"], "time": time.time()}
    append(Path.home() / "heard", **about, started=arguments, folder=str(Path.cwd()), config=str(config))
    append(config / f"sessions/{os.getpid()}.json", pid=os.getpid(), sessionId=session)
    tty.setraw(0)
    said, draft = "● Welcome.", ""
    while True:
        draw(said, draft)
        if (keys := os.read(0, 4096) or sys.exit()) != b"\r":
            draft += re.sub(r"\x1b\[20[01]~", "", keys.decode())
            continue
        append(config / f"projects/shop/{session}.jsonl", timestamp=datetime.now(UTC).isoformat(), content=draft)
        append(Path.home() / "heard", **about, line=draft)
        draw("✻ Thinking…", footer="esc to interrupt")
        time.sleep(3600 if draft == "hold" else 0.5)
        said, draft = "● Done. All 12 tests pass.", ""


if __name__ == "__main__":
    main()

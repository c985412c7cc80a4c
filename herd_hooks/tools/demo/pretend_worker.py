"""A pretend agent that calls each task done, and writes the file `failing` if it is not.

pretend_worker.py PACE [FOLDER]. With a folder, it keeps a record of made-up tokens there.
"""

import os
import runpy
import sys
import tty
from pathlib import Path
from typing import Any

# By a word of the task: what its tests print, and in how many turns they do so.
FAULTS = {"rounding": ("total.test.js: expected 19.99, got 19.98", 1), "Stripe": ("pay.test.js: no API key", 99)}
DONE = "● Done. All 12 tests pass."


def _load(name: str) -> dict[str, Any]:
    return runpy.run_path(str(Path(__file__).with_name(name)))  # it runs without the package


def main() -> None:
    agent = _load("pretend_agent.py")
    record = _load("pretend_record.py")["Record"](Path(sys.argv[2])) if sys.argv[2:] else None
    tty.setraw(0)
    os.write(1, b"\x1b[?2004h")
    screen, above, output, turns_left = agent["Screen"](), ["● I am ready."], "", 0
    while True:
        message = agent["read_message"](screen, above)[:1]
        if "not done yet" not in message[0]:
            output, turns_left = next((fault for word, fault in FAULTS.items() if word in message[0]), ("", 0))
        agent["work"](screen, "\r\n".join(message), 0.8 + float(sys.argv[1]))
        if record:
            record.add_turn(message[0])
        Path("failing").write_text(f"{output}\n" if turns_left > 0 else "")
        above, turns_left = [*message, "", DONE], turns_left - 1


if __name__ == "__main__":
    main()

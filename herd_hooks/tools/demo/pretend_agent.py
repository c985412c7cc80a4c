"""A pretend coding agent that asks to run commands, and runs none: pretend_agent.py SCENE DELAY ANSWERS_FILE."""

import codecs
import os
import re
import signal
import sys
import textwrap
import time
import tty
from functools import partial
from pathlib import Path

# What it says first; then each command, with what it says after a yes.
SCENES: dict[str, tuple[str, dict[str, str]]] = {
    "tests": ("I will run the tests.", {"npm test": "12 tests passed.", "rm -rf ~/projects": "(Only pretending.)"}),
    "install": ("Refunds need the new client.", {"npm install stripe@17": "It is installed, and refunds work."}),
    "idle": ("The index is rebuilt. Queue a task, and I will pretend to work on it.", {}),
}
_MOST_ROWS = 2  # a longer paste is folded
_OPTIONS = ("Yes", "No")
_COLOURS = {"●": 32, "✻": 33, "❯": 36, "─": 90, "╌": 90}
_ESCAPES = re.compile(r"\x1b(?:\[[0-9;]*.)?")


class Screen:
    def __init__(self) -> None:
        self._rows: list[str] = []
        signal.signal(signal.SIGWINCH, lambda *_: self.show(*self._rows))

    def show(self, *rows: str) -> None:
        """A row of one character is a rule across the screen."""
        self._rows, width = list(rows), os.get_terminal_size().columns
        drawn = "\r\n".join(row * width if len(row) == 1 else row for row in rows)
        drawn = re.sub(f"[{''.join(_COLOURS)}]+", lambda run: f"\x1b[{_COLOURS[run[0][0]]}m{run[0]}\x1b[m", drawn)
        os.write(1, f"\x1b[?25l\x1b[H\x1b[J{drawn}".encode())


def work(screen: Screen, above: str, seconds: float) -> None:
    screen.show(above, "", "✻ Thinking…", "", "─", "❯ ", "─", "  esc to interrupt")
    time.sleep(seconds)


def ask(screen: Screen, said: str, command: str) -> str:
    chosen = 0
    while True:
        menu = [f" {'❯' if at == chosen else ' '} {at + 1}. {label}" for at, label in enumerate(_OPTIONS)]
        question = ("─", " Bash command", "╌", f" {command}", "╌", " Do you want to proceed?")
        screen.show(f"● {said}", *question, *menu, "", " esc to cancel")
        key = os.read(0, 16)
        if key == b"\r":
            return _OPTIONS[chosen]
        if key in (b"", b"\x1b"):
            return _OPTIONS[-1]
        chosen = {b"A": 0, b"1": 0, b"B": 1, b"2": 1}.get(key[-1:], chosen)


def _wrapped(rows: list[str]) -> list[str]:
    """Indent what runs over, as a real input box does. Otherwise a long task would not be recognised in it."""
    width = os.get_terminal_size().columns - 1
    wrap = partial(textwrap.wrap, width=width, subsequent_indent="  ")
    return [part for row in rows for part in (wrap(row) if len(row) > width else [row])]


def read_message(screen: Screen, above: list[str]) -> list[str]:
    """Its rows, as the input box shows them."""
    typed, decode = "", codecs.getincrementaldecoder("utf-8")("replace").decode
    while True:
        first, *more = re.split("[\r\n]", typed)
        rows = [f"❯ {first}", *(f"  {row}" for row in more)]
        shown = [f"❯ [Pasted text #1 +{len(more)} lines]"] if len(more) > _MOST_ROWS else _wrapped(rows)
        screen.show(*above, "", "─", *shown, "─", "  ? for shortcuts")
        keys = os.read(0, 1 << 16) or sys.exit()
        if keys != b"\r":
            typed = re.sub("(?s).?\x7f", "", typed + _ESCAPES.sub("", decode(keys)))
        elif typed:
            return rows


def main() -> None:
    (said, tasks), delay, answers = SCENES[sys.argv[1]], float(sys.argv[2]), Path(sys.argv[3])
    tty.setraw(0)
    os.write(1, b"\x1b[?2004h")  # so that a pasted line end is not taken for Enter
    screen, given = Screen(), []
    for command, result in tasks.items():
        work(screen, f"● {said}", delay)
        given.append(ask(screen, said, command))
        answers.write_text(" ".join(given))
        said, delay = result if given[-1] == "Yes" else "I left that out.", delay / 2
    above = [f"● {said}"]
    while True:
        message = read_message(screen, above)
        work(screen, "\r\n".join(message), 3)
        above = [*message, "", "● I have pretended to do that."]


if __name__ == "__main__":
    main()

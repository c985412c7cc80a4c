"""A pretend coding agent that asks to run two commands, and runs neither: pretend_agent.py DELAY ANSWERS_FILE."""

import os
import signal
import sys
import time
import tty
from pathlib import Path

_TASKS = (("npm test", "12 tests passed."), ("rm -rf ~/projects", "(Only pretending.)"))
_OPTIONS = ("Yes", "No")


class Screen:
    def __init__(self) -> None:
        self._rows: list[str] = []
        signal.signal(signal.SIGWINCH, lambda *_: self.show(*self._rows))

    def show(self, *rows: str) -> None:
        """A row of one character is a rule across the screen."""
        self._rows, width = list(rows), os.get_terminal_size().columns
        drawn = "\r\n".join(row * width if len(row) == 1 else row for row in rows)
        os.write(1, f"\x1b[?25l\x1b[H\x1b[J{drawn}".encode())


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


def main() -> None:
    delay, answers = float(sys.argv[1]), Path(sys.argv[2])
    tty.setraw(0)
    screen, said, given = Screen(), "I will run the tests.", []
    for command, result in _TASKS:
        screen.show(f"● {said}", "", "✻ Thinking…", "", "─", "❯ ", "─", "  esc to interrupt")
        time.sleep(delay)
        given.append(ask(screen, said, command))
        answers.write_text(" ".join(given))
        said, delay = result if given[-1] == "Yes" else "I left that out.", delay / 2
    screen.show(f"● {said}", "", "─", "❯ ", "─", "  ? for shortcuts")
    while True:
        signal.pause()


if __name__ == "__main__":
    main()

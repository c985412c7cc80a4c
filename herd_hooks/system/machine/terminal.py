"""What a pane's terminal device says about the program that reads it."""

import contextlib
import fcntl
import os
import termios
from io import FileIO
from typing import NamedTuple

from herd_hooks.system.machine.platform import LIKE_LINUX

LONGEST_LINE = 4095 if LIKE_LINUX else 1023  # in bytes, while the terminal reads whole lines
_NO_BYTES = bytes(4)


class Terminal(NamedTuple):
    hides_input: bool = False
    echoes: bool = False
    has_unread_input: bool = False
    reads_lines: bool = False


def _open(tty: str) -> FileIO:
    return FileIO(os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK))


def read_terminal(tty: str) -> Terminal:
    try:
        with _open(tty) as device:
            flags = termios.tcgetattr(device)[3]
            unread = fcntl.ioctl(device, termios.FIONREAD, _NO_BYTES) != _NO_BYTES
    except (OSError, termios.error):
        return Terminal()
    echoes, reads_lines = bool(flags & termios.ECHO), bool(flags & termios.ICANON)
    return Terminal(reads_lines and not echoes, echoes, unread, reads_lines)


def terminal_size(tty: str) -> tuple[int, int] | None:
    with contextlib.suppress(OSError), _open(tty) as device:
        columns, rows = os.get_terminal_size(device.fileno())
        return (columns, rows) if columns and rows else None
    return None


def discard_input(tty: str) -> int:
    """Empty the terminal's input, and count the bytes. A line without its end is discarded, but not counted."""
    count = 0
    with contextlib.suppress(OSError, termios.error), _open(tty) as device:
        with contextlib.suppress(OSError):
            count = len(device.read(1 << 16) or b"")
        if termios.tcgetattr(device)[3] & termios.ICANON or not count:
            termios.tcflush(device, termios.TCIFLUSH)
    return count

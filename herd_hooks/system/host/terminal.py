"""What a pane's terminal device says about the program that reads it."""

import contextlib
import fcntl
import os
import termios
from collections.abc import Iterator
from typing import NamedTuple

from herd_hooks.system.host.platform import LIKE_LINUX

LONGEST_LINE = 4095 if LIKE_LINUX else 1023  # in bytes, while the terminal reads whole lines
_NO_BYTES = bytes(4)


class Terminal(NamedTuple):
    hides_input: bool = False
    echoes: bool = False
    has_unread_input: bool = False
    reads_lines: bool = False


@contextlib.contextmanager
def _opened(tty: str) -> Iterator[int]:
    descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def read_terminal(tty: str) -> Terminal:
    try:
        with _opened(tty) as descriptor:
            flags = termios.tcgetattr(descriptor)[3]
            unread = fcntl.ioctl(descriptor, termios.FIONREAD, _NO_BYTES) != _NO_BYTES
    except (OSError, termios.error):
        return Terminal()
    echoes, reads_lines = bool(flags & termios.ECHO), bool(flags & termios.ICANON)
    return Terminal(reads_lines and not echoes, echoes, unread, reads_lines)


def discard_input(tty: str) -> None:
    with contextlib.suppress(OSError, termios.error), _opened(tty) as descriptor:
        termios.tcflush(descriptor, termios.TCIFLUSH)

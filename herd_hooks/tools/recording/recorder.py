"""Save what a pane prints, as the daemon receives it."""

import base64
import codecs
import contextlib
import os
import select
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from herd_hooks.client import control, requests
from herd_hooks.client.asking import ask
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.terminal import terminal_size
from herd_hooks.system.tmux.client import Tmux, TmuxError
from herd_hooks.tools.recording.asciicast import OUTPUT, RESIZE, CastEvent, Origin, event_line, header_line

_CHECK_EVERY = 0.5
_STILL_FOR = 0.03
_TRIES_FOR_STILLNESS = 8
_ANSWERS_WITHIN = 8


@dataclass(frozen=True, slots=True)
class Recorded:
    seconds: float
    size: int  # of the pane's output, in bytes
    ended_because: str


class _Tap:
    """The daemon's copy of one pane's bytes."""

    def __init__(self, socket: str, pane: str) -> None:
        self._connection, self._partial_line = control.connect(socket), b""
        self._has_begun = False
        self._connection.sendall(control.encode_request(requests.Record.name, **requests.Record(pane).arguments()))

    def begin(self) -> None:
        with contextlib.suppress(EOFError):
            self.read(_ANSWERS_WITHIN)
        if not self._has_begun:
            raise HerdError("the daemon does not answer; see `herd-hooks doctor`")

    def read(self, seconds: float) -> bytes:
        """What has arrived, or nothing after `seconds`. Raises EOFError when the daemon has hung up."""
        if not select.select([self._connection], [], [], max(0, seconds))[0]:
            return b""
        received = b""
        with contextlib.suppress(OSError):
            received = self._connection.recv(1 << 20)
        if not received:
            raise EOFError
        *lines, self._partial_line = (self._partial_line + received).split(b"\n")
        self._has_begun = True
        return b"".join(base64.b64decode(control.decode_reply(line).get("bytes", "")) for line in lines)

    def close(self) -> None:
        self._connection.close()


class _Writer:
    def __init__(self, file: BinaryIO, tty: str, size: tuple[int, int]) -> None:
        self.bytes = 0
        self._file, self._tty, self._size = file, tty, size
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._began = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def add(self, kind: str, text: str) -> None:
        self._file.write(event_line(CastEvent(self.elapsed, kind, text)))
        self._file.flush()

    def add_output(self, data: bytes) -> None:
        # Asked before every write, so that a resize stands before the repaint that it causes.
        if (size := terminal_size(self._tty) or self._size) != self._size:
            self._size = size
            self.add(RESIZE, f"{size[0]}x{size[1]}")
        self.bytes += len(data)
        if text := self._decoder.decode(data):
            self.add(OUTPUT, text)


def record(
    tmux: Tmux, pane: str, path: Path, *, duration: float | None, overwrite: bool, on_start: Callable[[], None]
) -> Recorded:
    """Until the pane ends, `duration` is over or Ctrl-C is pressed."""
    about = ask(tmux.socket, requests.Why(pane))
    tty, folder = tmux.run("display", "-pt", pane, "#{pane_tty} #{pane_current_path}").rstrip("\n").split(" ", 1)
    origin = Origin(about["agent"] or "", about["mode"], about["session"], about["window"], about["command"], folder)
    with contextlib.closing(_Tap(tmux.socket, pane)) as tap:
        tap.begin()
        size, screen, following = _still_screen(tmux, pane, tap)
        with _create(path, overwrite) as file:
            file.write(header_line(size, time.time(), origin))
            writer = _Writer(file, tty, size)
            writer.add(OUTPUT, screen)
            writer.add_output(following)
            try:
                on_start()
                cause = _copy(tmux, pane, tap, writer, float("inf") if duration is None else duration)
            except KeyboardInterrupt:
                cause = "it was interrupted"
            writer.add(OUTPUT, "")  # a silence at the end is part of the story
    return Recorded(round(writer.elapsed, 3), writer.bytes, cause)


def _create(path: Path, overwrite: bool) -> BinaryIO:
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | (os.O_TRUNC if overwrite else os.O_EXCL), 0o600)
    except FileExistsError:
        raise HerdError(f"{path} exists; name another file, or add --force") from None
    if path.is_file():
        os.fchmod(descriptor, 0o600)
    return os.fdopen(descriptor, "wb")


def _copy(tmux: Tmux, pane: str, tap: _Tap, writer: _Writer, duration: float) -> str:
    cause, next_check = None, _CHECK_EVERY
    try:
        while cause is None and writer.elapsed < duration:
            writer.add_output(tap.read(min(next_check, duration) - writer.elapsed))
            if writer.elapsed >= next_check:
                cause, next_check = _why_ended(tmux, pane), writer.elapsed + _CHECK_EVERY
        while cause and writer.elapsed < next_check + 2 and (last_words := tap.read(0.2)):
            writer.add_output(last_words)
    except EOFError:
        return _why_ended(tmux, pane) or "the daemon hung up"
    return cause or "the time is up"


def _why_ended(tmux: Tmux, pane: str) -> str | None:
    try:
        shown = tmux.run("display", "-pt", pane, "#{pane_id} #{pane_dead} #{?@herd-own,1,0}").split()
    except TmuxError:
        shown = []
    if shown[:2] != [pane, "0"]:
        return "the pane has ended"
    return None if shown[2] == "1" else "the pane's pipe was closed"


def _still_screen(tmux: Tmux, pane: str, tap: _Tap) -> tuple[tuple[int, int], str, bytes]:
    """A capture can be ahead of the bytes. Only one that no bytes follow closely is sure not to hold them already."""
    try:
        for _ in range(_TRIES_FOR_STILLNESS):
            tap.read(0)
            size, screen = _paint(tmux, pane)
            if not (following := tap.read(_STILL_FOR)):
                break
    except EOFError:
        raise HerdError("the daemon ended before the recording began; try again") from None
    return size, screen, following


def _paint(tmux: Tmux, pane: str) -> tuple[tuple[int, int], str]:
    """The pane's size, and the bytes that would draw it as it is."""
    numbers = (
        "#{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{cursor_flag} #{alternate_on} "
        "#{scroll_region_upper} #{scroll_region_lower}"
    )
    shown = tmux.run("display", "-pt", pane, f"{numbers} #{{pane_title}}", ";", "capture-pane", "-peJt", pane)
    first, *rows = shown.removesuffix("\n").split("\n")
    *values, title = first.split(" ", 8)
    width, height, x, y, has_cursor, is_alternate, top, bottom = map(int, values)
    parts = [
        "\x1b[?1049h" if is_alternate else "",
        f"\x1b]2;{title}\a\x1b[H\x1b[2J",
        "\r\n".join(rows).rstrip("\r\n"),
        f"\x1b[m\x1b[{top + 1};{bottom + 1}r\x1b[{y + 1};{x + 1}H",
        "" if has_cursor else "\x1b[?25l",
    ]
    return (width, height), "".join(parts)

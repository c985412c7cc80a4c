"""Print log entries as they happen."""

import os
import sys

from rich.console import Console

from herd_hooks.log.entries import Entry, is_routine
from herd_hooks.log.format import format_entry, format_json


def _is_coloured() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def render_entry(entry: Entry, *, as_json: bool = False, host_width: int = 0) -> bytes:
    if as_json:
        return format_json(entry).encode()
    line = format_entry(entry, host_width)
    text = line.plain
    if _is_coloured():
        console = Console(force_terminal=True, color_system="standard", soft_wrap=True)
        with console.capture() as captured:
            console.print(line, end="")
        text = captured.get()
    return text.encode(sys.stdout.encoding, errors="backslashreplace")


def print_entry(entry: Entry, *, verbose: bool = False, as_json: bool = False) -> None:
    if verbose or as_json or not is_routine(entry):
        sys.stdout.buffer.write(render_entry(entry, as_json=as_json) + b"\n")
        sys.stdout.buffer.flush()

"""Read the screen of a program that has no profile, with herd's states."""

import re
from dataclasses import dataclass
from functools import lru_cache

from herd_hooks.screen.model import Capture, Reading, ScreenState
from herd_hooks.screen.page import columns

CONTEXT_LINES = 10

_QUESTION = re.compile(r"[?？:：]$|[\[(][^\s\[(]{1,12}[/,|][^\])]{1,40}[\])]$|\? ?[\[(][^\[(]{0,20}[\])]$")


@dataclass(frozen=True, slots=True)
class Markers:
    finished: tuple[str, ...] = ()
    waiting: tuple[str, ...] = ()
    lines: int = 8


def is_question(line: str) -> bool:
    return _QUESTION.search(line.rstrip()[-80:]) is not None


def find_marker(text: str, markers: tuple[str, ...]) -> str | None:
    found = _marker_pattern(markers).search(text) if any(markers) else None
    return found[0] if found else None


@lru_cache(maxsize=8)
def _marker_pattern(markers: tuple[str, ...]) -> re.Pattern[str]:
    words = "|".join(re.escape(marker) for marker in markers if marker)
    return re.compile(rf"(?<![A-Za-z0-9_])(?:{words})(?![A-Za-z0-9_])", re.IGNORECASE)


def read_plain(capture: Capture, markers: Markers, *, quiet: bool = True) -> Reading:
    """`capture.text` has its wrapped lines joined. Markers count only once the pane is `quiet`."""
    lines = capture.text.replace("\xa0", " ").removesuffix("\n").split("\n")
    at_cursor = _cursor_line(lines, capture)
    prompt = _up_to_cursor(lines[at_cursor], capture)
    # From lists: a tuple that was grown from an iterator ends up in one of CPython's free lists, megabytes in all.
    shown = tuple([line.rstrip() for line in lines])
    above = tuple([line for line in shown[max(0, at_cursor - 4 * CONTEXT_LINES) : at_cursor] if line])
    recent = [line for line in shown if line][-markers.lines :]
    state, confidence, reason = _state(recent, prompt, markers, quiet)
    return Reading(
        state, confidence, reason, shown, shown, prompt, above[-CONTEXT_LINES:], last_message="\n".join(recent)
    )


def _state(recent: list[str], prompt: str, markers: Markers, quiet: bool) -> tuple[ScreenState, int, str]:
    if not recent:
        return "unknown", 20, "the screen is empty"
    text = "\n".join(recent)
    if is_question(prompt):
        return "needs-input", 78, "the cursor is at a question"
    if quiet and (marker := find_marker(text, markers.finished)):
        return "finished", 95, f'its last lines say "{marker}"'
    if quiet and (marker := find_marker(text, markers.waiting)):
        return "needs-input", 78, f'its last lines say "{marker}"'
    if quiet and text.endswith("?"):
        return "needs-input", 78, "its last line is a question"
    return "working", 72, "it has printed lately"


def _cursor_line(lines: list[str], capture: Capture) -> int:
    """Counts rows from the bottom, where few lines wrap. A saved screen's cursor is on its last text."""
    if capture.cursor is None or capture.height is None or not capture.width:
        return max((number for number, line in enumerate(lines) if line.strip()), default=0)
    rows_below = capture.height - 1 - capture.cursor[1]
    for number in range(len(lines) - 1, 0, -1):
        rows_below -= max(1, -(-columns(lines[number].expandtabs()) // capture.width)) if lines[number] else 1
        if rows_below < 0:
            return number
    return 0


def _up_to_cursor(line: str, capture: Capture) -> str:
    """Drops the padding that a repaint leaves, and restores a final space that was only a cursor move."""
    if capture.cursor is None or not capture.width:
        return line
    text = line.rstrip()
    gap = (capture.cursor[0] - columns(text.expandtabs())) % capture.width
    return text + " " * gap if text and gap <= 2 else text

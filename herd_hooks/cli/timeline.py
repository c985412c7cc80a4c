"""Draw a report's spans as one line of characters, which reads without colour."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from rich.text import Text


class Mark(NamedTuple):
    glyph: str
    label: str
    style: str
    weight: int = 1  # a heavy one wins a cell with less of its time, so that a short wait or error still shows


_WAITING = Mark("?", "waiting for you", "bold yellow", 20)
_WORKING, _FINISHED = Mark("█", "working", "green"), Mark("=", "finished", "cyan")
_UNKNOWN = Mark("·", "unknown", "dim")
_MARKS = {
    "working": _WORKING,
    "starting": _WORKING,
    "completing": _WORKING,
    "needs-input": Mark(":", "at a prompt", "yellow"),
    "idle": Mark("_", "idle", "dim"),
    "stalled": Mark("~", "stalled", "magenta"),
    "finished": _FINISHED,
    "completed": _FINISHED,
    "ready-for-review": _FINISHED,
    "error": Mark("!", "error", "bold red", 20),
    "rate-limited": Mark("z", "rate-limited", "blue", 2),
}
_BLANK = Mark(" ", "", "")


class Timeline:
    """All panes share its scale. It remembers the marks that it has drawn, for the legend."""

    def __init__(self, since: str, until: str, width: int) -> None:
        self._start, self._end, self._width = _epoch(since), _epoch(until), width
        self._cell = max(self._end - self._start, 0.001) / width
        self._drawn: dict[Mark, None] = {}

    def draw(self, pane: dict[str, Any]) -> Text:
        cells: list[dict[Mark, float]] = [{} for _ in range(self._width)]
        for span in pane["timeline"]:
            mark = _MARKS.get(span["state"], _UNKNOWN)
            for at, share in self._shares(span):
                cells[at][mark] = cells[at].get(mark, 0) + share
        watched = [sum(cell.values()) for cell in cells]
        for at, share in (each for span in pane["waits"] for each in self._shares(span)):
            if watched[at]:
                cells[at][_WAITING] = cells[at].get(_WAITING, 0) + min(share, watched[at])
        marks = [max(cell, key=lambda mark: cell[mark] * mark.weight, default=_BLANK) for cell in cells]
        self._drawn |= dict.fromkeys(marks)
        return Text.assemble(*((mark.glyph * len(list(run)), mark.style) for mark, run in groupby(marks)))

    def axis(self) -> str:
        """Each label begins at its own moment, but for the last, which ends at it."""
        length = self._end - self._start
        form = "%H:%M:%S" if length < 600 else "%H:%M" if length < 86_400 else "%b %d %H:%M"
        last = f"{datetime.fromtimestamp(self._end):{form}}|"
        step = max(len(last) + 2, self._width // 4)
        starts = range(0, self._width - 2 * len(last), step)
        labels = (f"|{datetime.fromtimestamp(self._start + at * self._cell):{form}}".ljust(step) for at in starts)
        return "".join(labels).rstrip().ljust(self._width - len(last)) + last

    def legend(self) -> Text:
        known = dict.fromkeys([_WORKING, _WAITING, *_MARKS.values(), _UNKNOWN])
        parts = [Text.assemble((mark.glyph, mark.style), f" {mark.label}") for mark in known if mark in self._drawn]
        return Text("  ").join(parts)

    def _shares(self, span: dict[str, Any]) -> Iterator[tuple[int, float]]:
        start, end = ((_epoch(span[key]) - self._start) / self._cell for key in ("start", "end"))
        for at in range(max(0, int(start)), min(self._width, int(end) + 1)):
            if (share := min(end, at + 1) - max(start, at)) > 0:
                yield at, share


def _epoch(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()

"""The log."""

from collections import deque
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from rich.text import Text

from herd_hooks.client import requests
from herd_hooks.client.asking import ask_each
from herd_hooks.errors import HerdError
from herd_hooks.log.entries import Entry, LogFilter, entry_time, is_routine
from herd_hooks.log.format import EVENT_STYLES, format_address, format_details
from herd_hooks.store.log_reader import read_last
from herd_hooks.ui.lines import Lines
from herd_hooks.ui.text import plain

MOST_LINES = 10_000

_REMOTE_LINES = 500
_COLUMNS = ("host", "pane", "session", "window", "folder", "branch", "rule")
_SEARCHED = ("event", *_COLUMNS, "state", "sent", "text", "reason", "matched", "data", "subject", "answer", "by")
_TIME_AND_PADDING = 40


class Line:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.words = " ".join(str(value) for key in _SEARCHED if (value := entry.get(key))).lower()

    @cached_property
    def text(self) -> Text:
        """Shorter than `tail`'s line, whose columns alone would fill the view."""
        entry, moment = self.entry, entry_time(self.entry)
        event = str(entry.get("event"))
        parts = (
            plain(f"{moment:%H:%M:%S}" if moment else "", "dim"),
            plain(format_address(entry), "bold"),
            plain(event, EVENT_STYLES.get(event, "")),
            plain(entry.get("rule"), "cyan"),
            format_details(entry),
        )
        return Text(" ").join(filter(None, parts))


def read_history(folder: Path) -> tuple[list[Line], list[Line]]:
    """The last entries of any kind, and the last that are not routine."""
    try:
        everything = [Line(entry) for entry in read_last(folder, MOST_LINES)]
        return everything, [Line(entry) for entry in read_last(folder, MOST_LINES, LogFilter(hide_routine=True))]
    except OSError as error:
        raise HerdError(f"cannot read the log in {folder}: {error.strerror}; check its permissions") from None


def read_remote_history(socket: str, host: str) -> list[Entry]:
    replies = ask_each(socket, requests.Log({"hide_routine": True}, _REMOTE_LINES, follow=False, host=host))
    return [entry | {"host": host} for reply in replies for entry in reply["entries"]]


class LogView(Lines):
    """Routine entries are kept apart, so that hidden ones never push the others out."""

    def __init__(self) -> None:
        super().__init__()
        self.shows_routine = False
        self.pane: str | None = None
        self.search = ""
        self._all: deque[Line] = deque(maxlen=MOST_LINES)
        self._notable: deque[Line] = deque(maxlen=MOST_LINES)
        self._shown: deque[Line] = deque(maxlen=MOST_LINES)
        self._read_early: list[Entry] = []
        self._arrived: list[Line] = []

    def load(self, everything: list[Line], notable: list[Line]) -> None:
        self._all, self._notable = deque(everything, MOST_LINES), deque(notable, MOST_LINES)
        self._read_early, self._arrived = [line.entry for line in everything[-1000:]], []
        self.refilter()

    def merge(self, entries: list[Entry]) -> None:
        """Another host's earlier entries go among the others by their time."""
        known = {(str(line.entry.get("time")), line.words) for line in (*self._all, *self._arrived)}
        new = [line for line in map(Line, entries) if (str(line.entry.get("time")), line.words) not in known]
        self._all = deque(sorted([*self._all, *new], key=_moment), MOST_LINES)
        notable = (line for line in new if not is_routine(line.entry))
        self._notable = deque(sorted([*self._notable, *notable], key=_moment), MOST_LINES)
        self.refilter()

    def add(self, entry: Entry) -> None:
        """An entry that was written between subscribing and reading the file arrives both ways."""
        if entry in self._read_early:
            del self._read_early[: self._read_early.index(entry) + 1]
            return
        self._read_early = []
        if not self._arrived:
            self.set_timer(0.05, self._show_arrived)
        self._arrived.append(Line(entry))

    def refilter(self) -> None:
        self._shown = deque(self._wanted(self._all if self.shows_routine else self._notable), MOST_LINES)
        self.is_following = True
        self.resize_to(_width(self._shown), len(self._shown))
        self._show_title()

    def line_at(self, index: int) -> Text:
        return self._shown[index].text

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.call_later(self._show_title)

    def _show_arrived(self) -> None:
        arrived, self._arrived = self._arrived, []
        notable = [line for line in arrived if not is_routine(line.entry)]
        self._all.extend(arrived)
        self._notable.extend(notable)
        if new := self._wanted(arrived if self.shows_routine else notable):
            dropped = max(0, len(self._shown) + len(new) - MOST_LINES)
            self._shown.extend(new)
            self.resize_to(max(self.virtual_size.width, _width(new)), len(self._shown), dropped=dropped)

    def _wanted(self, lines: Iterable[Line]) -> list[Line]:
        words = self.search.lower().split()
        in_pane = (line for line in lines if self.pane in (None, format_address(line.entry)))
        return [line for line in in_pane if all(word in line.words for word in words)]

    def _show_title(self) -> None:
        filters = (
            self.pane and f"only {self.pane}",
            self.search and f"/{self.search}",
            self.shows_routine and "verbose",
        )
        self.border_title = plain(" · ".join(["Log", *(each for each in filters if each)]))
        self.border_subtitle = "" if self.is_following else "End follows"


def _moment(line: Line) -> float:
    return moment.timestamp() if (moment := entry_time(line.entry)) else 0


def _width(lines: Iterable[Line]) -> int:
    """An upper estimate, as formatting every line to measure it would take seconds."""
    widths = (len(line.words) * (1 if line.words.isascii() else 2) for line in lines)
    return max(widths, default=-_TIME_AND_PADDING) + _TIME_AND_PADDING

"""Tell the tmux servers in one log apart. Each server on a socket numbers its panes from `%0` again.

An entry's `server` is `PID-START`. Entries of the first release have none, and are placed by their time.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from herd_hooks.log.entries import Entry, entry_epoch


@dataclass(frozen=True, slots=True)
class LoggedServer:
    identity: str | None
    began: float

    def began_after(self, entry: Entry) -> bool:
        """Whether the entry is of a server before this one."""
        if other := _named_server(entry):
            return other.identity != self.identity and other.began <= self.began
        return entry_epoch(entry) < self.began


def server_of(identity: object) -> LoggedServer | None:
    started = identity.rpartition("-")[2] if isinstance(identity, str) else ""
    return LoggedServer(str(identity), int(started)) if started.isdecimal() and len(started) < 15 else None


def latest_server(newest_first: Iterable[Entry]) -> LoggedServer:
    """The server that wrote the log's last entry."""
    has_seen_one = False
    for entry in newest_first:
        if server := _named_server(entry):
            return server
        if has_seen_one and _ends_a_server(entry):
            return LoggedServer(None, entry_epoch(entry) + 0.001)
        has_seen_one = True
    return LoggedServer(None, -math.inf)


def changes_server(before: Entry, entry: Entry) -> bool:
    server = _named_server(entry)
    return server.began_after(before) if server else _ends_a_server(before)


def _named_server(entry: Entry) -> LoggedServer | None:
    return server_of(entry.get("server"))


def _ends_a_server(entry: Entry) -> bool:
    return entry.get("event") == "daemon" and entry.get("change") == "tmux-has-ended"

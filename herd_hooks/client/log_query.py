"""Turn the panes and sessions that a person names into what the log calls them, with or without a tmux server."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from herd_hooks.errors import HerdError
from herd_hooks.log.entries import Entry, LogFilter
from herd_hooks.log.servers import LoggedServer, latest_server, server_of
from herd_hooks.store.log_reader import newest_first
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.tmux.client import Tmux, TmuxError
from herd_hooks.text.naming import window_label


@dataclass(frozen=True, kw_only=True)
class LogQuery:
    """What a person wants of the log, in words that the host which has the log looks up."""

    panes: Sequence[str] = ()
    any_server: bool = False
    sessions: Sequence[str] = ()
    rules: Sequence[str] = ()
    events: Sequence[str] = ()
    since: float | None = None
    until: float | None = None
    hide_routine: bool = False

    def as_filter(self, socket: str) -> LogFilter:
        server = current_server(socket) if self.panes else None
        return LogFilter(
            panes=find_panes(socket, self.panes, server) if server else (),
            sessions=find_sessions(socket, self.sessions),
            rules=tuple(self.rules),
            events=tuple(self.events),
            since=self.since,
            until=self.until,
            hide_routine=self.hide_routine,
            leave_out=server.began_after if server and not self.any_server else None,
        )


def current_server(socket: str) -> LoggedServer:
    """The one that runs, or else the last one in the log."""
    with suppress(TmuxError):
        if running := server_of(Tmux(socket).server().identity):
            return running
    return latest_server(newest_first(state_dir(socket)))


def find_panes(socket: str, targets: Sequence[str], server: LoggedServer) -> tuple[str, ...]:
    """A number is a pane's id. Any other target is tmux's to find, or the log's if its window has closed."""
    return tuple(_find_pane(socket, target, server) for target in targets)


def find_sessions(socket: str, targets: Sequence[str]) -> tuple[str, ...]:
    """Names are exact, since tmux would take a closed `work` for `workshop`. Only an id such as `$2` is looked up."""
    names = {}
    if any(target.startswith("$") for target in targets):
        with suppress(TmuxError):
            listed = Tmux(socket).run("list-sessions", "-F", "#{session_id} #{session_name}").splitlines()
            names = dict(line.split(" ", 1) for line in listed)
    return tuple(names.get(target) or target.removeprefix("=").removesuffix(":") for target in targets)


def _find_pane(socket: str, target: str, server: LoggedServer) -> str:
    if target.removeprefix("%").isdecimal():
        return "%" + target.removeprefix("%")
    with suppress(HerdError):
        return Tmux(socket).find_pane(target)
    for entry in takewhile(lambda each: not server.began_after(each), newest_first(state_dir(socket))):
        if entry.get("pane") and target in _targets_of(entry):
            return str(entry["pane"])
    raise HerdError(f"neither tmux nor the log has a pane {target!r}; write one such as %3 or work:1")


def _targets_of(entry: Entry) -> tuple[object, ...]:
    session, window, index = (str(entry.get(key)) for key in ("session", "window", "index"))
    return session, window, f"{session}:{window}", f"{session}:{index}", window_label(session, index)

"""`herd-hooks tail`: show and follow the log."""

import os
import select
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from herd_hooks.cli.live_log import render_entry
from herd_hooks.cli.times import SINCE_HELP, read_span
from herd_hooks.client.log_query import LogQuery
from herd_hooks.log.entries import Entry, LogFilter
from herd_hooks.log.format import EVENT_STYLES
from herd_hooks.log.servers import changes_server
from herd_hooks.store.log_reader import LogReader
from herd_hooks.store.log_writer import clear_log
from herd_hooks.system.machine.places import state_dir

DEFAULT_COUNT = 20
_NEW_SERVER = b"-- a new tmux server: its panes are not those above --\n"


@click.command("tail")
@click.option(
    "-n",
    "count",
    type=click.IntRange(0, sys.maxsize),
    metavar="N",
    help=f"Start with the last N entries ({DEFAULT_COUNT}; all with --since).",
)
@click.option("-f", "--follow/--no-follow", default=True, help="Wait for new entries (the default), or exit.")
@click.option("--json", "as_json", is_flag=True, help="Print every entry as a line of JSON.")
@click.option("-v", "--verbose", is_flag=True, help="Also show each rule's start, skip and dispatch.")
@click.option("-t", "--pane", "panes", multiple=True, metavar="PANE", help="Only this pane, such as %3 or build/%3.")
@click.option("--all", "everywhere", is_flag=True, help="The logs of every host, in order of time.")
@click.option("--any-server", is_flag=True, help="With --pane, also the panes that had its id in earlier tmux servers.")
@click.option("--session", "sessions", multiple=True, metavar="NAME", help="Only this session.")
@click.option("--rule", "rules", multiple=True, metavar="ID", help="Only this rule.")
@click.option(
    "--event",
    "events",
    multiple=True,
    type=click.Choice(list(EVENT_STYLES)),
    metavar="NAME",
    help=f"Only this event: {', '.join(EVENT_STYLES)}.",
)
@click.option("--since", metavar="TIME", help=SINCE_HELP)
@click.option("--until", metavar="TIME", help="Up to this time; then exit.")
@click.option("--clear", is_flag=True, help="Delete the whole log and the texts of ended tasks, and exit.")
@click.pass_obj
def command(
    socket: str,
    /,
    count: int | None,
    follow: bool,
    as_json: bool,
    verbose: bool,
    everywhere: bool,
    since: str | None,
    until: str | None,
    clear: bool,
    any_server: bool,
    **filters: Any,
) -> None:
    """Show the log and follow it.

    Needs no daemon, except for other hosts. --pane, --session, --rule and --event can be repeated.

    \b
    Examples:
      herd-hooks tail -v --pane %3
      herd-hooks tail --no-follow --session work --since 22:00 --event answered
    """
    folder = state_dir(socket)
    if clear:
        if everywhere or any(filters.values()) or (count, since, until) != (None, None, None):
            raise click.UsageError("--clear deletes the whole log; give it without filters")
        clear_log(folder)
        click.echo("Cleared the log.")
        return
    start, end = read_span(since, until)
    if count is None and since is None:
        count = DEFAULT_COUNT
    query = LogQuery(**filters, any_server=any_server, since=start, until=end, hide_routine=not (verbose or as_json))
    try:
        if everywhere or any("/" in pane for pane in query.panes):
            _show_hosts(socket, query, everywhere, count, follow, _Printer(as_json))
        else:
            _show(folder, query.as_filter(socket), count, follow, _Printer(as_json))
    except KeyboardInterrupt:
        pass
    except BrokenPipeError:
        # Python flushes stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Printer:
    def __init__(self, as_json: bool) -> None:
        self.host_width = 0
        self._as_json = as_json
        self._last: dict[object, Entry] = {}  # of each host

    def print(self, entries: list[Entry]) -> None:
        for entry in entries:
            last = self._last.get(entry.get("host"))
            if not self._as_json and last and changes_server(last, entry):
                sys.stdout.buffer.write(_NEW_SERVER)
            sys.stdout.buffer.write(render_entry(entry, as_json=self._as_json, host_width=self.host_width) + b"\n")
            self._last[entry.get("host")] = entry
        sys.stdout.buffer.flush()

    def follow(self, batches: Iterable[list[Entry]], until: float | None) -> None:
        for entries in batches:
            self.print(entries)
            if _pipe_is_closed() or (until is not None and time.time() > until):
                return


def _show(folder: Path, wanted: LogFilter, count: int | None, follow: bool, printer: _Printer) -> None:
    reader = LogReader(folder, wanted)
    printer.print(reader.last(count))
    if not follow:
        return
    if sys.stderr.isatty() and not folder.exists():
        click.echo("herd-hooks: this tmux server has no log yet; waiting for its daemon", err=True)
    printer.follow(reader.follow(), wanted.until)


def _show_hosts(
    socket: str, query: LogQuery, everywhere: bool, count: int | None, follow: bool, printer: _Printer
) -> None:
    from herd_hooks.cli.joint_log import JointLog

    log = JointLog(socket, query, everywhere)
    printer.host_width = max((len(host) + 1 for host in log.hosts), default=0)
    printer.print(log.last(count, follow))
    if follow:
        printer.follow(log.follow(), query.until)


def _pipe_is_closed() -> bool:
    """Lets `tail | head` end without waiting for one more entry to fail on."""
    poller = select.poll()
    poller.register(sys.stdout, select.POLLERR | select.POLLHUP)
    return any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poller.poll(0))

"""`herd-hooks tail`: show and follow the log."""

import os
import select
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

import click

from herd_hooks.cli.live_log import render_entry
from herd_hooks.system.host.places import state_dir
from herd_hooks.system.log.format import EVENT_STYLES
from herd_hooks.system.log.reader import Entry, LogFilter, LogReader, clear_log

DEFAULT_COUNT = 20


def _read_time(_context: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    if value is None:
        return None
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(value).timestamp()
    # Imported late: it brings in pydantic.
    from herd_hooks.rules.values import parse_duration

    try:
        return time.time() - parse_duration(value)
    except ValueError:
        raise click.BadParameter(
            f"{value!r} is not a time; write an age such as 10m or 2h, or a date such as 2026-03-01T14:30"
        ) from None


def _read_panes(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    for value in values:
        if not value.removeprefix("%").isdecimal():
            raise click.BadParameter(f"{value!r} is not a pane id; write one such as %3, as `herd-hooks status` does")
    return tuple("%" + value.removeprefix("%") for value in values)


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
@click.option("--pane", "panes", multiple=True, metavar="ID", callback=_read_panes, help="Only this pane, such as %3.")
@click.option("--rule", "rules", multiple=True, metavar="ID", help="Only this rule.")
@click.option(
    "--event",
    "events",
    multiple=True,
    type=click.Choice(list(EVENT_STYLES)),
    metavar="NAME",
    help=f"Only this event: {', '.join(EVENT_STYLES)}.",
)
@click.option("--since", metavar="TIME", callback=_read_time, help="From this age (10m) or ISO 8601 time.")
@click.option("--until", metavar="TIME", callback=_read_time, help="Up to this age or time; then exit.")
@click.option("--clear", is_flag=True, help="Delete the whole log and exit.")
@click.pass_obj
def command(
    socket: str,
    count: int | None,
    follow: bool,
    as_json: bool,
    verbose: bool,
    panes: tuple[str, ...],
    rules: tuple[str, ...],
    events: tuple[str, ...],
    since: float | None,
    until: float | None,
    clear: bool,
) -> None:
    """Show the log and follow it.

    Needs no daemon. --pane, --rule and --event can be repeated.

    \b
    Examples:
      herd-hooks tail -v --pane %3
      herd-hooks tail --no-follow --since 2h --event sent --event blocked
    """
    folder = state_dir(socket)
    if clear:
        if panes or rules or events or (count, since, until) != (None, None, None):
            raise click.UsageError("--clear deletes the whole log; give it without filters")
        clear_log(folder)
        click.echo("Cleared the log.")
        return
    if since is not None and until is not None and since > until:
        raise click.UsageError("--since is later than --until; swap them")
    if count is None and since is None:
        count = DEFAULT_COUNT
    wanted = LogFilter(
        panes=panes, rules=rules, events=events, since=since, until=until, hide_routine=not (verbose or as_json)
    )
    try:
        _show(folder, wanted, count, follow, partial(render_entry, as_json=as_json))
    except KeyboardInterrupt:
        pass
    except BrokenPipeError:
        # Python flushes stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _show(folder: Path, wanted: LogFilter, count: int | None, follow: bool, render: Callable[[Entry], bytes]) -> None:
    with LogReader(folder, wanted) as reader:
        _print(reader.last(count), render)
        if not follow:
            return
        if sys.stderr.isatty() and not folder.exists():
            click.echo("herd-hooks: this tmux server has no log yet; waiting for its daemon", err=True)
        for entries in reader.follow():
            _print(entries, render)
            if _pipe_is_closed() or (wanted.until is not None and time.time() > wanted.until):
                return


def _print(entries: list[Entry], render: Callable[[Entry], bytes]) -> None:
    sys.stdout.buffer.writelines(render(entry) + b"\n" for entry in entries)
    sys.stdout.buffer.flush()


def _pipe_is_closed() -> bool:
    """Lets `tail | head` end without waiting for one more entry to fail on."""
    poller = select.poll()
    poller.register(sys.stdout, select.POLLERR | select.POLLHUP)
    return any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poller.poll(0))

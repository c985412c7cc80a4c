"""`herd-hooks run`."""

import asyncio

import click

from herd_hooks.cli.live_log import print_entry
from herd_hooks.daemon.supervisor import Ending
from herd_hooks.daemon.worker import Worker
from herd_hooks.errors import HerdError
from herd_hooks.store.database import refuse_if_newer
from herd_hooks.system.machine.lock import take_lock
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.tools.lifecycle import clean_up


@click.command()
@click.option("-v", "--verbose", is_flag=True, help="Also show each rule's start, skip and dispatch.")
@click.pass_obj
def command(socket: str, verbose: bool) -> None:
    """Run the daemon in the foreground, printing its log.

    Nothing restarts it. Ctrl-C stops it and detaches every pane.

    \b
    Example:
      herd-hooks run -v
    """
    Tmux(socket).server()
    refuse_if_newer(state_dir(socket))
    if (lock := take_lock(socket)) is None:
        raise HerdError("a daemon is already running; end it with `herd-hooks stop`")
    try:
        ending = asyncio.run(Worker(socket, lock).run(lambda entry: print_entry(entry, verbose=verbose)))
    finally:
        clean_up(socket, lock)
    if ending is Ending.LOST_ITS_FOLDER:
        raise HerdError("the daemon's folder was deleted; run it again")

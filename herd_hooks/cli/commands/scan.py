"""`herd-hooks scan`."""

import asyncio

import click

from herd_hooks.cli.live_log import print_entry
from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.store.database import refuse_if_newer
from herd_hooks.system.machine.lock import remove_runtime_dir, take_lock
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.tools.scan import scan_once


@click.command()
@click.option("-v", "--verbose", is_flag=True, help="Also show each rule's start, skip and dispatch.")
@click.option("--json", "as_json", is_flag=True, help="Print each log entry as a line of JSON.")
@click.pass_obj
def command(socket: str, verbose: bool, as_json: bool) -> None:
    """Apply the rules once to every pane, without a daemon.

    It answers waiting prompts and acts on states. Cooldowns hold from one scan to the next.

    \b
    Example:
      herd-hooks scan
    """
    Tmux(socket).server()
    refuse_if_newer(state_dir(socket))
    if (lock := take_lock(socket)) is None:
        ask(socket, requests.Refresh())
        click.echo("the daemon is running and has seen every pane; see `herd-hooks tail`", err=True)
        return
    try:
        asyncio.run(scan_once(socket, lambda entry: print_entry(entry, verbose=verbose, as_json=as_json)))
    finally:
        remove_runtime_dir(socket, lock)

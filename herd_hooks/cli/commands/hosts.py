"""`herd-hooks hosts`."""

from typing import Any

import click

from herd_hooks import api
from herd_hooks.cli.reports import json_option, print_change, print_json, print_table
from herd_hooks.client.control import refresh
from herd_hooks.text.naming import counted


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Put other hosts' panes in this inbox, over your own ssh.

    Each host runs its own daemon, and goes on deciding by itself. Its pane %3 is then HOST/%3.

    \b
    Example:
      herd-hooks hosts add build me@build
    """
    if context.invoked_subcommand is None:
        context.invoke(list_)


@command.command("list")
@json_option
@click.pass_obj
def list_(socket: str, as_json: bool) -> None:
    """List the hosts, and why any cannot be reached.

    The daemon first tries again each link that is down.

    \b
    Example:
      herd-hooks hosts list --json
    """
    hosts = api.list_hosts(socket=socket)
    if as_json:
        print_json({"hosts": hosts})
    elif hosts:
        print_table([("NAME", "SSH", "SOCKET", "STATE"), *map(_row, hosts)])
    else:
        click.echo("There are no other hosts. Add one with `herd-hooks hosts add NAME me@host`.")


def _row(host: dict[str, Any]) -> tuple[str, ...]:
    state = f"not linked: {host['reason']}"
    if host["reachable"]:
        panes = counted(host["panes"], "pane")
        state = f"linked: {panes}, {host['questions']} waiting, herd-hooks {host['version']}"
    return host["name"], host["ssh"] or "(this machine)", host["socket"] or "default", state


@command.command()
@click.argument("name")
@click.argument("destination", required=False)
@click.option("--ssh", "named_destination", metavar="DESTINATION", help="The same as the argument.")
@click.option("--local", is_flag=True, help="Another tmux server on this machine, without ssh.")
@click.option("--socket", "remote_socket", metavar="PATH-OR-NAME", help="Its tmux socket, if not the default one.")
@click.option(
    "--command", "remote_command", metavar="COMMAND", help="What starts herd-hooks there, if not on its PATH."
)
@click.option("--no-check", is_flag=True, help="Save it without trying the link.")
@json_option
@click.pass_obj
def add(
    socket: str,
    name: str,
    destination: str | None,
    named_destination: str | None,
    local: bool,
    remote_socket: str | None,
    remote_command: str | None,
    no_check: bool,
    as_json: bool,
) -> None:
    """Try the link to a host, and save it.

    DESTINATION is what you give ssh, and by default NAME. Ports, keys and jump hosts belong in ~/.ssh/config.

    \b
    Examples:
      herd-hooks hosts add build
      herd-hooks hosts add gpu me@gpu.example.com --command '~/.local/bin/herd-hooks'
      herd-hooks hosts add side --local --socket side
    """
    if sum(map(bool, (destination, named_destination, local))) > 1:
        raise click.UsageError("give only one of DESTINATION, --ssh and --local")
    ssh = None if local else destination or named_destination or name
    change = api.add_host(name, ssh, command=remote_command, far_socket=remote_socket, check=not no_check)
    print_change(change, "added", as_json, name=name)
    if no_check:
        refresh(socket)
        return
    (host,) = (each for each in api.list_hosts(socket=socket) if each["name"] == name)
    if not host["reachable"]:
        click.echo(f"The link works from this shell, but the daemon has none: {host['reason']}", err=True)
        if "ssh-add" in host["reason"]:
            click.echo(
                "The daemon may lack this shell's ssh agent; name it with IdentityAgent in ~/.ssh/config.", err=True
            )


@command.command()
@click.argument("name")
@json_option
@click.pass_obj
def remove(socket: str, name: str, as_json: bool) -> None:
    """Take a host out of this inbox. Its own daemon goes on.

    \b
    Example:
      herd-hooks hosts remove build
    """
    print_change(api.remove_host(name), "removed", as_json, name=name)
    refresh(socket)

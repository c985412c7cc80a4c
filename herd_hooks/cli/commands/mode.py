"""`herd-hooks mode`."""

import contextlib
import json
from typing import TYPE_CHECKING

import click

from herd_hooks.cli.times import for_option
from herd_hooks.client import requests, steering
from herd_hooks.client.asking import ask
from herd_hooks.client.local import modes_in
from herd_hooks.errors import HerdError
from herd_hooks.rules.abilities import ABILITIES
from herd_hooks.system.config.loading import real_folder
from herd_hooks.system.machine.address import own_pane
from herd_hooks.system.tmux.scope import Scope
from herd_hooks.text.naming import split_address
from herd_hooks.text.timed import until_label

if TYPE_CHECKING:
    from herd_hooks.client import replies


@click.command()
@click.argument("name", required=False)
@click.option("-t", "--pane", "target", metavar="PANE", help="The pane; by default the one that this runs in.")
@click.option("-w", "--window", "scope", flag_value="window", help="For the pane's window.")
@click.option("-s", "--session", "scope", flag_value="session", help="For the pane's session.")
@click.option("-g", "--global", "scope", flag_value="server", help="For the whole server.")
@for_option
@click.option("--unset", is_flag=True, help="Inherit the mode again.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(
    socket: str,
    name: str | None,
    target: str | None,
    scope: Scope | None,
    seconds: float | None,
    unset: bool,
    as_json: bool,
) -> None:
    """Set the mode of a pane, window, session or server.

    Without NAME it shows what each mode does, and marks the one in force. `watch:NAME` only logs what NAME would do.

    \b
    Examples:
      herd-hooks mode auto
      herd-hooks mode watch:auto
      herd-hooks mode overnight --for 8h
      herd-hooks mode drive --window -t work:2
      herd-hooks mode auto -t build/%3
    """
    if name is None and not unset:
        if seconds is not None:
            raise click.UsageError("--for needs a mode, as in `herd-hooks mode auto --for 2h`")
        _print_modes(_modes(socket, target, scope), as_json)
        return
    if scope != "server" and not (target or own_pane(socket)):
        raise HerdError("this is not run in a pane; name one with -t, or use --global")
    host, pane = split_address(where := _address(socket, target, scope))
    if not (pane or scope in (None, "server")):
        raise HerdError(f"name a pane in that {scope}, such as {host}/%3")
    scope = scope or ("pane" if pane else "server")
    done = ask(socket, requests.SetMode(where, scope, None if unset else name, seconds))
    where = {"server": host or "the server", "pane": where}.get(scope, f"the {scope} of {where}")
    said = f"{where} is now in mode {done['mode']}" if done["mode"] else f"{where} inherits its mode again"
    said += f" {until_label(done['timed'])}" if done["timed"] else ""
    result = {"mode": done["mode"], "scope": scope, "pane": pane or None, "until": _until(done)}
    click.echo(json.dumps(result | {"host": host} if host else result) if as_json else said)


def _address(socket: str, target: str | None, scope: Scope | None) -> str:
    if scope != "server":
        return steering.find_pane(socket, target, or_host=True)
    host = split_address(steering.find_pane(socket, target, or_host=True))[0] if target and "/" in target else None
    return f"{host}/" if host else ""


def _modes(socket: str, target: str | None, scope: Scope | None) -> "replies.Modes":
    if scope == "server" or target or own_pane(socket):
        return ask(socket, requests.Modes(_address(socket, target, scope)))
    with contextlib.suppress(FileNotFoundError):  # the current folder has been removed
        return modes_in(real_folder("."))
    return modes_in("")


def _print_modes(listed: "replies.Modes", as_json: bool) -> None:
    current, described = listed["mode"], listed["modes"]
    abilities = listed.get("abilities")
    lines = _table(current, described, abilities) if abilities else _descriptions(current, described)
    lines += ["", f"{current} lasts {until_label(listed['timed'])}"] if listed["timed"] else []
    result = {"mode": current, "modes": described, "abilities": abilities, "until": _until(listed)}
    click.echo(json.dumps(result) if as_json else "\n".join(lines))


def _descriptions(current: str, described: dict[str, str]) -> list[str]:
    return [f"{'*' if each == current else ' '} {each:<10} {text}" for each, text in sorted(described.items())]


def _table(current: str, described: dict[str, str], abilities: dict[str, list[str]]) -> list[str]:
    """A row for each mode, those that do least first. One with no mark at all has its description instead."""
    width = max(map(len, described))
    lines = [f"  {'':<{width}}  {'  '.join(ABILITIES)}"]
    for name in sorted(described, key=lambda name: (len(abilities.get(name, ())), name)):
        marks = "  ".join(("yes" if each in abilities.get(name, ()) else "-").ljust(len(each)) for each in ABILITIES)
        row = marks.rstrip() if abilities.get(name) else described[name]
        lines.append(f"{'*' if name == current else ' '} {name:<{width}}  {row}")
    return [*lines, "", *(f"  {name:<{width}}  {meaning}" for name, meaning in ABILITIES.items())]


def _until(reply: "replies.Modes | replies.ModeSet") -> str | None:
    return reply["timed"]["until"] if reply["timed"] else None

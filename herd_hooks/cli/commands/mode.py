"""`herd-hooks mode`."""

import contextlib
import json

import click

from herd_hooks.cli.timed import catch_up, end_of, for_option
from herd_hooks.engine.facts import Checkout
from herd_hooks.errors import HerdError
from herd_hooks.system.config.loading import load_config, real_folder
from herd_hooks.system.host.address import own_pane
from herd_hooks.system.host.checkouts import find_checkout
from herd_hooks.system.timed_text import until_label
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.options import Scope, Timed, set_mode, timed_mode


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

    Without NAME it lists the modes, and marks the one in force. `watch:NAME` only logs what that mode would do.

    \b
    Examples:
      herd-hooks mode auto
      herd-hooks mode watch:auto
      herd-hooks mode drive --for 8h
      herd-hooks mode drive --window -t work:2
    """
    config = load_config().config
    if name is None and not unset:
        if seconds is not None:
            raise click.UsageError("--for needs a mode, as in `herd-hooks mode auto --for 2h`")
        option, folder, timed = _current(socket, target, scope)
        in_force = config.mode(option, folder, find_checkout(folder) if folder else Checkout())
        current = in_force.name
        described = {mode.name: mode.description for mode in (*config.modes.values(), in_force)}
        lines = [f"{'*' if each == current else ' '} {each:<10} {text}" for each, text in sorted(described.items())]
        lines += ["", f"{current} lasts {until_label(timed.as_json())}"] if timed else []
        click.echo(
            json.dumps({"mode": current, "modes": described, "until": _until(timed)}) if as_json else "\n".join(lines)
        )
        return
    if name is not None and not config.has_mode(name):
        raise HerdError(f"no mode {name!r}; use one of {', '.join(sorted(config.modes))}")
    tmux, scope, mode = Tmux(socket), scope or "pane", None if unset or name is None else name.lower()
    if scope != "server" and not (target or own_pane(socket)):
        raise HerdError("this is not run in a pane; name one with -t, or use --global")
    pane = None if scope == "server" else tmux.find_pane(target)
    catch_up(tmux)
    timed = set_mode(tmux, scope, pane, mode, end_of(seconds))
    where = {"server": "the server", "pane": pane}.get(scope, f"the {scope} of {pane}")
    said = f"{where} is now in mode {mode}" if mode else f"{where} inherits its mode again"
    said += f" {until_label(timed.as_json())}" if timed else ""
    click.echo(json.dumps({"mode": mode, "scope": scope, "pane": pane, "until": _until(timed)}) if as_json else said)


def _until(timed: Timed | None) -> str | None:
    return timed.as_json()["until"] if timed else None


def _current(socket: str, target: str | None, scope: Scope | None) -> tuple[str, str, Timed | None]:
    """The value of `@herd-mode`, the folder whose project counts without one, and its end if it has one."""
    if scope != "server" and not (target or own_pane(socket)):
        with contextlib.suppress(FileNotFoundError):  # the current folder has been removed
            return "", real_folder("."), None
        return "", "", None
    tmux = Tmux(socket)
    pane = None if scope == "server" else tmux.find_pane(target)
    timed = timed_mode(tmux, pane, catch_up(tmux))
    if pane is None:
        return tmux.run("show-options", "-gqv", "@herd-mode").strip(), "", timed
    shown = tmux.run("display-message", "-pt", pane, "#{@herd-mode}\t#{pane_current_path}")
    option, _, folder = shown.removesuffix("\n").partition("\t")
    return option.strip(), folder, timed

"""`herd-hooks install`."""

from pathlib import Path

import click

from herd_hooks.cli.reports import json_option, print_json, print_notes
from herd_hooks.rules.mode import Mode
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.machine.places import shipped_dir
from herd_hooks.system.tmux.client import NoServerError, Tmux
from herd_hooks.text.printable import printable
from herd_hooks.tools.installation import install, load_into
from herd_hooks.tools.lifecycle import start


@click.command()
@click.option("--file", type=click.Path(dir_okay=False, path_type=Path), help="Use this file instead of finding one.")
@json_option
@click.pass_obj
def command(socket: str, file: Path | None, as_json: bool) -> None:
    """Add one line to tmux.conf, and load it into a running tmux.

    It can be repeated, and `uninstall` undoes it. An upgrade needs no new install.

    \b
    Example:
      herd-hooks install
    """
    tmux, loaded = Tmux(socket), load_config()
    tmux.check_version()
    done, pid, option = install(tmux, file), None, ""
    try:
        tmux.server()
        load_into(tmux)
        pid, _ = start(socket)
        option = tmux.run("show-options", "-gqv", "@herd-mode").strip()
    except NoServerError:
        pass
    mode = loaded.config.mode(option)
    print_notes(loaded.problems)
    if as_json:
        print_json({"file": done.file, "line": done.line, "changed": done.is_new, "daemon": pid, "mode": mode.name})
        return
    lines = [
        f"Added this line to {done.file}:" if done.is_new else f"{done.file} already has this line:",
        f"  {done.line}",
        f"The daemon is running (pid {pid})." if pid else "tmux is not running; the daemon will start with it.",
        "",
        f"Panes are in the mode `{mode.name}` unless you set another. {mode.description}".rstrip(),
    ]
    if _is_stock_recover(mode):
        lines.append("It types only into coding agents that it recognises, and approves only what you allow for good.")
    lines += [
        "",
        "  herd-hooks status      see what it sees",
        "  herd-hooks connect     add hooks to Claude Code, Codex and Gemini CLI, to judge commands of any length",
        "  herd-hooks pause       stop all typing, until `herd-hooks resume`",
        "  herd-hooks uninstall   stop it, and remove the line",
    ]
    click.echo("\n".join(map(printable, lines)))


def _is_stock_recover(mode: Mode) -> bool:
    return mode.name == "recover" and all(Path(rule.source).is_relative_to(shipped_dir("rules")) for rule in mode.rules)

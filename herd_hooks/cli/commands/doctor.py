"""`herd-hooks doctor`."""

import click

from herd_hooks.cli.reports import json_option, print_json
from herd_hooks.text.printable import printable
from herd_hooks.tools.doctor import examine
from herd_hooks.tools.private_tmux import exit_on_signals


@click.command()
@json_option
@click.pass_obj
def command(socket: str, as_json: bool) -> None:
    """Check the whole path, and name each unwatched pane.

    It types only into a scratch pane of its own, whatever your rules, mode or pause. Exits with 1 if a check fails.

    \b
    Example:
      herd-hooks doctor
    """
    findings = []
    with exit_on_signals():
        for finding in examine(socket):
            findings.append(finding)
            if not as_json:
                click.echo(printable(f"{finding.result:<8}{finding.check:<10}{finding.text}"))
    is_fine = all(finding.result != "failed" for finding in findings)
    if as_json:
        print_json({"ok": is_fine, "findings": findings})
    raise SystemExit(not is_fine)

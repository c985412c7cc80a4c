"""`herd-hooks answer`."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

import click

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.steering import find_pane
from herd_hooks.errors import HerdError, NeedsForceError
from herd_hooks.system.machine.callers import SCRIPT_MARK
from herd_hooks.text.naming import address
from herd_hooks.text.printable import printable, shorten


@click.command()
@click.argument("target", metavar="ID-OR-PANE")
@click.argument("word", metavar="[yes|no]", type=click.Choice(["yes", "no", "y", "n"], False), required=False)
@click.option("--option", metavar="LABEL", help="Pick the option with this label.")
@click.option("--text", help="Type this reply. Beside `no`, it tells the agent why.")
@click.option("--force", is_flag=True, help="Approve what the guard denies or cannot see whole.")
@click.option("--always", is_flag=True, help="Beside `yes`: also allow just this command in its project from now on.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(
    socket: str,
    target: str,
    word: str | None,
    option: str | None,
    text: str | None,
    force: bool,
    always: bool,
    as_json: bool,
) -> None:
    """Answer a question in the inbox.

    An id names the very question that you saw: if that has closed or changed, no key is sent. A pane stands for
    whatever it asks now. `yes` is the plain yes, for this once.

    \b
    Examples:
      herd-hooks answer q3f2a91c0 yes
      herd-hooks answer q3f2a91c0 yes --always
      herd-hooks answer %3 no --text 'use the library that we have'
      herd-hooks answer build/%3 --option SQLite
    """
    if (word and option is not None) or (word, option, text) == (None, None, None):
        raise click.UsageError("give one of yes, no, --option LABEL and --text TEXT")
    if always and word not in ("yes", "y"):
        raise click.UsageError("--always belongs beside yes")
    question = target if re.fullmatch(r"([^/]+/)?q[0-9a-f]{8}|%\d+", target) else find_pane(socket, target)
    by = "script" if os.environ.get(SCRIPT_MARK) else "cli"
    try:
        yes = word.startswith("y") if word else None
        reply = {"yes": yes, "option": option, "text": text, "force": force, "always": always}
        answered: Mapping[str, Any] = ask(socket, requests.Answer(question, by, reply))["answered"]
    except NeedsForceError as error:
        raise HerdError(f"{error}; to approve it all the same, add --force") from None
    subject = None if answered.get("cause") else answered.get("subject")  # a stop's is only its details
    about = printable(shorten(subject or answered.get("text", ""), 200))
    where = address(answered) if answered.get("pane") else question
    click.echo(json.dumps({"answered": answered}) if as_json else f"answered {where}: {about}")
    if always and not as_json:
        click.echo(printable(f"the guard now allows it in {answered['project']}, so it is approved there from now on"))

"""`herd-hooks test`."""

import contextlib
import os
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import click

from herd_hooks.api.trial import try_pane, try_text
from herd_hooks.cli.commands.why import print_explanation
from herd_hooks.cli.reports import json_option, print_json, print_notes
from herd_hooks.cli.times import read_time
from herd_hooks.errors import HerdError
from herd_hooks.rules.model import Rule
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.config.single_files import read_rule_file

LONGEST_TEXT = 1 << 20


@click.command()
@click.argument("source", metavar="[FILE | -]", type=click.File("rb"), required=False)
@click.option("-t", "--pane", metavar="PANE", help="Read this pane instead of a file.")
@click.option("--agent", metavar="NAME", help="Read the text as this agent's screen or last message.")
@click.option("--mode", metavar="NAME", help="Try this mode's rules.")
@click.option(
    "--rules", "rule_file", metavar="FILE", type=click.Path(path_type=Path), help="Try only this file's rules."
)
@click.option("--now", metavar="ISO", callback=read_time, help="The time from which a limit's reset is counted.")
@json_option
@click.pass_obj
def command(
    socket: str,
    source: BinaryIO | None,
    pane: str | None,
    agent: str | None,
    mode: str | None,
    rule_file: Path | None,
    now: datetime | None,
    as_json: bool,
) -> None:
    """Show each rule's verdict on a text or a pane. Nothing is sent.

    The text may be a saved `tmux capture-pane -p`, with or without -e. Its last line is the prompt.

    \b
    Examples:
      printf 'Continue? [y/n] ' | herd-hooks test -
      herd-hooks test -t %3 --mode auto
    """
    if (source is None) == (pane is None):
        raise click.UsageError("give either a FILE, - for standard input, or -t PANE")
    rules = _rules_of(rule_file) if rule_file else None
    print_notes(load_config().problems)
    if source is not None:
        text = _read_end(source).decode("utf-8-sig", errors="replace")
        report = try_text(text, agent=agent, mode=mode, rules=rules, now=now)
    else:
        report = try_pane(socket, pane or "", agent=agent, mode=mode, rules=rules, now=now)
    if as_json:
        print_json(report)
    else:
        print_explanation(report)


def _read_end(source: BinaryIO) -> bytes:
    with contextlib.suppress(OSError):  # a pipe can only be read through
        source.seek(max(source.tell(), source.seek(0, os.SEEK_END) - LONGEST_TEXT))
    end = b""
    while chunk := source.read(LONGEST_TEXT):
        end = (end + chunk)[-LONGEST_TEXT:]
    return end


def _rules_of(path: Path) -> tuple[Rule, ...]:
    reading = read_rule_file(path)
    if reading.file is None:
        raise HerdError(str(reading.problems[0]))
    return reading.file.rules

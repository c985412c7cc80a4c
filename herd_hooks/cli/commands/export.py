"""`herd-hooks export`."""

from pathlib import Path

import click

from herd_hooks import api
from herd_hooks.cli.reports import json_option, print_json, print_notes
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.files import write_atomically
from herd_hooks.text.naming import counted


@click.command()
@click.argument("output", required=False, type=click.Path(allow_dash=True, readable=False, path_type=Path))
@click.option("--from", "file", metavar="FILE", help="Only this file, such as rules/work or modes/night.")
@click.option("-f", "--force", is_flag=True, help="Overwrite OUTPUT if it exists.")
@json_option
def command(output: Path | None, file: str | None, force: bool, as_json: bool) -> None:
    """Write your rules as one native JSON file.

    It holds all of rules/ and the installed presets' names, and goes to stdout without OUTPUT.

    \b
    Example:
      herd-hooks export my-rules.json
    """
    export = api.export_rules(file)
    if output is None or str(output) == "-":
        click.echo(export.text.encode(), nl=False)
        print_notes(export.notes)
        return
    if output.exists() and not output.is_file():
        raise HerdError(f"{output} is not an ordinary file; name one, or leave it out to print the rules")
    if output.exists() and not force:
        raise HerdError(f"{output} exists; add --force to overwrite it")
    try:
        write_atomically(output, export.text.encode())
    except OSError as error:
        raise HerdError(f"cannot write {output}: {error.strerror}; check its folder") from None
    if as_json:
        print_json({"file": output, "rules": export.rule_ids, "notes": export.notes})
    else:
        click.echo(f"wrote {counted(len(export.rule_ids), 'rule')} to {output}")
        print_notes(export.notes)

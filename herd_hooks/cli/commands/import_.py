"""`herd-hooks import`."""

import sys
from pathlib import Path

import click
import orjson

from herd_hooks import api
from herd_hooks.cli.reports import change_json, json_option, print_json, print_notes, print_table
from herd_hooks.rules.values import MAX_FILE_BYTES


@click.command()
@click.argument("source", type=click.Path(allow_dash=True, readable=False))
@click.option("--replace/--merge", help="Remove the present rules first, keeping a backup. The default is to merge.")
@click.option("--to", metavar="FILE", help="Where the rules go, such as rules/work or modes/night.")
@click.option(
    "--settings/--no-settings",
    default=None,
    help="Take JAT's `config` or herd's settings as settings. By default only herd's are taken.",
)
@click.option("-n", "--preview", "--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@json_option
def command(source: str, replace: bool, to: str | None, settings: bool | None, preview: bool, as_json: bool) -> None:
    """Import a native, JAT or herd file, or herd's folder.

    SOURCE may be - for stdin. Merging overwrites the rules that have the same ids.

    \b
    Example:
      herd-hooks import --preview automation-rules.json
      herd-hooks import ~/.config/herd
    """
    content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if source == "-" else Path(source)
    result = api.import_rules(content, to=to, replace=replace, settings=settings, preview=preview)
    lists = result.by_outcome
    if as_json:
        rules = {what: [{"file": file, "id": rule_id} for file, rule_id in pairs] for what, pairs in lists.items()}
        offered = {"settings": result.settings, "settings_taken": result.settings_taken}
        print_json({"preview": preview, **rules, **offered, **change_json(result.change)})
        return
    print_table([(what, rule_id, file) for what, pairs in lists.items() for file, rule_id in pairs])
    _print_settings(result)
    print_notes(result.change.notes)
    click.echo(f"{result.counts}{' (a preview; nothing was written)' if preview else ''}")


def _print_settings(result: api.Import) -> None:
    shown = " ".join(f"{key}={orjson.dumps(value).decode()}" for key, value in result.settings.items())
    if result.settings_taken:
        click.echo(f"settings: {shown}")
    elif shown:
        click.echo(f"add --settings to make these your settings: {shown}")

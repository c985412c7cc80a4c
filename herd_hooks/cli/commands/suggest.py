"""`herd-hooks suggest`."""

import shlex

import click

from herd_hooks import api
from herd_hooks.cli.reports import change_json, json_option, print_json, print_notes, print_table
from herd_hooks.text.printable import printable


@click.command()
@click.option("--add", "wanted", metavar="COMMAND", help="Allow this suggested command in its project.")
@click.option("--in", "project", metavar="FOLDER", help="Beside --add: the project, if there are several.")
@json_option
@click.pass_obj
def command(socket: str, wanted: str | None, project: str | None, as_json: bool) -> None:
    """List the commands that you keep approving, or allow one.

    Each was approved by you three times in a project, and never refused there. Nothing changes without --add.

    \b
    Examples:
      herd-hooks suggest
      herd-hooks suggest --add 'npm run seed'
    """
    if wanted is not None:
        _add(api.accept_suggestion(wanted, project=project, socket=socket), wanted, as_json)
        return
    if project is not None:
        raise click.UsageError("--in belongs beside --add")
    suggestions = api.list_suggestions(socket=socket)
    if as_json:
        print_json({"suggestions": suggestions})
    elif suggestions:
        rows = ((str(each.approved), printable(each.project), printable(each.allow)) for each in suggestions)
        print_table([("APPROVED", "PROJECT", "COMMAND"), *rows])
        click.echo(f"\nAllow one with: herd-hooks suggest --add {printable(shlex.quote(suggestions[0].allow))}")
    else:
        click.echo("Nothing to suggest. A command is listed once you have approved it three times through the inbox.")


def _add(change: api.Change, allowed: str, as_json: bool) -> None:
    if as_json:
        print_json({"allow": allowed, **change_json(change)})
    else:
        click.echo(printable(f"allowed {allowed} in {' and '.join(map(str, change.files))}"))
        print_notes(change.notes)

"""How commands print their results: JSON, tables, changes to rules, and QR codes."""

import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click
import orjson

from herd_hooks.rules.templates import without_controls

if TYPE_CHECKING:
    from herd_hooks.api import Change

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: Any) -> None:
    click.echo(orjson.dumps(value, default=str, option=orjson.OPT_INDENT_2))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    from rich.cells import cell_len, set_cell_size

    cells = [[without_controls(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(set_cell_size, row, widths)).rstrip())


def print_notes(notes: Iterable[object]) -> None:
    for note in notes:
        click.echo(without_controls(str(note)), err=True)


def change_json(change: "Change") -> dict[str, Any]:
    return {"files": change.files, "notes": change.notes, "backups": change.backups}


def print_change(change: "Change", done: str, as_json: bool, *, name: str | None = None) -> None:
    name = name or change.rule_id
    if as_json:
        print_json({"id": name, **change_json(change)})
        return
    files = " and ".join(map(str, change.files))
    click.echo(without_controls(f"{done} {name} in {files}" if files else f"nothing to change for {name}"))
    print_notes(change.notes)


def qr_code(text: str) -> str:
    """Draw a QR code in black on white whatever the terminal's colours are, since some phones read nothing else."""
    import segno

    segno.make_qr(text).terminal(drawn := io.StringIO(), border=2, compact=True)
    return "\n".join(f"\x1b[97;40m{line}\x1b[0m" for line in drawn.getvalue().splitlines())

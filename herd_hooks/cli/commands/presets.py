"""`herd-hooks presets`."""

import click

from herd_hooks import api
from herd_hooks.cli.reports import json_option, print_change, print_json, print_notes, print_table


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List, install and uninstall ready-made sets of rules.

    An installed preset is in force in every mode but `off`, or in the one that --mode names.

    \b
    Example:
      herd-hooks presets list
    """
    if context.invoked_subcommand is None:
        context.invoke(list_)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the presets, and the modes that include each.

    \b
    Example:
      herd-hooks presets list --json
    """
    presets = api.list_presets()
    if as_json:
        print_json([_preset_json(preset) for preset in presets])
    else:
        print_table([("NAME", "INSTALLED", "MODES", "DESCRIPTION"), *map(_preset_row, presets)])
    print_notes(api.list_problems())


@command.command()
@click.argument("name")
@click.option("--mode", metavar="NAME", help="Only in this mode.")
@json_option
def install(name: str, mode: str | None, as_json: bool) -> None:
    """Put a preset in force in one mode, or in all.

    \b
    Examples:
      herd-hooks presets install task-completion
      herd-hooks presets install trust --mode auto
    """
    print_change(api.install_preset(name, mode=mode), "installed", as_json, name=name)


@command.command()
@click.argument("name")
@click.option("--mode", metavar="NAME", help="Take it out of this mode.")
@json_option
def uninstall(name: str, mode: str | None, as_json: bool) -> None:
    """Undo `install`. Without --mode, the modes that include the preset keep it.

    \b
    Example:
      herd-hooks presets uninstall notify
    """
    print_change(api.uninstall_preset(name, mode=mode), "uninstalled", as_json, name=name)


def _preset_row(preset: api.Preset) -> tuple[str, ...]:
    return preset.name, "yes" if preset.is_installed else "no", ",".join(preset.modes) or "-", preset.description


def _preset_json(preset: api.Preset) -> dict[str, object]:
    about = {"name": preset.name, "description": preset.description, "path": preset.path, "builtin": preset.is_builtin}
    use = {"installed": preset.is_installed, "modes": preset.modes}
    return {**about, **use, "rules": [rule.id for rule in preset.rules]}

"""`herd-hooks rules`."""

import os
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import click
import orjson

from herd_hooks import api
from herd_hooks.api.editing import with_changes
from herd_hooks.cli.reports import json_option, print_change, print_json, print_notes, print_table
from herd_hooks.errors import HerdError
from herd_hooks.rules.files.document import parse_document
from herd_hooks.rules.files.writer import dump_rule, to_json
from herd_hooks.rules.templates import without_controls
from herd_hooks.rules.values import MAX_FILE_BYTES

in_option = click.option("--in", "file", metavar="FILE", help="Which file, if several use the id: modes/night.")
set_option = click.option(
    "--set", "changes", metavar="KEY=VALUE", multiple=True, help="Set a key to JSON or text; null removes it."
)


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List, add, change and remove rules.

    A running daemon picks up each change. Comments in your files are kept.

    \b
    Example:
      herd-hooks rules add retry --on prompt --contains 'Retry? [y/n]' --do text=y
    """
    if context.invoked_subcommand is None:
        context.invoke(list_)


def rule_command(function: Callable[..., None]) -> click.Command:
    """Make a subcommand about one rule: ID comes before its own parameters, and --in and --json after them."""
    return json_option(in_option(command.command()(click.argument("rule_id", metavar="ID")(function))))


@command.command("list")
@click.option("--all", "builtin", is_flag=True, help="Every rule, the built-in ones too.")
@click.option("--mode", help="All the rules that this mode runs, in their order.")
@click.option("--category", help="Only this category.")
@json_option
def list_(builtin: bool, mode: str | None, category: str | None, as_json: bool) -> None:
    """List your rules.

    \b
    Example:
      herd-hooks rules list --mode auto
    """
    entries = api.list_rules(builtin=builtin, mode=mode, category=category)
    if as_json:
        print_json([_entry_json(entry) for entry in entries])
    elif entries:
        print_table([("ID", "ENABLED", "ON", "PRIORITY", "CATEGORY", "FILE"), *map(_entry_row, entries)])
    else:
        click.echo("no rules; `herd-hooks rules add --help` shows how to add one, and --all lists the built-in ones")
    print_notes(api.list_problems())


@rule_command
def show(rule_id: str, file: str | None, as_json: bool) -> None:
    """Print a rule in the native format, and where it comes from.

    \b
    Example:
      herd-hooks rules show retry
    """
    entry = api.get_rule(rule_id, file=file)
    if as_json:
        print_json(_entry_json(entry))
        return
    where = f"// {entry.path}:{entry.line}, in force in: {', '.join(entry.modes) or 'no mode'}"
    click.echo("\n".join(map(without_controls, [where, *to_json(dump_rule(entry.rule)).split("\n")])))


@command.command()
@click.argument("rule_id", metavar="[ID]", required=False)
@click.option("--on", type=click.Choice(["output", "prompt", "state", "stall", "exit"]), help="When it is tried.")
@click.option("--contains", metavar="TEXT", help="Match this text.")
@click.option("--regex", metavar="REGEX", help="Match this regular expression.")
@click.option("--do", "actions", metavar="KIND=VALUE", multiple=True, help="An action; repeat it for several.")
@set_option
@click.option("--from", "source", type=click.File("rb"), help="Read the rule as JSON from a file, or - for stdin.")
@click.option("--to", metavar="FILE", default="rules/mine", show_default=True, help="Such as modes/night.")
@json_option
def add(
    rule_id: str | None,
    on: str | None,
    contains: str | None,
    regex: str | None,
    actions: tuple[str, ...],
    changes: tuple[str, ...],
    source: BinaryIO | None,
    to: str,
    as_json: bool,
) -> None:
    """Add a rule, from options or from JSON.

    \b
    Example:
      herd-hooks rules add retry --on prompt --contains 'Retry? [y/n]' \\
        --do wait=5s --do text=y --set cooldown=30s --set 'panes.window=worker-*'
    """
    given = {"id": rule_id, "on": on, "match.contains": contains, "match.regex": regex}
    keys = with_changes({}, given | {"do": list(map(_action, actions)) or None} | _changes(changes))
    if source and keys:
        raise click.UsageError("--from takes the whole rule; leave out the id and the other options")
    if not source and not (rule_id and "do" in keys):
        raise click.UsageError("give an ID and --do, or --from FILE")
    change = api.add_rule(parse_document(source.name, source.read(MAX_FILE_BYTES + 1)).text if source else keys, to=to)
    print_change(change, "added", as_json)


@rule_command
@set_option
def edit(rule_id: str, changes: tuple[str, ...], file: str | None, as_json: bool) -> None:
    """Change a rule in $EDITOR, or with --set.

    \b
    Example:
      herd-hooks rules edit retry --set cooldown=1m
    """
    if changes:
        print_change(api.update_rule(rule_id, _changes(changes), file=file), "changed", as_json)
        return
    entry = api.get_rule(rule_id, file=file)
    descriptor, name = tempfile.mkstemp(prefix="herd-hooks-rule-", suffix=".json")
    with os.fdopen(descriptor, "wb") as scratch:
        scratch.write(f"{entry.text}\n".encode())
    while True:
        _run_editor(name)
        try:
            change = api.replace_rule_text(rule_id, parse_document(name, Path(name).read_bytes()).text, file=entry.file)
            break
        except HerdError as error:
            if not os.isatty(0) or not click.confirm(f"{error}\nEdit again?", default=True, err=True):
                raise HerdError(f"{error} (your edit is kept in {name})") from None
    Path(name).unlink()
    print_change(change, "changed", as_json)


@rule_command
@click.argument("new_id", required=False)
@click.option("--to", metavar="FILE", help="Where the copy goes.")
def clone(rule_id: str, new_id: str | None, to: str | None, file: str | None, as_json: bool) -> None:
    """Copy a rule. The copy starts disabled.

    \b
    Example:
      herd-hooks rules clone retry retry-slowly
    """
    print_change(api.clone_rule(rule_id, new_id, file=file, to=to), "added the disabled copy", as_json)


@rule_command
def enable(rule_id: str, file: str | None, as_json: bool) -> None:
    """Turn a rule on.

    \b
    Example:
      herd-hooks rules enable retry
    """
    print_change(api.enable_rule(rule_id, file=file), "enabled", as_json)


@rule_command
def disable(rule_id: str, file: str | None, as_json: bool) -> None:
    """Turn a rule off, a built-in one too.

    \b
    Example:
      herd-hooks rules disable retry
    """
    print_change(api.disable_rule(rule_id, file=file), "disabled", as_json)


@rule_command
@click.option("--before", metavar="ID", help="Run just before this rule.")
@click.option("--after", metavar="ID", help="Run just after this rule.")
@click.option("--to", metavar="FILE", help="Move it to this file, such as modes/night.")
def move(rule_id: str, before: str | None, after: str | None, to: str | None, file: str | None, as_json: bool) -> None:
    """Reorder a rule, or move it to another file.

    \b
    Example:
      herd-hooks rules move retry --before give-up
    """
    if (before and after) or not (before or after or to):
        raise click.UsageError("give --before ID, --after ID or --to FILE")
    print_change(api.move_rule(rule_id, to=to, before=before, after=after, file=file), "moved", as_json)


@rule_command
def remove(rule_id: str, file: str | None, as_json: bool) -> None:
    """Remove a rule. A backup of its file is kept.

    \b
    Example:
      herd-hooks rules remove retry
    """
    print_change(api.remove_rule(rule_id, file=file), "removed", as_json)


def _entry_row(entry: api.RuleEntry) -> tuple[str, ...]:
    rule, file = entry.rule, f"{entry.file} (built in)" if entry.is_builtin else entry.file
    return rule.id, "yes" if rule.enabled else "no", rule.on, str(rule.priority), rule.category, file


def _entry_json(entry: api.RuleEntry) -> dict[str, Any]:
    rule = entry.rule
    place = {"file": entry.file, "path": entry.path, "line": entry.line, "builtin": entry.is_builtin}
    facts = {"id": rule.id, "enabled": rule.enabled, "category": rule.category, "modes": entry.modes}
    return {**facts, **place, "format": entry.format, "rule": dump_rule(rule)}


def _pair(argument: str, option: str) -> tuple[str, str]:
    key, equals, value = argument.partition("=")
    if not key or not equals:
        raise click.UsageError(f"{option} takes a name, = and a value, not {argument!r}")
    return key, value


def _json_or_text(value: str) -> Any:
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError:
        return value


def _changes(arguments: tuple[str, ...]) -> dict[str, Any]:
    return {key: _json_or_text(value) for key, value in (_pair(argument, "--set") for argument in arguments)}


def _action(argument: str) -> dict[str, Any]:
    """`text=1` types a 1, so only the actions that take a list or an object read JSON."""
    kind, value = _pair(argument, "--do")
    if kind in ("keys", "choose", "tmux", "run", "ask") and isinstance(parsed := _json_or_text(value), list | dict):
        return {kind: parsed}
    try:
        return {kind: shlex.split(value) if kind == "run" else value.split() if kind == "keys" else value}
    except ValueError:
        raise click.UsageError(f"{value!r} has an open quote; close it") from None


def _run_editor(name: str) -> None:
    try:
        click.edit(filename=name)
    except (click.ClickException, ValueError):
        raise HerdError(f"the editor failed, so nothing is changed; check $EDITOR (the text is in {name})") from None

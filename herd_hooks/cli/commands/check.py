"""`herd-hooks check`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click

from herd_hooks.cli.reports import json_option, print_json
from herd_hooks.engine.config import Config
from herd_hooks.engine.trial import failed_examples
from herd_hooks.rules.files.problem import Problem
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.config.single_files import check_file, kind_of, read_rule_file
from herd_hooks.system.machine.clock import local_zone
from herd_hooks.system.machine.places import config_dir, shipped_dir
from herd_hooks.text.naming import counted


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@json_option
def command(files: tuple[Path, ...], as_json: bool) -> None:
    """Validate your files, and run each rule's examples.

    Without FILE it checks your whole config folder. Exits with 1 on an error.

    \b
    Example:
      herd-hooks check ~/.config/herd-hooks/rules/mine.json
    """
    loaded = load_config()
    paths = list(files) or [path for path in loaded.files if not path.is_relative_to(shipped_dir("rules"))]
    problems = [problem for path in files for problem in check_file(path)] if files else list(loaded.problems)
    problems += [problem for path in paths for problem in _example_problems(loaded.config, path)]
    is_fine = all(problem.is_warning for problem in problems)
    if as_json:
        print_json({"ok": is_fine, "files": paths, "problems": problems})
    else:
        for problem in problems:
            click.echo(str(problem))
        if is_fine:
            checked = f"{counted(len(paths), 'file')} checked"
            click.echo(f"ok: {checked}" if paths else f"ok: no files in {config_dir()}, so the defaults apply")
    raise SystemExit(not is_fine)


def _example_problems(config: Config, path: Path) -> Iterator[Problem]:
    if kind_of(path) == "rules" and (reading := read_rule_file(path)).file:
        for rule in reading.file.rules:
            for failure in failed_examples(config, rule, datetime.now(local_zone())):
                yield Problem(str(path), reading.line_of(rule.id), failure)

"""`herd-hooks guard`."""

import json
import shlex
from pathlib import Path

import click

from herd_hooks.errors import HerdError
from herd_hooks.guard.commands import judge
from herd_hooks.rules.files.problem import errors_in
from herd_hooks.rules.templates import without_controls
from herd_hooks.system.config.loading import load_config, real_folder
from herd_hooks.system.machine.checkouts import find_checkout, with_secret_files


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--in",
    "place",
    metavar="FOLDER",
    default=".",
    help="Judge with this folder's projects; by default the current one's.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.argument("words", metavar="-- COMMAND", nargs=-1, required=True)
def command(words: tuple[str, ...], place: str, as_json: bool) -> None:
    """Say whether the guard allows a shell command. It is not run.

    Prints allow, ask or deny, and the reason. Exits with 0 only for allow.

    \b
    Examples:
      herd-hooks guard -- 'npm test | tail'
      herd-hooks guard --in ~/work/shop -- npm run seed
    """
    folder = existing_folder(place)
    loaded = load_config()
    for problem in errors_in(loaded.problems):
        click.echo(f"broken: {problem}", err=True)
    policy = loaded.config.policy_for(folder, with_secret_files(find_checkout(folder), folder))
    judgement = loaded.config.heed_broken(judge(words[0] if len(words) == 1 else shlex.join(words), policy))
    click.echo(
        json.dumps(judgement.as_json()) if as_json else f"{judgement.verdict}: {without_controls(judgement.reason)}"
    )
    raise SystemExit(judgement.verdict != "allow")


def existing_folder(place: str) -> str:
    """Its real path. A misspelt one would silently be in no project."""
    try:
        if Path(folder := real_folder(place)).is_dir():
            return folder
    except OSError:
        pass
    raise HerdError(f"{place!r} is not a folder that can be reached; name one with --in")

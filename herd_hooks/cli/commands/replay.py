"""`herd-hooks replay`."""

from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from herd_hooks.cli.reports import json_option, print_json, print_notes
from herd_hooks.cli.times import read_duration, read_time
from herd_hooks.engine.config import OFF, Config
from herd_hooks.errors import HerdError
from herd_hooks.log.entries import is_routine
from herd_hooks.log.format import format_brief
from herd_hooks.rules.files.problem import errors_in
from herd_hooks.rules.values import format_duration
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.config.single_files import load_as_mode
from herd_hooks.text.naming import counted
from herd_hooks.text.printable import printable
from herd_hooks.tools.private_tmux import exit_on_signals
from herd_hooks.tools.recording.asciicast import Cast, read_cast
from herd_hooks.tools.recording.guessing import agent_in_header, agent_on_screens
from herd_hooks.tools.recording.replay import HOLD, replay

_FILE_MODE = "--rules"  # no mode file can have this name by accident


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--mode", metavar="NAME", help="Use this mode's rules; by default the recorded pane's, or your default.")
@click.option("--rules", "rule_file", metavar="FILE", type=click.Path(path_type=Path), help="Use only this file's.")
@click.option("--agent", metavar="NAME", help="Read it as this agent, or as `none`; by default it is guessed.")
@click.option(
    "--hold", metavar="TIME", default=f"{HOLD}s", callback=read_duration, help=f"Hold each marker this long ({HOLD}s)."
)
@click.option("--linger", metavar="TIME", default="0s", callback=read_duration, help="Keep the last screen this long.")
@click.option("--now", metavar="ISO", callback=read_time, help="Start the clock here, not at the recording's own time.")
@click.option("-v", "--verbose", is_flag=True, help="Also show states, matches, and each rule's start and skip.")
@json_option
def command(
    file: Path,
    mode: str | None,
    rule_file: Path | None,
    agent: str | None,
    hold: float,
    linger: float,
    now: datetime | None,
    verbose: bool,
    as_json: bool,
) -> None:
    """Run rules over an asciicast, and print what they would send.

    Waits take no real time. Nothing is typed, run or notified, and no LLM is asked.

    \b
    Examples:
      herd-hooks replay bug.cast --mode auto
      herd-hooks replay bug.cast --rules mine.json --linger 5m -v
    """
    if mode and rule_file:
        raise click.UsageError("give --mode or --rules, not both")
    cast, loaded = read_cast(file), load_config()
    cast = replace(cast, started=now.timestamp()) if now else cast
    print_notes(loaded.problems)
    config = _with_file(loaded.config, rule_file) if rule_file else loaded.config
    mode = _FILE_MODE if rule_file else _choose_mode(config, cast, mode)
    with exit_on_signals():
        agent, agent_from = _choose_agent(config, cast, agent)
        result = replay(cast, config, mode=mode, agent=agent, hold=hold, linger=linger)
    about = {"agent": agent, "agent_from": agent_from, "mode": config.mode(mode).name, "duration": cast.duration}
    if as_json:
        print_json(about | asdict(result))
    else:
        _print(about | asdict(result), verbose)


def _with_file(config: Config, path: Path) -> Config:
    mode, problems = load_as_mode(path)
    if mode is None or errors_in(problems):
        raise HerdError(str((errors_in(problems) or problems)[0]))
    print_notes(problems)
    return replace(config, modes={**config.modes, _FILE_MODE: replace(mode, name=path.name)})


def _choose_mode(config: Config, cast: Cast, wanted: str | None) -> str:
    config.check_mode(wanted)
    return wanted or (cast.origin.mode if config.has_mode(cast.origin.mode) and cast.origin.mode != OFF else "")


def _choose_agent(config: Config, cast: Cast, wanted: str | None) -> tuple[str | None, str]:
    if wanted:
        return None if wanted == "none" else wanted, "option"
    if named := agent_in_header(cast, config.profiles.values()):
        return named, "header"
    return agent_on_screens(cast, config.profiles.values()), "screens"


def _print(report: dict[str, Any], verbose: bool) -> None:
    console = Console(soft_wrap=True, highlight=False, markup=False, emoji=False)
    guessed = " (going by its screens; --agent overrides that)" if report["agent_from"] == "screens" else ""
    shows = report["agent"] or "no agent"
    console.print(printable(f"{report['duration']:.1f} s of {shows}{guessed}, under {report['mode']}"))
    for entry in report["log"]:
        if verbose or not (is_routine(entry) or entry["event"] in ("state", "match")):
            console.print(format_brief(entry, f"{entry['at']:8.2f}"))
    for job in report["pending"]:
        when = f"held: {job['held']}" if job["held"] else f"in {format_duration(job['due_in'] or 0)}"
        console.print(printable(f"pending at the end: {job['rule']} would {job['action']} ({when})"))
    sends = counted(len(report["sends"]), "send") if report["sends"] else "no sends"
    console.print(f"{sends}; nothing was really typed, run or notified")

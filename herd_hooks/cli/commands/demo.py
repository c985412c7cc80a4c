"""`herd-hooks demo`."""

import os
import signal
import sys
from itertools import chain, filterfalse
from typing import Any

import click
from rich.console import Console
from rich.text import Text

from herd_hooks.cli.commands.inbox import print_questions
from herd_hooks.cli.commands.web import LOOPBACK, require_extra, serve
from herd_hooks.cli.live_log import print_entry
from herd_hooks.cli.report_tasks import render_tasks
from herd_hooks.client import requests
from herd_hooks.client.asking import ask, ask_each
from herd_hooks.errors import HerdError
from herd_hooks.log.entries import LogFilter, entry_time, is_routine
from herd_hooks.log.format import format_brief
from herd_hooks.store.log_reader import LogReader
from herd_hooks.system.machine.places import state_dir
from herd_hooks.text.questions import describe_question
from herd_hooks.tools.demo import task_scene
from herd_hooks.tools.demo.show import SMALLEST, open_demo
from herd_hooks.tools.private_tmux import exit_on_signals

_PACE = 1.5
_SIZE_UNSEEN = (100, 30)
_NEWS = LogFilter(events=("sent", "answered", "wait", "blocked", "notify", "cancelled", "warning", "error"))


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Show no panes, and print each log entry as a line of JSON.")
@click.option("--web", is_flag=True, help="Serve the page for these panes, on a free port, until Ctrl-C.")
@click.option(
    "--show", type=click.Choice(["log", "inbox", "tasks"]), hidden=True, help="Be one of the demo's own panes."
)
@click.pass_obj
def command(socket: str, as_json: bool, web: bool, show: str | None) -> None:
    """Watch pretend agents do a list of tasks, on a private server.

    It touches none of your config, and leaves nothing behind. Press t to see rules answer prompts, i to answer what
    is left to you, and q to leave. Without a terminal it prints the log, the inbox and the report, and exits with 0
    only if everything went as it should.

    \b
    Examples:
      herd-hooks demo
      herd-hooks demo --web
    """
    if show:
        {"log": _follow_log, "inbox": _follow_inbox, "tasks": _follow_tasks}[show](socket)
        return
    if web and as_json:
        raise click.UsageError("give --web or --json, not both")
    if web:
        _serve_page()
    else:
        _show_panes(as_json)
    if not as_json:
        click.echo("Nothing is left behind. To watch your own panes, run `herd-hooks install`.")


def _serve_page() -> None:
    require_extra()
    with exit_on_signals(), open_demo(_SIZE_UNSEEN, pace=_PACE) as demo:
        demo.add_agents(_PACE)
        os.environ.update(demo.tmux.environment)  # the page reads the demo's config and log, not the person's
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))  # which uvicorn takes in order
        click.echo("Open this address. The panes behind it only pretend.")
        serve(demo.tmux, LOOPBACK, 0)


def _show_panes(as_json: bool) -> None:
    size = None if as_json else _terminal_size()
    if size:
        click.echo("Starting pretend agents on a private tmux server...")
    with exit_on_signals(), open_demo(size or _SIZE_UNSEEN, pace=_PACE if size else 0) as demo:
        demo.add_tasks(_PACE if size else 0)
        if size:
            if demo.tmux.attach():
                raise HerdError("tmux could not use this terminal; check TERM, or run `herd-hooks demo | cat`")
        elif shortfalls := demo.play_out(lambda entry: print_entry(entry, as_json=as_json)):
            raise HerdError(f"the demo failed: {shortfalls[0]}; please report that, with the log above")
        elif not as_json:
            click.echo("\nThree prompts were answered, and two dangerous ones and a failed task were left for you:\n")
            print_questions(ask(demo.tmux.socket, requests.Inbox())["questions"])
            click.echo(f"\n{task_scene.TYPED}")
            _print_report(Console(markup=False, highlight=False), demo.tasks())
            click.echo()


def _terminal_size() -> tuple[int, int] | None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM", "dumb") == "dumb":
        return None
    columns, rows = os.get_terminal_size()
    if columns < SMALLEST[0] or rows < SMALLEST[1]:
        click.echo(f"The panes need a terminal of {SMALLEST[0]}x{SMALLEST[1]}, so here is only the log.", err=True)
        return None
    return columns, rows - 1  # tmux's status line


def _follow_tasks(socket: str) -> None:
    console, shown = Console(markup=False, highlight=False), None
    for _ in ask_each(socket, requests.Watch()):
        tasks = ask(socket, requests.Tasks(0))["tasks"]
        if tasks and shown != (shown := [(each["outcome"], each["tries"]) for each in tasks]):
            console.clear()
            console.print(task_scene.TYPED, style="dim")
            _print_report(console, tasks)


def _print_report(console: Console, tasks: list[dict[str, Any]]) -> None:
    console.print("$ herd-hooks report", style="dim")
    console.print(Text("\n").join(render_tasks(tasks, console.width)), end="")


def _follow_inbox(socket: str) -> None:
    console, shown = Console(markup=False, highlight=False), None
    for message in ask_each(socket, requests.Watch()):
        questions = message["status"]["questions"] if "status" in message else None
        if questions is None or shown == (shown := [each["id"] for each in questions]):
            continue
        console.clear()
        for question in questions:
            words = describe_question(question)
            console.print(f"{question['pane']} {' '.join(words.subject) or words.text}", style="bold")
            console.print(words.verdict, style="red", no_wrap=True, overflow="ellipsis")
        console.print("Press i to answer." if questions else "Nothing waits for you.", style="yellow", end="")


def _follow_log(socket: str) -> None:
    """`tail`'s lines are too long for half a small terminal."""
    console = Console()
    reader = LogReader(state_dir(socket), _NEWS)
    for entries in chain([reader.last(None)], reader.follow()):
        for entry in filterfalse(is_routine, entries):
            console.print(format_brief(entry | {"matched": None}, f"{entry_time(entry):%H:%M:%S}"))

"""`herd-hooks send`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from herd_hooks.client import requests
from herd_hooks.client.queue import agents_in, send_tasks
from herd_hooks.client.steering import find_pane
from herd_hooks.errors import HerdError
from herd_hooks.text.printable import printable
from herd_hooks.text.tasks import queued_in_words

if TYPE_CHECKING:
    from herd_hooks.engine.status_types import QueuedTask


@click.command()
@click.argument("text", required=False)
@click.option("-t", "--pane", "targets", metavar="PANE", multiple=True, help="The agent's pane; may be repeated.")
@click.option("--project", metavar="FOLDER", help="Every agent in this folder or its git worktrees.")
@click.option("--session", metavar="NAME", help="Every agent in this session; a glob.")
@click.option("--any", "is_pooled", is_flag=True, help="Only the project's first free agent. [--project .]")
@click.option("--host", metavar="NAME", help="With --any, the pool of a project on this host.")
@click.option("--list", "list_file", metavar="FILE", help="One task for each item of a Markdown list; - reads input.")
@click.option("--check", metavar="COMMAND", help="Proves the task after the turn; a failure goes back to the agent.")
@click.option("--no-check", is_flag=True, help="Not even the project's check.")
@click.option("--tries", metavar="N", type=int, help="Checks in all, before the task has failed. [3]")
@click.option("--first", is_flag=True, help="Ahead of the tasks that wait.")
@click.option("--fresh", is_flag=True, help="In a new conversation.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(
    socket: str,
    text: str | None,
    targets: tuple[str, ...],
    project: str | None,
    session: str | None,
    is_pooled: bool,
    host: str | None,
    list_file: str | None,
    check: str | None,
    no_check: bool,
    tries: int | None,
    first: bool,
    fresh: bool,
    as_json: bool,
) -> None:
    """Queue a task for an agent.

    One goes per turn, when the agent's input box is idle and empty. With - for TEXT it is read from standard input.

    \b
    Examples:
      herd-hooks send -t %3 --check 'npm test' 'Now add tests for the coupon code'
      herd-hooks send --any --project ~/work/shop --list tonight.md
      herd-hooks send --project ~/work/shop - < task.md
    """
    if (text is None) == (list_file is None):
        raise click.UsageError("give either TEXT or --list FILE")
    if is_pooled and (targets or session):
        raise click.UsageError("--any goes with --project, and with neither -t nor --session")
    if host and not (is_pooled and project):
        raise click.UsageError("--host goes with --any and --project; name another host's pane as -t HOST/%3")
    texts = _read_texts(text, list_file)
    order = requests.SendTasks(texts, check=check, no_check=no_check, tries=tries, first=first, fresh=fresh, host=host)
    if is_pooled:
        order.project = project or "."
    else:
        named = [find_pane(socket, each) for each in targets or ([] if project or session else [None])]
        order.panes = list(dict.fromkeys([*named, *agents_in(socket, project=project, session=session)]))
        if list_file and project and len(order.panes) > 1 and not targets:
            raise click.UsageError("each agent would do the whole list; add --any to deal it out, or name them with -t")
    queued = send_tasks(socket, order)
    lines = (_describe(each, is_listed=bool(list_file)) for each in queued)
    click.echo(json.dumps({"queue": queued}) if as_json else "\n".join(lines))
    if list_file and not as_json and queued and queued[0]["held"]:
        click.echo(printable(f"The first of {len(queued):,}: {queued[0]['held']}"))


def _describe(task: "QueuedTask", *, is_listed: bool) -> str:
    where = queued_in_words(task)
    if is_listed:
        return printable(f"{where}: {task['text'].splitlines()[0][:60]}")
    return printable(f"{where}; {task['held']}" if task["held"] else where)


def _read_texts(text: str | None, list_file: str | None) -> list[str]:
    try:
        if list_file is not None:
            return _read_list(list_file)
        return [_read_task() if text == "-" else (text or "").encode().decode()]
    except (UnicodeDecodeError, UnicodeEncodeError) as error:
        line, what = len(error.object[: error.start + 1].splitlines()), "list" if list_file else "task"
        fix = "save it as UTF-8, or convert it, as with `iconv -f CP1252 -t UTF-8`"
        raise HerdError(f"the {what} is not UTF-8 (line {line}), so nothing was queued; {fix}") from None


def _read_task() -> str:
    from herd_hooks.rules.task_text import MAX_TASK_BYTES, TOO_LONG, clean_task  # it loads pydantic

    return clean_task(_read(sys.stdin.buffer, MAX_TASK_BYTES, TOO_LONG))


def _read_list(name: str) -> list[str]:
    from herd_hooks.rules.task_list import LIST_TOO_LONG, MAX_LIST_BYTES, parse_list

    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            return parse_list(_read(file, MAX_LIST_BYTES, LIST_TOO_LONG))
    except OSError as error:
        raise HerdError(f"cannot read the list {name}: {error.strerror}") from None


def _read(file: BinaryIO, most_bytes: int, too_long: str) -> str:
    if len(content := file.read(most_bytes + 1)) > most_bytes:
        raise HerdError(too_long)
    return content.decode(json.detect_encoding(content))

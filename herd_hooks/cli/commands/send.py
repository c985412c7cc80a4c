"""`herd-hooks send`."""

import json
import sys

import click

from herd_hooks.client.queue import agents_in, send_to
from herd_hooks.client.steering import find_pane
from herd_hooks.errors import HerdError
from herd_hooks.text.naming import address


@click.command()
@click.argument("text")
@click.option("-t", "--pane", "targets", metavar="PANE", multiple=True, help="The agent's pane; may be repeated.")
@click.option("--project", metavar="FOLDER", help="Every agent in this folder or its git worktrees.")
@click.option("--session", metavar="NAME", help="Every agent in this session; a glob.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(
    socket: str, text: str, targets: tuple[str, ...], project: str | None, session: str | None, as_json: bool
) -> None:
    """Queue a task for an agent.

    One goes per turn, when the agent's input box is idle and empty. With - for TEXT it is read from standard input.

    \b
    Examples:
      herd-hooks send -t %3 'Now add tests for the coupon code'
      herd-hooks send --project ~/work/shop - < task.md
    """
    try:
        text = _read_task() if text == "-" else text.encode().decode()
    except (UnicodeDecodeError, UnicodeEncodeError) as error:
        line = len(error.object[: error.start + 1].splitlines())
        fix = "save it as UTF-8, or convert it, as with `iconv -f CP1252 -t UTF-8`"
        raise HerdError(f"the task is not UTF-8 (line {line}), so nothing was queued; {fix}") from None
    named = [find_pane(socket, each) for each in targets or ([] if project or session else [None])]
    panes = [*named, *agents_in(socket, project=project, session=session)]
    reply = {"queue": send_to(socket, panes, text)}
    lines = [
        f"queued {each['id']} for {address(each)}, in place {each['place']}"
        + (f"; {each['held']}" if each["held"] else "")
        for each in reply["queue"]
    ]
    click.echo(json.dumps(reply) if as_json else "\n".join(lines))


def _read_task() -> str:
    from herd_hooks.rules.task_text import MAX_TASK_BYTES, TOO_LONG, clean_task  # it loads pydantic

    content = sys.stdin.buffer.read(MAX_TASK_BYTES + 1)
    if len(content) > MAX_TASK_BYTES:
        raise HerdError(TOO_LONG)
    return clean_task(content.decode(json.detect_encoding(content)))

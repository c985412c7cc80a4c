"""`herd-hooks inbox`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import click

from herd_hooks.cli.host_notes import absence_lines
from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.text.questions import describe_question, how_to_answer

_VERDICT_COLOURS = {"allow": "green", "ask": "yellow", "deny": "red"}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(socket: str, as_json: bool) -> None:
    """List the questions that wait for you, on every host.

    \b
    Example:
      herd-hooks inbox
    """
    reply = ask(socket, requests.Inbox())
    if as_json:
        click.echo(json.dumps(reply))
        return
    print_questions(reply["questions"])
    for line in (absent := absence_lines(reply.get("hosts", ()))):
        click.secho(line, fg="yellow")
    nothing = "Nothing waits for you on the hosts that can be reached" if absent else "Nothing waits for you"
    click.echo(_advice(reply["questions"]) if reply["questions"] else f"{nothing}.")


def _advice(questions: Iterable[Mapping[str, Any]]) -> str:
    ways = dict.fromkeys(filter(None, map(how_to_answer, questions)))
    if not ways:
        return "Answer at the pane; `herd-hooks next` goes there."
    return f"Reply with {' or '.join(f'`herd-hooks answer ID {way}`' for way in ways)}."


def print_questions(questions: Iterable[Mapping[str, Any]]) -> None:
    for question in questions:
        shown = describe_question(question)
        click.echo(f"{click.style(question['id'], bold=True)}  {shown.who}  {click.style(shown.waited, dim=True)}")
        click.echo(f"  {shown.text}")
        for line in shown.subject:
            click.echo(f"  │ {click.style(line, bold=True)}")
        if shown.verdict:
            click.secho(f"  {shown.verdict}", fg=_VERDICT_COLOURS.get(question["verdict"]))
        click.secho(f"  {shown.choices}\n", dim=True)

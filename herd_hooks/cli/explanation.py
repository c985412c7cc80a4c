"""Print what `why` and `test` have found."""

from collections.abc import Iterator
from typing import Any

import click

from herd_hooks.cli.reports import print_table

_MOST_TELLING_FIRST = ("fires", "pending", "fired", "matched", "asks-llm", "blocked", "error", "no-match", "skipped")


def print_explanation(report: dict[str, Any]) -> None:
    print_table([(f"{name}:", value) for name, value in _facts(report) if value])
    click.echo()
    rules = sorted(report["rules"], key=lambda rule: _MOST_TELLING_FIRST.index(rule["verdict"]))
    rows = [(rule["rule"], rule["verdict"], ", ".join(rule.get("actions", ())) or rule["reason"]) for rule in rules]
    if rows:
        print_table([("RULE", "VERDICT", "DETAIL"), *rows])
    else:
        click.echo("This mode has no rules.")


def _facts(report: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    if "pane" in report:
        yield "pane", f"{report['pane']} in {report['session']}:{report['window']}, running {report['command']}"
    yield "mode", report["mode"] + (" (paused)" if report.get("paused") else "")
    yield "no pipe", report.get("unwatched")
    yield "agent", report["agent"]
    yield "state", f"{report['state']} (confidence {report['confidence']}): {report['reason']}"
    yield "prompt", report["prompt"]
    if dialog := report["dialog"]:
        yield "dialog", f"{dialog['kind']}: {dialog['question']}"
        yield "subject", dialog["subject"] and dialog["subject"] + (" (truncated)" if dialog["truncated"] else "")
        marked = (f"[{label}]" if at == dialog["highlight"] else label for at, label in enumerate(dialog["options"]))
        yield "options", " | ".join(marked)
        yield "guard", f"{dialog['guard']['verdict']}: {dialog['guard']['reason']}"
    yield "input box", report["input_box"]
    if report["agent"] and report["last_message"]:
        yield "last message", report["last_message"][:200]
    if (limit := report["limit"])["cause"]:
        yield (
            "limit",
            f"{limit['kind']} ({limit['cause']})" + (f", resets at {at}" if (at := limit["reset_at"]) else ""),
        )

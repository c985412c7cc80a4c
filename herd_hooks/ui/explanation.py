"""Lay out what `why` and the tester have found."""

from collections.abc import Iterator

from rich.table import Table

from herd_hooks.ui.link import Message
from herd_hooks.ui.text import STATE_STYLES, facts, grid, plain

# The most telling first.
_VERDICT_STYLES = {
    "fires": "bold green",
    "pending": "bold cyan",
    "fired": "green",
    "matched": "yellow",
    "asks-llm": "yellow",
    "blocked": "bold red",
    "error": "bold red",
    "no-match": "dim",
    "skipped": "dim",
}


def evidence(report: Message) -> Table:
    return facts(_evidence(report))


def verdicts(report: Message) -> Table:
    order = list(_VERDICT_STYLES)
    rules = sorted(report["rules"], key=lambda rule: order.index(rule["verdict"]))
    rows = [
        (
            plain(rule["rule"]),
            plain(rule["verdict"], _VERDICT_STYLES[rule["verdict"]]),
            plain(", ".join(rule.get("actions", ())) or rule["reason"]),
        )
        for rule in rules
    ]
    return grid(rows or [(plain("This mode has no rules.", "dim"),)])


def _evidence(report: Message) -> Iterator[tuple[str, object]]:
    state = plain(report["state"], STATE_STYLES.get(report["state"], "bold"))
    yield "state", state + plain(f" ({report['confidence']}% sure): {report['reason']}")
    yield "mode", report["mode"] + (", paused" if report.get("paused") else "")
    yield "agent", report["agent"]
    yield "no pipe", report.get("unwatched")
    if dialog := report["dialog"]:
        yield "dialog", f"{dialog['kind']}: {dialog['question']}"
        yield "subject", dialog["subject"] and dialog["subject"] + " (truncated)" * dialog["truncated"]
        labels = (f"[{label}]" if at == dialog["highlight"] else label for at, label in enumerate(dialog["options"]))
        yield "options", " | ".join(labels)
        yield "guard", f"{dialog['guard']['verdict']}: {dialog['guard']['reason']}"
    else:
        yield "prompt", report["prompt"]
    yield "input box", report["input_box"]
    yield "last message", report["agent"] and (report["last_message"] or "")[:200]
    if (limit := report["limit"])["cause"]:
        yield "limit", f"{limit['kind']} ({limit['cause']})"
        yield "resets at", limit["reset_at"]

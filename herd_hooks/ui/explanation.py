"""Lay out what `why` and the tester have found."""

from rich.table import Table

from herd_hooks.api.explanation import Report, evidence_rows, verdict_rows
from herd_hooks.api.outlook import outlook_rows
from herd_hooks.ui.text import STATE_STYLES, facts, grid, plain

_VERDICT_STYLES = {
    "fires": "bold green",
    "pending": "bold cyan",
    "fired": "green",
    "cancelled": "yellow",
    "matched": "yellow",
    "asks-llm": "yellow",
    "blocked": "bold red",
    "error": "bold red",
    "no-match": "dim",
    "skipped": "dim",
}


def evidence(report: Report) -> Table:
    (name, value), *others = evidence_rows(report)
    state = plain(value)
    state.stylize(STATE_STYLES.get(report["state"], "bold"), 0, len(report["state"]))
    return facts([*outlook_rows(report), (name, state), *others])


def verdicts(report: Report) -> Table:
    rows = [(plain(rule), plain(word, _VERDICT_STYLES[word]), plain(why)) for rule, word, why in verdict_rows(report)]
    return grid(rows or [(plain("This mode has no rules.", "dim"),)])

"""What `why` and `test` have found, as rows for the command line and the dashboard."""

from collections.abc import Iterator, Mapping
from typing import Any

Report = Mapping[str, Any]

_VERDICT_ORDER = "fires pending fired cancelled matched asks-llm blocked error no-match skipped"


def verdict_rows(report: Report) -> list[tuple[str, str, str]]:
    """Each rule, its verdict, and what it would do or why not."""
    rules = sorted(report["rules"], key=lambda rule: _VERDICT_ORDER.split().index(rule["verdict"]))
    return [(rule["rule"], rule["verdict"], ", ".join(rule.get("actions", ())) or rule["reason"]) for rule in rules]


def evidence_rows(report: Report) -> list[tuple[str, str]]:
    return [(name, value) for name, value in _evidence(report) if value]


def _evidence(report: Report) -> Iterator[tuple[str, str | None]]:
    yield "state", f"{report['state']} ({report['confidence']}% sure): {report['reason']}"
    yield "mode", report["mode"] + (", paused" if report.get("paused") else "")
    yield "agent", report["agent"]
    yield "no pipe", report.get("unwatched")
    if dialog := report["dialog"]:
        yield "dialog", f"{dialog['kind']}: {dialog['question']}"
        subject = dialog["subject"]
        yield "subject", f"{subject} (truncated)" if subject and dialog["truncated"] else subject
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

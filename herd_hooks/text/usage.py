"""Tokens and dollars, in the words that all views share."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from herd_hooks.text.naming import on_host

COUNTS = ("input", "output", "cache_read", "cache_write")
LIST_PRICES = "Costs are at list prices, which a subscriber does not pay."


def dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def tokens(usage: Mapping[str, Any]) -> str:
    count = sum(usage[key] for key in COUNTS)
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g}{unit} tokens"
    return f"{count} tokens"


def brief(usage: Mapping[str, Any] | None) -> str:
    """The cost, or else the tokens; for a column."""
    if not usage:
        return ""
    return tokens(usage) if usage["cost"] is None else dollars(usage["cost"])


def in_full(usage: Mapping[str, Any] | None) -> str:
    if not usage:
        return "cost unknown"
    return f"{'cost unknown' if usage['cost'] is None else dollars(usage['cost'])}, {tokens(usage)}"


def gaps_in_words(gaps: Mapping[str, Any] | None) -> str:
    """Say what a pane's count leaves out."""
    if not gaps:
        return ""
    unpriced = f"no price for {', '.join(gaps['unpriced'])}" if gaps["unpriced"] else None
    skipped = f"bad rows skipped: {gaps['bad_rows']:,}" if gaps["bad_rows"] else None
    return "; ".join(filter(None, (gaps["problem"], unpriced, skipped)))


def usage_lines(status: Mapping[str, Any]) -> list[str]:
    """The lines over the table of `status`: the agents' total, each budget, and each plan's fullest window."""
    agents, lines = [pane for pane in status["panes"] if pane["agent"]], []
    if any(pane.get("usage") for pane in agents):
        used = total_of(pane.get("usage") for pane in agents if pane.get("usage") or pane["ending"] != "unbegun")
        lines.append(f"used: {total_in_words(used, 'agent')}" + (" (list prices)" if used["cost"] is not None else ""))
    for each in status.get("budgets", ()):
        name = " of ".join(filter(None, ("budget", each["project"]))) + on_host(each)
        lines.append(f"{name}: {dollars(each['spent'])} of {dollars(each['limit'])} in the last 24 hours")
    for pane in (each for each in agents if each.get("quota")):
        used, reset = pane["quota"]["used"], datetime.fromisoformat(pane["quota"]["resets_at"])
        lines.append(f"plan of {pane['agent']}{on_host(pane)}: {used:.0f}% used until {reset:%a %H:%M}")
    return list(dict.fromkeys(lines))


def total_of(usages: Iterable[Mapping[str, Any] | None]) -> dict[str, Any]:
    """Sum what is known. `left_out` counts those without a cost, and the cost is None if that is all of them."""
    usages = list(usages)
    known = [each for each in usages if each]
    costs = [each["cost"] for each in known if each["cost"] is not None]
    counts = {key: sum(each[key] for each in known) for key in COUNTS}
    return counts | {"cost": round(sum(costs), 6) if costs else None, "left_out": len(usages) - len(costs)}


def total_in_words(total: Mapping[str, Any], noun: str) -> str:
    """`noun` names one of the things that were summed."""
    if total["cost"] is None:
        return in_full(total if any(total[key] for key in COUNTS) else None)
    if left_out := total["left_out"]:
        return f"{in_full(total)}, without {left_out} {noun if left_out == 1 else f'{noun}s'} of unknown cost"
    return in_full(total)

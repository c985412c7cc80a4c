"""What a mode does, read from its rules, for the table that `herd-hooks mode` shows."""

from collections.abc import Callable

from herd_hooks.rules.mode import Mode
from herd_hooks.rules.model import PLAIN_NO, Rule


def _approves(kind: str) -> Callable[[Rule], bool]:
    return lambda rule: rule.needs_allow is True and kind in rule.dialogs


_BY_RULE: dict[str, Callable[[Rule], bool]] = {
    "resume": lambda rule: "error" in rule.states or "rate-limited" in rule.states,
    "commands": _approves("permission"),
    "edits": _approves("edit"),
    "nudge": lambda rule: rule.on == "stall" and bool(rule.panes.agent),
    "compact": lambda rule: "context" in rule.causes,
    "refuse": lambda rule: any(action.choose == (PLAIN_NO,) for action in rule.do),
}

# In the order of the table's columns.
ABILITIES = {
    "resume": "resumes an agent after an API error or a usage limit",
    "commands": "approves the commands that the guard allows",
    "edits": "approves edits inside the agent's folder",
    "nudge": "nudges a stalled agent",
    "writes": "approves writes that lose nothing, such as `git commit`",
    "compact": "compacts a full context, and goes on",
    "refuse": "refuses a permission that nobody has answered for `away_after`",
    "offers": "lets the queue go on after a mere offer",
}


def abilities_of(mode: Mode) -> list[str]:
    if mode.dry_run:
        return []
    typing = [active.rule for active in mode.rules if active.types]
    has = {name: any(map(fits, typing)) for name, fits in _BY_RULE.items()}
    has |= {"writes": mode.safe_writes and has["commands"], "offers": mode.skip_offers}
    return [name for name in ABILITIES if has[name]]

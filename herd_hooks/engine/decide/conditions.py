"""Would this rule act on this pane now, and if not, what is the first reason? Nothing here changes anything."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from herd_hooks.engine.act.budgets import rule_limit
from herd_hooks.engine.act.clearance import (
    declines,
    find_block,
    find_denied_command,
    policy_of,
    with_plain_no,
    wrong_pane,
)
from herd_hooks.engine.decide.variables import context_variables, yielding_variables
from herd_hooks.engine.observe.prompts import lead_up
from herd_hooks.engine.observe.repeats import brake
from herd_hooks.engine.observe.turns import is_watched
from herd_hooks.engine.scan.stream_matches import RuleMatch
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Incident
from herd_hooks.rules.matching import Found
from herd_hooks.rules.mode import ActiveRule
from herd_hooks.rules.steps import Step, plan_steps
from herd_hooks.screen.plain import find_marker
from herd_hooks.text.checksum import hex_checksum

MAX_LLM_TEXT = 16_000  # more than is sent, so that a secret at the final cut is redacted whole

# unfit: not for this pane or state. slow: its pattern timed out. stale: its LLM was too late.
# The last three are answered by the engine.
Why = Literal[
    "unfit", "no-match", "skipped", "limited", "blocked", "error", "slow", "stale", "early", "needs-buffer", "needs-llm"
]


@dataclass(frozen=True, slots=True)
class Skip:
    why: Why
    reason: str
    until: float | None = None
    matched: str | None = None
    notify_every: float | None = None
    llm_key: str = ""
    llm_text: str = ""


@dataclass(frozen=True, slots=True)
class Plan:
    matched: str
    steps: tuple[Step, ...]
    is_llms: bool = False


def examine(
    ctx: Context, pane: Pane, active: ActiveRule, incident: Incident | None, rule_match: RuleMatch | None = None
) -> Plan | Skip:
    rule = active.rule
    if reason := why_unfit(ctx, pane, active):
        return Skip("unfit", reason)
    after = ctx.config.settings.away_after if rule.after == "away_after" else rule.after
    if incident and ctx.now.steady < incident.opened + after:
        return Skip("early", "it has not lasted for `after` yet", incident.opened + after)
    dialog = pane.reading.dialog if rule.scope == "subject" else None
    if rule.scope == "subject" and (dialog is None or dialog.truncated or not dialog.subject):
        return Skip("no-match", "no command or file is visible whole")
    texts = (rule_match.line, rule_match.context) if rule_match else texts_for(pane, active)
    if texts is None:
        return Skip("needs-buffer", "its scope is the buffer, which is read only when the rule is due")
    timed = ctx.timed(pane.id)
    try:
        found = rule_match.found if rule_match else timed(active, partial(_find, active, *texts))
        readings = dialog.readings if found and dialog and active.types else ()
        if not all(timed(active, partial(_find, active, reading, reading)) for reading in readings):
            return Skip("no-match", "the screen wraps the subject, and its pattern does not match every way to read it")
    except TimeoutError:
        return Skip("slow", "its pattern is too slow", ctx.pattern_time.short_until((pane.id, active.id)))
    if found is None:
        return Skip("no-match", "its pattern does not match")
    if rule.unless_watched and is_watched(pane):
        return Skip("skipped", "the person is looking at the pane", matched=found.text)
    if blocker := rule_limit(ctx, pane, active):
        return Skip("limited", blocker.reason, blocker.until, found.text, blocker.notify_every)
    from_llm = _llm_variables(ctx, pane, active, texts[1])
    if isinstance(from_llm, Skip):
        return replace(from_llm, matched=found.text)
    variables = yielding_variables(pane, rule) | (from_llm or {}) | found.groups
    variables |= context_variables(ctx, pane, found.text)
    try:
        steps = tuple(with_plain_no(pane.reading.dialog, step) for step in plan_steps(rule, variables))
    except ValueError as error:
        return Skip("error", str(error), matched=found.text)
    typing = next((step for step in steps if step.types), None)
    block = find_denied_command(ctx, pane, steps) if from_llm is not None and not rule.unguarded else None
    if typing and not block:
        block = find_block(ctx, pane, rule, typing)
    if block and not block.passes:
        return Skip("blocked", block.reason, matched=found.text)
    is_no = typing and pane.reading.dialog and declines(pane.reading.dialog, typing)
    if typing and not is_no and (reason := brake(ctx, pane)):
        return Skip("blocked", reason, matched=found.text)
    return Plan(found.text, steps, from_llm is not None)


def why_unfit(ctx: Context, pane: Pane, active: ActiveRule) -> str | None:
    rule, status = active.rule, pane.status
    if reason := wrong_pane(ctx, pane, rule.panes):
        return reason
    if rule.states and status.state not in rule.states:
        return f"the state is {status.state}, not {' or '.join(rule.states)}"
    kind = pane.reading.dialog.kind if pane.reading.dialog else "none"
    if rule.dialogs and kind not in rule.dialogs:
        return f"the dialog is {kind}, not {' or '.join(rule.dialogs)}"
    if rule.needs_allow == "exact" and pane.subject.strip() not in policy_of(ctx, pane).exact:
        return "`guard.allow_exact` does not hold the command"
    if rule.causes and pane.reading.cause not in rule.causes:
        return f"the cause is {pane.reading.cause or 'not known'}, not {' or '.join(rule.causes)}"
    if "context" in rule.causes and active.types and not (pane.view.interface and pane.view.interface.compact):
        return "the agent's profile has no `compact` command"
    limit = pane.reading.limit
    cause = {"automatic": "automatic", "cancelled": "cancelled"}.get(limit.cause, limit.kind)
    if rule.limit and cause not in rule.limit:
        return f"the limit is {cause}, not {' or '.join(rule.limit)}"
    if reason := _wrong_ending(ctx, pane, active):
        return reason
    if rule.on in ("state", "stall") and status.confidence < ctx.config.settings.min_confidence:
        return f"the state's confidence, {status.confidence}, is under `min_confidence`"
    return None


def _wrong_ending(ctx: Context, pane: Pane, active: ActiveRule) -> str | None:
    """A `stall` rule that names no endings goes by `finished_markers`, as herd's do, but never types after a no."""
    rule, ending = active.rule, pane.memory.turn.ending
    if rule.endings and pane.view.interface:
        return None if ending in rule.endings else f"the turn's ending is {ending}, not {' or '.join(rule.endings)}"
    if rule.on != "stall" or pane.view.interface is None:
        return None
    if marker := find_marker(pane.reading.last_message, ctx.config.settings.finished_markers):
        return f'its last message says "{marker}"'
    return f"the turn's ending is {ending}" if active.types and ending not in (None, "done", "drifted") else None


def texts_for(pane: Pane, active: ActiveRule) -> tuple[str, str] | None:
    """The text that must hold the match, and the wider one that `all`, `not` and an LLM see."""
    if active.rule.scope == "subject":
        return pane.subject, pane.subject
    if active.matcher is None:
        return pane.question, ""
    if active.rule.on == "exit":
        return pane.command.output, pane.command.output
    if active.rule.on != "prompt":
        text = pane.view.buffer if active.rule.scope == "buffer" else "\n".join(pane.reading.lines)
        return None if text is None else (text.rstrip(), text.rstrip())
    if dialog := pane.reading.dialog:
        return dialog.text, dialog.text
    return pane.reading.prompt, lead_up(pane) if active.matcher.needs_context else ""


def _find(active: ActiveRule, text: str, context: str, limit: float) -> Found | None:
    return active.matcher.find(text, context, limit) if active.matcher else Found(text, (0, len(text)), {})


def _llm_variables(ctx: Context, pane: Pane, active: ActiveRule, text: str) -> dict[str, str | None] | Skip | None:
    if active.matcher is None or active.matcher.question is None:
        return None
    if ctx.config.settings.llm is None:
        return Skip("error", "it asks an LLM, but none is set up; add `llm` to settings.json")
    text = text[-MAX_LLM_TEXT:]
    key = f"{active.digest} {len(text)} {hex_checksum(text)}"
    verdict = pane.decisions.verdicts.get(key)
    if verdict is None:
        return Skip("needs-llm", "the LLM has not answered for this screen", llm_key=key, llm_text=text)
    if isinstance(verdict, str):
        return Skip("error", verdict)
    if not verdict.match:
        return Skip("no-match", "the LLM said no")
    return {**verdict.variables, "command": verdict.command or None}

"""The values of the context variables."""

from datetime import UTC, datetime

import orjson

from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.rules.model import Rule
from herd_hooks.text.naming import folder_label, pane_label, window_label

_HERD_STATES = {"working": "running", "starting": "running", "needs-input": "waiting", "idle": "waiting"}


def herd_status(ctx: Context, pane: Pane) -> dict[str, str]:
    status, is_stalled = pane.status, "stall" in pane.memory.incidents
    state = "waiting_long" if is_stalled and status.state == "needs-input" else status.state
    name = _HERD_STATES.get(state, state)
    inactive = int(ctx.now.steady - pane.status.active_at)
    return {
        "pane_id": pane.id,
        "session_name": pane.facts.session,
        "status_state": name,
        "status_display": name.replace("_", " "),
        "status_inactive_secs": str(inactive),
        "status_waiting_secs": str(inactive if name.startswith("waiting") else 0),
        "status_confidence": str(status.confidence),
        "status_eligible_for_herd": str(is_stalled).lower(),
        "status_reasons": status.reason,
        "status_reasons_json": orjson.dumps([status.reason]).decode(),
    }


def context_variables(ctx: Context, pane: Pane, matched: str) -> dict[str, str]:
    facts, incident = pane.facts, pane.memory.incidents.get("state")
    reset_at = datetime.fromtimestamp(incident.reset_at, ctx.zone) if incident and incident.reset_at else None
    timestamp = datetime.fromtimestamp(ctx.now.wall, UTC).isoformat(timespec="milliseconds")
    return herd_status(ctx, pane) | {
        "pane": pane.id,
        "window": facts.window,
        "program": pane.view.agent or facts.program.name,
        "path": facts.path,
        "state": pane.status.state,
        "reason": pane.status.reason,
        "prompt": pane.question,
        "subject": pane.subject,
        "reset_at": f"{reset_at:%a %H:%M}" if reset_at else "an unknown time",
        "session": facts.session,
        "agent": facts.session.removeprefix("jat-"),
        "timestamp": timestamp.replace("+00:00", "Z"),
        "match": matched,
        "$0": matched,
    }


def yielding_variables(pane: Pane, rule: Rule) -> dict[str, str]:
    """Those that leave a name to the rule wherever it could mean something else by it.

    That is a group of that name, matched or not; an LLM's answer; or the plain text of a lenient template.
    """
    if rule.lenient_templates or (rule.match and rule.match.questions):
        return {}
    facts, branch = pane.facts, pane.facts.checkout.branch
    program, window = pane.view.agent or facts.program.name, window_label(facts.session, facts.index)
    variables = {
        "who": pane_label(program, folder_label(facts.path, branch), window, pane.id),
        "folder": folder_label(facts.path, None),
        "branch": branch,
        "window_number": facts.index.partition(".")[0],
        "last_message": pane.view.last_message if pane.view.agent else "",
    }
    if pane.view.interface and pane.view.interface.compact:
        variables["compact"] = pane.view.interface.compact
    taken = rule.match.group_names if rule.match else ()
    return {name: value for name, value in variables.items() if name not in taken}

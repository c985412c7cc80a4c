"""The values of the context variables."""

from datetime import UTC, datetime

import orjson

from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane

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

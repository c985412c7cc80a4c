"""The variables that every template has. Captured text cannot overwrite them."""

CONTEXT_VARIABLES = (
    "pane",
    "window",
    "program",
    "path",
    "state",
    "reason",
    "prompt",
    "subject",
    "reset_at",
    # JAT's
    "session",
    "agent",
    "timestamp",
    "match",
    "$0",
    # herd's
    "pane_id",
    "session_name",
    "status_state",
    "status_display",
    "status_inactive_secs",
    "status_waiting_secs",
    "status_confidence",
    "status_eligible_for_herd",
    "status_reasons",
    "status_reasons_json",
)

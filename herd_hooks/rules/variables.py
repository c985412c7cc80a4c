"""The variables that every template has. Captured text cannot overwrite the context variables."""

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

# A rule's own use of one of these names comes first, because stored rules are older than they are.
YIELDING_VARIABLES = ("who", "folder", "branch", "window_number", "last_message", "compact")

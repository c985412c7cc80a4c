"""Whether a rule's notifications can hold text that a pane has printed, which a public service must not get."""

from herd_hooks.rules.model import Rule
from herd_hooks.rules.templates import mentioned_names

# These name the pane or a time. Any other variable, a new one too, counts as the pane's text.
_NAMING = {"pane", "window", "program", "state", "reset_at", "session", "agent", "timestamp", "pane_id", "session_name"}
_NAMING_UNLESS_CAPTURED = {"who", "folder", "branch", "window_number"}


def notifies_with_pane_text(rule: Rule) -> bool:
    names = {name for action in rule.do for name in mentioned_names(action.notify or "")} - _NAMING
    if rule.match and (rule.match.questions or names.intersection(rule.match.group_names)):
        return bool(names)
    return bool(names - _NAMING_UNLESS_CAPTURED)

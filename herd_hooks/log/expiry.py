"""The event for the end of a timed mode or pause, which the daemon or a command may be the first to notice."""

from herd_hooks.log.events import Expired
from herd_hooks.text.timed import Change, change_label


def expiry(change: Change) -> tuple[Expired, str | None]:
    """Make the event, and name its pane if it has one."""
    back = f"; it is {change['before']} again" if change["option"] == "@herd-mode" and change["before"] else ""
    pane = change["target"] if change["scope"] == "pane" else None
    return Expired(f"the {change_label(change)} has ended{back}", **change), pane

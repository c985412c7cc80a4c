"""Find the step at which a valid rule can never type, because clearance would refuse it in every pane."""

from fnmatch import fnmatchcase

from herd_hooks.rules.files.validation import Fault
from herd_hooks.rules.model import Rule
from herd_hooks.text.naming import SHELLS

_WITHOUT_DIALOG = frozenset({"idle", "working", "stalled", "finished", "exited"})
_NAME_A_SHELL = 'name yours, as in "panes": {"command": "bash"}'


def find_dead_step(rule: Rule) -> Fault | None:
    """The first step that types is cleared when the rule fires, whatever precedes it. Later ones are not judged."""
    for index, action in enumerate(rule.do):
        if action.types:
            reason = _why_never(rule, action.kind)
            return Fault(("do", index), f"it can never type: {reason}") if reason else None
    return None


def _why_never(rule: Rule, kind: str) -> str | None:
    is_at_shell = rule.on == "exit" or set(rule.states) == {"exited"}
    if is_at_shell and rule.panes.agent:
        return "a pane whose program has exited holds no agent; remove `panes.agent`"
    if is_at_shell and not any(map(_names_shell, rule.panes.command)):
        return f"the pane is a shell by then, and only a rule that names that shell types there; {_NAME_A_SHELL}"
    if kind in ("text", "ask") and rule.on == "prompt" and _needs_dialog(rule):
        return f"`{kind}` is never typed into a dialog; use `choose` or `keys`"
    if kind == "choose" and (is_at_shell or set(rule.dialogs) == {"none"} or _excludes_dialogs(rule)):
        return "`choose` needs an agent's dialog, and none is open where this rule fires; use `text` or `keys`"
    return None


def _needs_dialog(rule: Rule) -> bool:
    return rule.scope == "subject" or (bool(rule.dialogs) and "none" not in rule.dialogs)


def _excludes_dialogs(rule: Rule) -> bool:
    return rule.on == "stall" or (bool(rule.states) and set(rule.states) <= _WITHOUT_DIALOG)


def _names_shell(glob: str) -> bool:
    return bool(glob.strip("*?")) and any(fnmatchcase(shell, glob) for shell in SHELLS)

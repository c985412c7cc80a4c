"""Compare a call that a hook reported with a dialog, and make one dialog of the two."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from dataclasses import fields, replace

from herd_hooks.engine.events import Call
from herd_hooks.engine.state.pane import HookDialog, Pane
from herd_hooks.engine.state.records import HookCall
from herd_hooks.screen.model import Dialog, Option, Reading

_QUESTIONS = {"permission": "Run this command?", "edit": "Make this edit?"}


def agrees(pane: Pane, call: Call, dialog: Dialog) -> bool:
    """Whether all that the dialog shows of its subject is in the call."""
    if dialog.kind != call.kind or not dialog.subject:
        return False
    if call.kind == "edit":
        shown = posixpath.normpath(posixpath.join(pane.facts.path, dialog.subject))
        return call.subject == shown or call.subject.endswith(f"/{dialog.subject}")
    whole = _squeezed(call.subject)
    if not dialog.truncated:
        return whole == _squeezed(dialog.subject)
    cut = pane.view.interface.menus.cut if pane.view.interface else None
    position = 0
    for line in dialog.subject.split("\n"):
        part = _squeezed(line).strip("…")
        if (found := whole.find(part, position)) >= 0:
            position = found + len(part)
        elif not (cut and cut.search(line)):
            return False
    return position > 0


def _squeezed(text: str) -> str:
    return re.sub(r"[\s│]", "", text)


def with_call(pane: Pane, seen: Dialog, hook_call: HookCall) -> HookDialog:
    """The dialog with the call's whole subject."""
    whole = _about(pane, seen, hook_call.call)
    text = f"{seen.text}\n{whole.subject}" if seen.truncated else seen.text
    return replace(with_rivals(pane, whole, [hook_call.call]), text=text, seen=seen, hook_call=hook_call)


def with_rivals(pane: Pane, seen: Dialog, calls: Iterable[Call]) -> HookDialog:
    """The dialog as it shows, which is allowed only if each of the calls is too."""
    rivals, objection = [], ""
    for call in calls:
        rivals.append(rival := _about(pane, seen, call))
        if call.kind == "permission" and call.folder != pane.facts.path:
            folder = posixpath.relpath(call.folder, pane.facts.path or "/")
            rivals.append(replace(rival, readings=(f"cd {shlex.quote(f'./{folder}')} && {call.subject.strip()}",)))
            if not f"{call.folder}/".startswith(f"{pane.facts.checkout.root or pane.facts.path}/"):
                objection = f"it runs in {call.folder}, outside the pane's project"
    own = {field.name: getattr(seen, field.name) for field in fields(Dialog)}
    return HookDialog(**own, seen=seen, rivals=tuple(rivals), objection=objection)


def _about(pane: Pane, dialog: Dialog, call: Call) -> Dialog:
    subject = call.subject.removeprefix(f"{pane.facts.path}/") if call.kind == "edit" else call.subject.strip("\n ")
    widens = dialog.widens_sandbox or call.leaves_sandbox
    return replace(dialog, subject=subject, readings=(subject,), truncated=not call.is_whole, widens_sandbox=widens)


def as_asked(pane: Pane, hook_call: HookCall) -> Reading:
    """The pane's reading, as if it showed a dialog about the call."""
    question, options = _QUESTIONS[hook_call.call.kind], (Option("Yes"), Option("No"))
    bare = _about(pane, Dialog(hook_call.call.kind, question, "", options, 0, yes=0, no=1), hook_call.call)
    dialog = with_call(pane, replace(bare, text=bare.subject), hook_call)
    return pane.reading._replace(state="needs-input", confidence=100, reason="its hook asks", dialog=dialog)

"""Find what waits for the person without a menu: a field, a notice with keys, or a command that reads the keyboard."""

import re
from typing import NamedTuple

from herd_hooks.screen.dialog import Found, text_of
from herd_hooks.screen.menu import inside
from herd_hooks.screen.model import Dialog
from herd_hooks.screen.page import Page, context
from herd_hooks.screen.plain import is_question
from herd_hooks.screen.profile import Profile

_AWAITS_KEYS = re.compile(
    r"[?:] ?[(\[].{0,60}[)\]]$|^\? |^\S{0,20}[>$#❯›]$|\(END\)|--More--|\(Pdb\)|\(Use arrow keys\)|^[❯›] "
    r"|^(?:please )?(?:press|hit|enter|type) |\bpress (?:any key|enter|return)|\bpass(?:word|phrase)\b.{0,80}:",
    re.IGNORECASE,
)


class SilentCommand(NamedTuple):
    dialog: Dialog
    asks: bool  # its last output reads as a prompt


def find_menuless(profile: Profile, page: Page) -> Found | None:
    """Find a dialog that has no options. Its field may look just like the input box."""
    text = "\n".join(page.rows) if profile.menuless else ""
    for shape in profile.menuless:
        if found := shape.shows.search(text):
            top = text.count("\n", 0, found.start("question") if found["question"] else found.start())
            question = " ".join((found["question"] or "a dialog is open").split())
            return Found(Dialog(shape.kind, question, text_of(page.rows[top:]), above=context(page.rows, top)), top)
    return None


def find_silent_command(profile: Profile, page: Page, first: int, end: int) -> SilentCommand | None:
    """Find a command in these rows that has stopped printing. The agent cannot tell whether it is slow or waits."""
    if not profile.input.silent_command.search("\n".join(page.rows[first:end])):
        return None
    framed = [inside(profile.menus, row).strip() for row in page.rows[first:end] if profile.menus.side.match(row)]
    output = [row for row in framed if row][1:]  # under the command's own row
    asks = bool(output) and bool(is_question(output[-1]) or _AWAITS_KEYS.search(output[-1]))
    question = f"a command waits for the keyboard: {output[-1]}" if asks else "a silent command may wait for a key"
    return SilentCommand(Dialog("other", question, "\n".join(filter(None, framed)) or question), asks)

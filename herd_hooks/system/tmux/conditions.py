"""Run commands only if a format is true for a pane, with nothing able to happen between the test and them."""

from collections.abc import Iterable

from herd_hooks.system.tmux.client import Server, quote

# These versions never free the commands of an `if-shell`, which costs the server about 2 kB for each answer.
FIRST_LEAKING, LAST_KNOWN = (3, 3), (3, 6)


def only_if(server: Server, pane: str, condition: str, commands: Iterable[str]) -> str:
    """A script that runs all of the commands or, if it is cut short or the pane has closed, none."""
    # With a target that is gone, tmux tests some other pane.
    condition = f"#{{&&:#{{==:#{{pane_id}},{pane}}},{condition}}}"
    sequence = " ; ".join(commands)
    if not FIRST_LEAKING <= server.version <= LAST_KNOWN:
        return f"if -Ft {pane} {quote(condition)} {{ {sequence} }}"
    # An error ends its sequence, and anything but a hook's name is one here. Unlike show-options, show-hooks has
    # no after- hook that could run in between. Like the braces above, %if makes half a script a syntax error.
    hook_if_true = quote(f"#{{?{condition},pane-died,}}")
    return f"%if 1\nshow-hooks -pt {pane} {hook_if_true} ; {sequence}\n%endif"

"""Run commands only if a format is true for a pane, with nothing able to happen between the test and them."""

from collections.abc import Iterable, Mapping

from herd_hooks.system.tmux.client import Server, quote

# These versions never free the commands of an `if-shell`, which costs the server about 2 kB for each answer.
FIRST_LEAKING, LAST_KNOWN = (3, 3), (3, 7)


def only_if(
    server: Server, pane: str, condition: str, commands: Iterable[str], in_sessions: Mapping[str, str] | None = None
) -> str:
    """A script that runs all of the commands or, if it is cut short or the pane has closed, none.

    `in_sessions` has further conditions by session id, for a pane whose window is in several.
    """
    # With a target that is gone, tmux tests some other pane.
    tests = {pane: f"#{{&&:#{{==:#{{pane_id}},{pane}}},{condition}}}"}
    for session, there in (in_sessions or {}).items():
        tests[quote(f"{session}:.{pane}")] = f"#{{&&:#{{==:#{{session_id}}#{{pane_id}},{session}{pane}}},{there}}}"
    script = " ; ".join(commands)
    if not FIRST_LEAKING <= server.version <= LAST_KNOWN:
        for target, test in tests.items():
            script = f"if -Ft {target} {quote(test)} {{ {script} }}"
        return script
    # An error ends its sequence, and anything but a hook's name is one here. Unlike show-options, show-hooks has
    # no after- hook that could run in between. Like the braces above, %if makes half a script a syntax error.
    for target, test in tests.items():
        hook_if_true = quote(f"#{{?{test},pane-died,}}")
        script = f"show-hooks -pt {target} {hook_if_true} ; {script}"
    return f"%if 1\n{script}\n%endif"

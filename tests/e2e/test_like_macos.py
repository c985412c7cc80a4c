"""A few of macOS's paths. `HERD_HOOKS_PLATFORM=darwin pytest` runs every test through them."""

from herd_hooks.daemon.pane_tracker import IS_FOREIGN
from tests.support.herd import LIKE_MACOS, QUESTION, YES, Herd, needs


@needs("ps")
def test_programs_are_told_apart_and_a_pipes_end_is_found():
    with Herd(**LIKE_MACOS) as herd:
        herd.start(YES)
        shell = herd.pane(f"PS1='{QUESTION}' exec sh")
        closed, taken = (herd.program(f"wait_for(); ask({QUESTION!r})") for _ in range(2))
        assert herd.asker().reads() == ["y"]
        herd.tmux("pipe-pane", "-t", closed.id)
        # From inside a hook, which leaves our mark on the pane, so that no listing shows the change.
        herd.tmux("set-hook", "-g", "after-rename-window", f"pipe-pane -t {taken.id} 'cat >/dev/null'")
        herd.tmux("rename-window", "other")
        herd.open()
        assert (closed.reads(), taken.reads()) == (["y"], ["y"])
        taken.reaches(unwatched=IS_FOREIGN)  # a first look may find the prompt before the pipe's end is found
        assert herd.events("sent", pane=shell.id) == []

"""Mark the windows that hold a waiting question in tmux's own bar.

A bell would do it without a format, but nothing takes one back when the question is answered from elsewhere. So such a
window is lent a copy of the user's format with the mark in front. The global format, and a window's own, never change.
"""

from collections.abc import Collection

from herd_hooks.system.tmux.client import command

_FORMATS = ("window-status-format", "window-status-current-format")
_LENT = "#{@herd-lent}"  # expands to nothing, and tells our copy from a format of the user's
# It asks the panes, so a pane that closes takes its mark along.
_MARK = "#{?#{P:#{@herd-asking}},#{?@herd-flag,#{E:@herd-flag},#[reverse]?#[default]},}"

LIST_FLAGS = (
    "list-panes",
    "-aF",
    "#{pane_id} #{window_id} #{?@herd-asking,1,0} #{==:#{@herd-flag},off} "
    + " ".join(f"#{{m:*@herd-lent*,#{{{name}}}}}#{{m:*@herd-mark*,#{{{name}}}}}" for name in _FORMATS),
)
FORGET_MARK = "set -gu @herd-mark"


def flag_only(asking: Collection[str], listing: str) -> list[str]:
    """The commands that flag the windows of these panes and no others, given the output of `LIST_FLAGS`."""
    rows = [line.split() for line in listing.splitlines()]
    wanted = {pane: window for pane, window, _, is_off, *_ in rows if pane in asking and is_off == "0"}
    script = []
    for pane, window, is_flagged, _, *formats in rows:
        if (pane in wanted) != (is_flagged == "1"):
            script.append(f"set -pqt {pane} @herd-asking 1" if pane in wanted else f"set -pqut {pane} @herd-asking")
        for name, found in zip(_FORMATS, formats, strict=True):
            is_lent, has_mark = (each == "1" for each in found)
            if window in wanted.values() and not has_mark:
                copy = f"#{_LENT}##{{E:@herd-mark}}#{{{name}}}"
                script.append(command("set", "-wFoqt", window, name, copy))
            elif window not in wanted.values() and is_lent:
                script.append(f"set -wqut {window} {name}")
    if script and wanted:
        script.insert(0, command("set", "-g", "@herd-mark", _MARK))
    return list(dict.fromkeys(script))

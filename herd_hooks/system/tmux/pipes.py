"""The commands that list panes, and that put our pipes, hooks and options on a server or take them off."""

import shlex
from dataclasses import dataclass, replace

from herd_hooks.system.machine.address import runtime_dir
from herd_hooks.system.machine.places import shipped_dir
from herd_hooks.system.tmux.client import MARK, Server, Tmux, TmuxError, command
from herd_hooks.system.tmux.conditions import only_if
from herd_hooks.system.tmux.window_flags import FORGET_MARK, LIST_FLAGS, flag_only

HOOKS = tuple(f"after-{name}[7301]" for name in ("new-session", "new-window", "split-window", "pipe-pane", "send-keys"))
_PANE_OPTIONS = ("@herd-own", "@herd-unseen", "@herd-state")
_SERVER_OPTIONS = ("@herd-pipe", "@herd-summary")

# What stands between the tabs is there to show that something changed without a byte being printed.
LIST_PANES = (
    "list-panes",
    "-aF",
    f"{MARK}#{{pane_id}} #{{pane_pipe}}#{{?@herd-own,1,0}}#{{?@herd-unseen,1,0}}#{{pane_dead}} "
    f"#{{@herd-mode}}\t#{{pane_pid}} #{{pane_in_mode}} #{{@herd-paused}} #{{@herd-agent}} #{{pane_current_command}} "
    "#{session_name} #{window_name} #{window_index}.#{pane_index}\t#{pane_current_path}",
)


@dataclass(frozen=True, slots=True)
class Listed:
    piped: bool
    own: bool
    unseen: bool
    dead: bool
    modes: tuple[str, ...]  # `@herd-mode` in each session that has the pane's window
    rest: str
    folder: str


def parse_listing(output: str) -> dict[str, Listed]:
    """A pane of a grouped session or a linked window is listed once for each session."""
    listing: dict[str, Listed] = {}
    for line in output.split(MARK)[1:]:
        pane, flags, more = line.split(" ", 2)
        mode, _, more = more.partition("\t")
        rest, _, folder = more.removesuffix("\n").partition("\t")
        if len(flags) != 4:  # 3.7 gives up on a format that has taken 0.1 s, as one may on a busy machine
            raise TmuxError("tmux cut its list of panes short; it is asked again")
        piped, own, unseen, dead = (flag == "1" for flag in flags)
        if first := listing.get(pane):
            listing[pane] = replace(first, modes=(*first.modes, mode), rest=first.rest + rest)
        else:
            listing[pane] = Listed(piped, own, unseen, dead, (mode,), rest, folder)
    return listing


def install_hooks(socket: str) -> str:
    return "\n".join(
        [
            accept_pipes(socket, True),
            # source-file takes a glob.
            command(
                "source-file", "".join(f"\\{c}" if c in "*?[\\" else c for c in str(shipped_dir("tmux") / "hooks.conf"))
            ),
        ]
    )


def accept_pipes(socket: str, accept: bool) -> str:
    # Quoted here, because tmux 3.3 leaks the text of each `#{q:...}`.
    relay = shlex.join(["exec", "sh", str(shipped_dir("tmux") / "relay.sh"), runtime_dir(socket)])
    return command("set", "-g", "@herd-pipe", relay) if accept else "set -gu @herd-pipe"


def attach(server: Server, pane: str) -> str:
    """Only if the pane has no pipe or ours. A literal `%12` would be mangled by strftime, hence the format."""
    is_free = "#{&&:#{==:#{pane_dead},0},#{||:#{@herd-own},#{==:#{pane_pipe},0}}}"
    commands = [f"pipe-pane -Ot {pane} '#{{@herd-pipe}} #{{pane_id}}'", f"set -pt {pane} @herd-own 1"]
    return only_if(server, pane, f"#{{&&:#{{@herd-pipe}},{is_free}}}", commands)


def detach(server: Server, pane: str) -> str:
    return only_if(server, pane, "#{@herd-own}", [f"pipe-pane -t {pane}"])


def unset(pane: str, option: str) -> str:
    return f"set -pqut {pane} {option}"


def remove_all(tmux: Tmux) -> None:
    """Leave the server as it was before the snippet, but for the options that the user has set."""
    tmux.script(*(f"set -gu {name}" for name in _SERVER_OPTIONS), *(f"set-hook -gu '{hook}'" for hook in HOOKS))
    tmux.script("set-environment -gu herd_typed")
    tmux.script(FORGET_MARK, *flag_only((), tmux.run(*LIST_FLAGS)))
    server = tmux.server()
    for pane, listed in parse_listing(tmux.run(*LIST_PANES)).items():
        try:
            tmux.script(detach(server, pane) if listed.own else "", *(unset(pane, option) for option in _PANE_OPTIONS))
        except TmuxError:
            continue  # it has closed meanwhile, or is dead

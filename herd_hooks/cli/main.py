"""The entry point.

Status lines and agents' hooks call `status`, `signal` and `hook` all the time, and importing click would double their
cost. So their plain forms are served here; anything else, and anything unusual, goes to the full parser.
"""

import atexit
import gc
import os
import sys

from herd_hooks.cli.quick import declare_state, print_status
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.address import find_socket, own_pane


def main() -> int:
    atexit.register(gc.freeze)  # the collections at Python's exit would take a tenth of a command's time
    try:
        if not _serve_quickly(sys.argv[1:]):
            from herd_hooks.cli.app import herd_hooks

            herd_hooks.main(prog_name="herd-hooks")
    except HerdError as error:
        print(f"herd-hooks: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python complains again as it exits
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"herd-hooks: {where}{error.strerror or error}; check the path and its permissions", file=sys.stderr)
        return 1
    return 0


def _serve_quickly(arguments: list[str]) -> bool:
    match arguments:
        case ["-S", path, *rest]:
            socket = find_socket(path=path)
        case ["-L", name, *rest]:
            socket = find_socket(name=name)
        case rest:
            socket = find_socket()
    match rest:
        case ["status"] | ["status", "--json"]:
            print_status(socket, as_json=len(rest) > 1)
        case ["signal", state] if state[:1].isalpha() and (pane := own_pane(socket)):
            declare_state(socket, pane, state)
        case ["signal", state, "-t", pane] | ["signal", "-t", pane, state] if state[:1].isalpha() and pane[:1] == "%":
            declare_state(socket, pane, state)
        case ["hook", *words] if not {"-h", "--help"} & set(words):  # even a usage error would block the agent
            from herd_hooks.cli.quick_hook import serve_hook

            serve_hook(socket, " ".join(words))
        case _:
            return False
    return True

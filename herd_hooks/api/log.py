"""Read and clear a tmux server's log. Without `socket`, the server is the one that tmux itself would pick."""

from herd_hooks.system.host.address import find_socket
from herd_hooks.system.host.places import state_dir
from herd_hooks.system.log import reader as log_reader


def read_log(count: int | None = 100, *, socket: str | None = None) -> list[log_reader.Entry]:
    return log_reader.read_last(state_dir(find_socket(socket)), count)


def clear_log(*, socket: str | None = None) -> None:
    log_reader.clear_log(state_dir(find_socket(socket)))

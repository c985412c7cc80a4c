"""Send a request of the table, to this host or another, and wait for its reply."""

from collections.abc import Callable, Iterator
from typing import TypeVar, cast

from herd_hooks.client import control
from herd_hooks.client.control import NotRunningError
from herd_hooks.client.requests import Answer, Hosts, Reply, Request, Stream
from herd_hooks.errors import HerdError

Value = TypeVar("Value")


def ask(socket: str, request: Request[Reply]) -> Reply:
    """Raises HerdError with the refusal, or NotRunningError if the request needs a daemon and none answers."""
    host, plain = request.split_host()
    if not (request.needs_daemon or host):
        from herd_hooks.client.local import do_locally

        return do_locally(socket, plain)
    for reply in control.replies(socket, request.name, **request.arguments()):
        if reply or not request.is_slow:
            return cast(Reply, reply)
    if isinstance(request, Answer):
        raise NotRunningError(
            "the daemon ended during the answer; `herd-hooks inbox` shows if the question is still open"
        )
    raise NotRunningError("the daemon ended before it answered; try again")


def ask_each(socket: str, stream: Stream[Reply]) -> Iterator[Reply]:
    """The replies that the daemon gives or passes on, until it closes the connection."""
    return cast(Iterator[Reply], control.replies(socket, stream.name, **stream.arguments()))


def linked_hosts(socket: str) -> list[str]:
    """The names of the other hosts. Without a daemon they are those in the settings, and asking one says why not."""
    try:
        return [each["name"] for each in ask(socket, Hosts())["hosts"]]
    except NotRunningError:
        from herd_hooks.system.config.loading import load_config  # late, as it brings in pydantic

        return sorted(load_config().config.settings.hosts)


def on_every_host(socket: str, work: Callable[[str], Value]) -> tuple[dict[str, Value], dict[str, str]]:
    """Call `work` for all other hosts at once. Returns the results, and the reason for each host that has none."""
    from concurrent.futures import ThreadPoolExecutor

    hosts = linked_hosts(socket)
    with ThreadPoolExecutor(max(1, len(hosts))) as pool:
        calls = {host: pool.submit(work, host) for host in hosts}
    missed = {host: str(error) for host, call in calls.items() if isinstance(error := call.exception(), HerdError)}
    return {host: call.result() for host, call in calls.items() if host not in missed}, missed

"""`herd-hooks web`."""

import contextlib
import sys
from importlib.util import find_spec
from urllib.parse import urlsplit

import click
from click.core import ParameterSource

from herd_hooks.cli.reports import qr_code
from herd_hooks.errors import HerdError
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.web.addresses import announcing, served_at
from herd_hooks.web.tokens import Token

LOOPBACK = "127.0.0.1"


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=7377, show_default=True, help="0 takes a free one.")
@click.option("--host", metavar="ADDRESS", default=LOOPBACK, show_default=True, help="The address to listen on.")
@click.option("--url", metavar="URL", help="Where you reach it, if by a name or a proxy; by default notify.ntfy.page.")
@click.option("--new-token", is_flag=True, help="Sign every device out, print the new address, and exit.")
@click.pass_obj
def command(socket: str, port: int, host: str, url: str | None, new_token: bool) -> None:
    """Serve the inbox, agents and report to a phone or browser.

    The address that it prints holds a token. Whoever has that can type into your agents, so guard it like a shell.
    From another device, come through `ssh -L` or a private network.

    \b
    Examples:
      herd-hooks web
      herd-hooks web --url https://desk.example.ts.net
      herd-hooks web --new-token
    """
    require_extra()
    from herd_hooks.web.server import own_url

    ntfy = load_config().config.settings.notify.ntfy
    url = _checked(url or (ntfy and ntfy.page) or "")
    if new_token:
        _replace_token(socket, url or own_url(host, port))
    else:
        serve(Tmux(socket), host, port, url)


def _replace_token(socket: str, url: str) -> None:
    """Print the new address of each `web` that runs, unless the command line names one."""
    token, running = Token(state_dir(socket)), served_at(state_dir(socket))
    source = click.get_current_context().get_parameter_source
    is_named = any(source(name) is not ParameterSource.DEFAULT for name in ("url", "host", "port"))
    had_one, new = token.read() is not None, token.replace()
    for each in [url] if is_named or not running else running:
        _show_address(each, new)
    if not running:
        click.echo("No `herd-hooks web` runs for this tmux server, so the address works once you start one there.")
    said = "Its old token has stopped working." if had_one else "It had no token before."
    click.echo(f"This is for the tmux server {socket}. {said}")
    click.echo("The page of another server has its own token, and that of `demo --web` works until the demo ends.")


def require_extra() -> None:
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise HerdError("the page needs the extra `web`; in your clone of herd-hooks, install '.[web]' in place of '.'")


def serve(tmux: Tmux, host: str, port: int, url: str = "") -> None:
    """Until Ctrl-C."""
    from herd_hooks.web.server import Server, is_private, listen, own_url

    token = Token(state_dir(tmux.socket))
    with listen(host, port) as listener, contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        port = listener.getsockname()[1]
        url = url or own_url(host, port)
        secret = token.read() or token.replace()
        stack.enter_context(announcing(state_dir(tmux.socket), url))
        _show_address(url, secret)
        click.echo("Whoever has this address can type into your agents. Ctrl-C stops serving.")
        if is_private(listener):
            click.echo(f"It listens on this machine only, at port {port}: come through `ssh -L` or a private proxy.")
        else:
            click.echo("It is not encrypted, so use it only on a network that is, such as a VPN.", err=True)
        Server(tmux.socket, token, url).run([listener])


def _show_address(url: str, token: str) -> None:
    """A browser sends the part after `#` to no server, so it is in no log and no Referer."""
    address = f"{url}#token={token}"
    click.echo(f"{qr_code(address)}\n{address}" if sys.stdout.isatty() else address)


def _checked(url: str) -> str:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if not url or (parts.scheme in ("http", "https") and parts.hostname and not (parts.query or parts.fragment)):
            return url and url.rstrip("/") + "/"
    raise HerdError(f"{url!r} is no address for the page; give one such as https://desk.example.ts.net")

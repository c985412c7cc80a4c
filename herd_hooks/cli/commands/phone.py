"""`herd-hooks phone`."""

import asyncio
import sys
from typing import Any
from urllib.parse import urlsplit

import click

from herd_hooks.api import get_settings, update_settings
from herd_hooks.cli import telegram_pairing
from herd_hooks.cli.option_settings import from_options
from herd_hooks.cli.reports import qr_code
from herd_hooks.client.control import refresh
from herd_hooks.errors import HerdError
from herd_hooks.notify.channels.ntfy import Ntfy
from herd_hooks.rules.settings import NtfySettings
from herd_hooks.tools.phone_setup import new_topic, try_out

_WARNING = "Whoever can read the topic sees your pushes{}. Keep it as you would a password."
_PUBLIC = """ntfy.sh is a public server. It keeps each push for 12 hours, and passes it on to Google's push service.
It gets the names of this host and of each agent's folder, branch and window, and never an agent's replies.
{}
For a server of your own, give --server."""
_COMMANDS = {
    True: "For the buttons it also gets each dialog and its command, with known kinds of secret taken out.",
    False: "It gets no commands either, unless you turn the buttons on with --answers.",
}
_IPHONE = """On an iPhone, the app takes no push back, and may show the newest push's buttons on older ones.
Do not answer with its buttons there: run `herd-hooks phone --no-answers --page URL`, and answer on the page."""


@click.command()
@click.option("--telegram", is_flag=True, help="Pair a chat with a Telegram bot of yours, in place of ntfy.")
@click.option("--server", metavar="URL", help="The ntfy server, or a Bot API server. [asked: https://ntfy.sh]")
@click.option("--topic", metavar="NAME", help="Use this topic, as your other hosts do.")
@click.option("--new-topic", "is_renewed", is_flag=True, help="Replace the topic; the old buttons stop working.")
@click.option("--token-env", metavar="NAME", help="The variable with the ntfy account's or the bot's token.")
@click.option("--answers/--no-answers", default=None, help="Put Yes and No on each question. [asked, else no]")
@click.option("--page", metavar="URL", help="Where the phone reaches `herd-hooks web`; a push then links to it.")
@click.option("--off", is_flag=True, help="Stop pushing, and forget the topic and the bot.")
@click.pass_obj
def command(socket: str, /, is_renewed: bool, telegram: bool, off: bool, **given: Any) -> None:
    """Get questions on your phone, through ntfy or Telegram.

    For ntfy it makes a random topic, sends a test and shows a QR code. Run it again to see the code or to
    change one thing. With --telegram it asks for your bot's token, and pairs your chat by a one-time code.

    \b
    Examples:
      herd-hooks phone --answers
      herd-hooks phone --telegram
      herd-hooks phone --server https://ntfy.example.com --token-env NTFY_TOKEN
    """
    if off:
        update_settings({"notify.telegram": None} if telegram else {"notify.ntfy": None, "notify.telegram": None})
        telegram_pairing.forget_token()
        refresh(socket)
        click.echo(f"Nothing is {'sent to Telegram' if telegram else 'pushed'} any more.")
    elif not telegram:
        _set_up_ntfy(socket, is_renewed, given)
    elif is_renewed or any(given[key] is not None for key in ("topic", "answers", "page")):
        raise click.UsageError("--telegram takes only --server, --token-env and --off")
    else:
        telegram_pairing.set_up(socket, given["server"], given["token_env"])


def _set_up_ntfy(socket: str, is_renewed: bool, given: dict[str, Any]) -> None:
    before = get_settings().notify.ntfy
    wanted = before.model_dump(exclude_defaults=True) if before else {}
    if before is None or is_renewed:
        wanted["topic"] = new_topic()
    wanted |= {key: value for key, value in given.items() if value is not None}
    if before is None and given["answers"] is None and sys.stdin.isatty():
        wanted["answers"] = click.confirm("Answer from the phone too? Whoever can read the topic can then approve")
    settings = from_options(NtfySettings, wanted)
    if settings.is_public:
        click.echo(_PUBLIC.format(_COMMANDS[settings.answers]))
        if before is None and given["server"] is None:
            _ask_for_consent()
    asyncio.run(try_out(settings))
    update_settings({"notify.ntfy": settings.model_dump(exclude_defaults=True)})
    refresh(socket)
    _explain(settings)


def _ask_for_consent() -> None:
    if not sys.stdin.isatty():
        raise HerdError("nothing was sent; to use the public server, give --server https://ntfy.sh")
    if not click.confirm("Use ntfy.sh?"):
        raise HerdError("nothing was sent; name a server of your own with --server")


def _explain(settings: NtfySettings) -> None:
    url = urlsplit(Ntfy(settings).topic_url)
    click.echo(qr_code(f"ntfy://{url.netloc}{url.path}{'?secure=false' if url.scheme == 'http' else ''}"))
    click.echo("Install the ntfy app. On Android, scan the code; on an iPhone, add this subscription:")
    click.echo(f"  server  {settings.server}\n  topic   {settings.topic}\nA test message is waiting there.\n")
    click.secho(_WARNING.format(", and can press Yes" if settings.answers else ""), bold=True)
    if settings.answers:
        click.echo(_IPHONE)
    else:
        click.echo("For Yes and No buttons, run `herd-hooks phone --answers`.")

"""`herd-hooks phone --telegram`."""

import asyncio
import sys

import click

from herd_hooks.api import get_settings, update_settings
from herd_hooks.cli.option_settings import from_options
from herd_hooks.cli.reports import qr_code
from herd_hooks.client.control import refresh
from herd_hooks.errors import HerdError
from herd_hooks.notify.channels.telegram import TOKEN_SHAPE, read_token, token_path
from herd_hooks.rules.settings import TelegramSettings
from herd_hooks.system.config.editing import locked_folder
from herd_hooks.system.machine.files import write_atomically
from herd_hooks.tools.telegram_setup import pair

_WHAT_IS_SENT = """Telegram can read all that a bot sends: your agents' questions, commands and last words.
Known kinds of secret are taken out first. Whoever has your Telegram account can press Yes and send tasks.
Make a bot for this alone: send /newbot to @BotFather, which answers with its token."""


def set_up(socket: str, server: str | None, token_env: str | None) -> None:
    before = get_settings().notify.telegram
    given = {key: value for key, value in {"server": server, "token_env": token_env}.items() if value is not None}
    wanted = from_options(TelegramSettings, (before.model_dump() if before else {"chat": 1}) | given)
    click.echo(_WHAT_IS_SENT)
    token, saved = _token(wanted), before
    if before:
        _save(socket, None)  # a bot has one reader, so the daemon must let go of it
    try:
        paired = asyncio.run(pair(wanted, token, _show_code))
        if not wanted.token_env:
            with locked_folder(preview=False):
                token_path().unlink(missing_ok=True)  # a new file is its owner's alone
                write_atomically(token_path(), f"{token}\n".encode())
        saved = paired
    finally:
        if saved:
            _save(socket, saved)
    click.echo("Paired. Your agents' questions now go to that chat.")


def forget_token() -> None:
    with locked_folder(preview=False):
        token_path().unlink(missing_ok=True)


def _token(settings: TelegramSettings) -> str:
    token = read_token(settings.token_env)
    if settings.token_env and not TOKEN_SHAPE.fullmatch(token):
        raise HerdError(f"${settings.token_env} holds no bot token; export it here, and where tmux starts")
    if not settings.token_env:
        prompt = f"The bot's token{' (Enter keeps the stored one)' if token else ''}"
        is_typed = sys.stdin.isatty()
        typed = click.prompt(prompt, "", hide_input=True, show_default=False) if is_typed else sys.stdin.readline()
        token = typed.strip() or token
    if not TOKEN_SHAPE.fullmatch(token):
        raise HerdError("that is no bot token; copy all of it from @BotFather: digits, a colon and letters")
    return token


def _show_code(bot: str, code: str) -> None:
    link = f"https://t.me/{bot}?start={code}"
    click.echo(f"{qr_code(link)}\nScan this or open {link}, and press Start. Or send @{bot} this code: {code}")


def _save(socket: str, settings: TelegramSettings | None) -> None:
    update_settings({"notify.telegram": settings and settings.model_dump(exclude_defaults=True)})
    refresh(socket)

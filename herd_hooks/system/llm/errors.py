"""How a call fails."""

from herd_hooks.errors import HerdError
from herd_hooks.guard.secrets import redact
from herd_hooks.text.printable import printable, shorten


class LlmError(HerdError):
    """No verdict. The message never holds a key."""


def hide_key(text: str, key: str) -> str:
    """`redact` knows the vendors' key formats, but not a private server's. Placeholders such as `none` stay."""
    return text.replace(key, "[redacted]") if len(key) >= 8 else text


def quote(said: str, key: str) -> str:
    """What a server or a program said, fit for an error's one line."""
    return printable(shorten(" ".join(redact(hide_key(said, key)[:4_000]).split()), 200))

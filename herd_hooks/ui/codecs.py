"""How a JSON value is shown in a field of one line, and read back."""

import json
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from herd_hooks.errors import HerdError
from herd_hooks.rules.values import as_list
from herd_hooks.ui.text import editable


@dataclass(frozen=True)
class Codec:
    """Between a JSON value and the text of its field. Text that fits no type is passed on, for the model to refuse."""

    show: Callable[[Any], str]
    read: Callable[[str], Any]

    def can_hold(self, value: Any) -> bool:
        """Whether editing the text would keep what the value means."""
        try:
            text = self.show(value)
            return text == editable(text) and "\n" not in text and self.read(text) in (value, [value])
        except (TypeError, HerdError):
            return False


def _number(text: str) -> Any:
    return json.loads(text) if re.fullmatch(r" *-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,9})? *", text) else text.strip()


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise HerdError("a quote is not closed, or a backslash ends the line; finish it") from None


def _separated(joint: str) -> Codec:
    return Codec(
        lambda value: joint.join(as_list(value)),
        lambda text: [part.strip() for part in text.split(joint.strip()) if part.strip()],
    )


TEXT = Codec(lambda value: "".join([value]), str)
NUMBER = Codec(lambda value: value if isinstance(value, str) else json.dumps(value), _number)
SWITCH = Codec(lambda value: "yes" if value else "no", lambda text: text == "yes")
WORDS = Codec(lambda value: shlex.join(as_list(value)), _words)
COMMAS, BARS = _separated(", "), _separated(" | ")

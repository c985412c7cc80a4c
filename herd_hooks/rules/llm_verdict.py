"""What an LLM may answer. Anything else is an error: a guess at its meaning could become keystrokes."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from herd_hooks.rules.values import MAX_TEXT_LENGTH

MAX_VARIABLES = 64

# Both vendors' schema output needs every key listed and required, which rules out an object with free keys.
# Under this schema the variables therefore travel as name and value pairs.
VERDICT_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "match": {"type": "boolean"},
        "command": {"type": "string"},
        "variables": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {"name": {"type": "string"}, "value": {"type": "string"}},
                "required": ["name", "value"],
                "additionalProperties": False,
            },
        },
    },
    "required": ["match", "command", "variables"],
    "additionalProperties": False,
}

_FENCED = re.compile(r"```(?:json)?\r?\n(.*)\n```", re.DOTALL)
_THOUGHTS = {"<think>": "</think>", "<thinking>": "</thinking>", "[THINK]": "[/THINK]"}
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class LlmVerdict:
    match: bool
    command: str | None = None
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Number:
    """A number as the model wrote it, so that version 3.10 does not become 3.1."""

    text: str


def parse_verdict(reply: str, *, allow_pairs: bool = False) -> LlmVerdict:
    """Raises ValueError, which never quotes the reply. `allow_pairs` also takes the form of VERDICT_SCHEMA."""
    found = _load_object(_after_thoughts(reply.strip()))
    if not isinstance(found.get("match"), bool):
        raise ValueError("`match` is not true or false")
    if found.keys() - {"match", "command", "variables"}:
        raise ValueError("it has keys other than `match`, `command` and `variables`")
    command = found.get("command")
    if not isinstance(command, str | None):
        raise ValueError("`command` is not a string")
    # A blank command would be typed as a bare Enter.
    command = _as_text(command) if command and command.strip() else None
    return LlmVerdict(found["match"], command, _read_variables(found.get("variables"), allow_pairs))


def _after_thoughts(reply: str) -> str:
    """Some servers leave a reasoning model's thoughts in front of its reply."""
    for opening, closing in _THOUGHTS.items():
        if reply.startswith(opening):
            _, is_closed, rest = reply.partition(closing)
            if not is_closed:
                raise ValueError("it ends inside its thoughts")
            return rest.strip()
    return reply


def _load_object(reply: str) -> dict[str, Any]:
    fenced = _FENCED.fullmatch(reply)
    try:
        found = json.loads(
            fenced[1] if fenced else reply, object_pairs_hook=_without_repeats, parse_int=_Number, parse_float=_Number
        )
    except (json.JSONDecodeError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise ValueError("it is not one JSON object and nothing else" if reply else "it is empty")
    return found


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("it gives a key twice")
    return found


def _read_variables(found: object, allow_pairs: bool) -> dict[str, str]:
    if found is None:
        return {}
    if allow_pairs and isinstance(found, list) and all(map(_is_pair, found)):
        found = _without_repeats([(pair["name"], pair["value"]) for pair in found])
    if not isinstance(found, dict):
        raise ValueError("`variables` is not an object")
    if len(found) > MAX_VARIABLES:
        raise ValueError(f"it has more than {MAX_VARIABLES} variables")
    return {_as_text(name): _as_text(value) for name, value in found.items() if value is not None}


def _is_pair(item: object) -> bool:
    return isinstance(item, dict) and item.keys() == {"name", "value"} and isinstance(item["name"], str)


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    text = value.text if isinstance(value, _Number) else value
    if not isinstance(text, str):
        raise ValueError("a variable is not a string, a number, true or false")
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"a value is longer than {MAX_TEXT_LENGTH} characters")
    if _SURROGATE.search(text):
        raise ValueError("a value is not valid Unicode")
    return text

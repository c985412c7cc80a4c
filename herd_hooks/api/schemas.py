"""The JSON Schema of each kind of file."""

from typing import Any

from herd_hooks.errors import HerdError
from herd_hooks.rules.files.schema import schema_of
from herd_hooks.rules.files.validation import suggest
from herd_hooks.system.config.single_files import MODELS


def get_schema(kind: str = "rules") -> dict[str, Any]:
    """`kind` is `rules` (also for modes and presets), `settings` or `agents`."""
    if kind not in MODELS:
        raise HerdError(f"there is no schema `{kind}`; {suggest(kind, MODELS)}")
    return schema_of(MODELS[kind])

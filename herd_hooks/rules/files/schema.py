"""JSON Schemas for editors."""

from typing import Any

from pydantic import BaseModel

DIALECT = "https://json-schema.org/draft/2020-12/schema"

_SWITCH = {
    "description": "Turns off the built-in rule with this id.",
    "type": "object",
    "properties": {"id": {"type": "string"}, "enabled": {"const": False}},
    "required": ["id", "enabled"],
    "additionalProperties": False,
}
_REGEXES = {"type": ["string", "array"], "items": {"type": "string"}}


def schema_of(model: type[BaseModel]) -> dict[str, Any]:
    """The model's schema, widened to what the readers accept."""
    schema = {
        "$schema": DIALECT,
        "allowComments": True,
        "allowTrailingCommas": True,
        **_widen(model.model_json_schema()),
    }
    # A profile's name is that of its file, and a missing version means 1.
    schema.pop("required", None)
    schema["properties"].pop("name", None)
    schema["properties"].setdefault("$schema", {"type": "string"})
    if rules := schema["properties"].get("rules"):
        rules["items"] = {"anyOf": [rules["items"], _SWITCH]}
    return schema


def _widen(value: Any) -> Any:
    """Also drops what says nothing: titles that repeat a key, and defaults that are not plain values."""
    if isinstance(value, list):
        return [_widen(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    if value.get("format") == "regex":
        return _REGEXES
    return {
        key: _widen(inner)
        for key, inner in value.items()
        if not (key == "title" and isinstance(inner, str)) and not (key == "default" and isinstance(inner, dict | None))
    }

"""Write rules as short, readable JSON."""

import json
from typing import Any

from pydantic import BaseModel

from herd_hooks.rules.files.switch import is_switch, switch_for
from herd_hooks.rules.model import Rule

WIDTH = 100
INDENT = "  "


def dump_model(model: BaseModel) -> dict[str, Any]:
    """Only what differs from the defaults."""
    data: dict[str, Any] = _tidy(model.model_dump(mode="json", by_alias=True, exclude_defaults=True))
    return data


def dump_rule(rule: Rule) -> dict[str, Any]:
    return switch_for(rule.id) if is_switch(rule) else dump_model(rule)


def _tidy(value: Any) -> Any:
    """Whole seconds lose their `.0`. A signal's `data` is the user's own, and stays."""
    if isinstance(value, dict):
        return {key: inner if key == "data" else _tidy(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_tidy(inner) for inner in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def to_json(value: Any, used: int = 0) -> str:
    """On one line where that fits beside the `used` columns. A rule and a list of rules always get several."""
    line = json.dumps(value, ensure_ascii=False)
    if not value or not isinstance(value, dict | list) or (used + len(line) <= WIDTH and '"do": [' not in line):
        return line
    labels = [f"{to_json(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    values = value.values() if isinstance(value, dict) else value
    entries = [label + to_json(inner, used + len(INDENT + label)) for label, inner in zip(labels, values, strict=True)]
    body = ("\n" + ",\n".join(entries)).replace("\n", f"\n{INDENT}")
    return f"{line[0]}{body}\n{line[-1]}"

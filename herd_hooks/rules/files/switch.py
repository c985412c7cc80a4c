"""`{"id": ..., "enabled": false}` turns off the preset's rule of that id without copying it."""

from typing import Any

from herd_hooks.rules.model import Rule

# The model has no rule without an action. Being disabled, this one never runs.
_FILLING = {"on": "stall", "do": [{"log": "turned off"}]}


def switch_for(rule_id: str) -> dict[str, Any]:
    return {"id": rule_id, "enabled": False}


def fill_switch(data: dict[str, Any]) -> dict[str, Any]:
    return data | _FILLING if data.keys() == {"id", "enabled"} and data["enabled"] is False else data


def is_switch(rule: Rule) -> bool:
    return not rule.enabled and rule == Rule.model_validate(fill_switch(switch_for(rule.id)))

"""herd's settings.json, as our settings and a list of modes."""

import re
from dataclasses import dataclass, field

from herd_hooks.rules.files.document import Document
from herd_hooks.rules.files.foreign import Json
from herd_hooks.rules.files.herd import EVERYTHING
from herd_hooks.rules.files.problem import Problem, UnreadableError
from herd_hooks.rules.files.validation import try_model
from herd_hooks.rules.settings import Settings

STOCK_NUDGE = "Please continue until the task is fully complete."

_RENAMED = {
    "stall_threshold_secs": "stall_after",
    "cooldown_secs": "nudge_cooldown",
    "max_nudges": "max_nudges",
    "status_waiting_grace_secs": "waiting_grace",
    "status_confidence_min_for_trigger": "min_confidence",
    "marker_lookback_lines": "marker_lines",
    "finished_markers": "finished_markers",
    "waiting_markers": "waiting_markers",
}
_KEY_VARIABLES = {"openai_api_key": "OPENAI_API_KEY", "anthropic_api_key": "ANTHROPIC_API_KEY"}
_READ = {*_RENAMED, *_KEY_VARIABLES, "llm_provider", "llm_model", "herd_modes", "nudge_message"}


@dataclass
class HerdSettings:
    """`modes` maps a mode's name to its rule file."""

    settings: Json = field(default_factory=dict)
    modes: dict[str, str] = field(default_factory=dict)
    nudge: str = STOCK_NUDGE
    warnings: list[Problem] = field(default_factory=list)

    @property
    def stock_rule(self) -> Json:
        return {"id": "default_nudge", "type": "regex", "pattern": EVERYTHING, "command_template": self.nudge}


def read_herd_settings(document: Document) -> HerdSettings:
    """Raises UnreadableError. No API key gets into the result."""
    if not isinstance(document.data, dict):
        raise UnreadableError(document.name, 1, "herd's settings are an object; give the folder that herd uses")
    data = {key: value for key, value in document.data.items() if value is not None}
    herd = HerdSettings(nudge=str(data.get("nudge_message") or STOCK_NUDGE))

    def warn(key: str, message: str) -> None:
        herd.warnings.append(document.problem((key,), message, is_warning=True))

    wanted = {key: {_RENAMED[key]: data[key]} for key in _RENAMED if key in data}
    if data.get("llm_model"):
        provider = "anthropic" if str(data.get("llm_provider")).strip().lower() == "anthropic" else "openai"
        variable = _KEY_VARIABLES[f"{provider}_api_key"]
        wanted["llm_model"] = {"llm": {"provider": provider, "model": data["llm_model"], "api_key_env": variable}}
    for key, setting in wanted.items():
        if faults := try_model(Settings, setting)[1]:
            warn(key, f"`{key}` is left out: {faults[0].message}")
        else:
            herd.settings |= setting
    for key, variable in _KEY_VARIABLES.items():
        if data.get(key):
            warn(key, f"`{key}` is not copied; set {variable} in the environment of the tmux server")
    if unused := [key for key in data if key not in _READ]:
        warn(unused[0], f"these have no counterpart here and are left out: {', '.join(unused)}")
    modes = data.get("herd_modes", [])
    for mode in modes if isinstance(modes, list) else [None]:
        if not isinstance(mode, dict) or not isinstance(name := mode.get("name"), str):
            warn("herd_modes", "a mode without `name` is left out; give it one")
        elif name.strip().lower() in map(str.lower, herd.modes):
            warn("herd_modes", f"the second mode named `{name}` is left out; rename it")
        else:
            herd.modes[name.strip()] = str(mode.get("rule_file") or mode.get("file") or f"herd_modes/{slug(name)}.json")
    return herd


def slug(name: str) -> str:
    """A name that suits a file and `@herd-mode`."""
    return re.sub(r"\W+", "-", name.lower()).strip("-")[:100] or "imported"

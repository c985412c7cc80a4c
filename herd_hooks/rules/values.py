"""The small value types that rules and settings share, and the limits on their size."""

import math
import re
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, WithJsonSchema

MAX_FILE_BYTES = 2_000_000
MAX_RULES_PER_FILE = 2_000
MAX_PATTERN_LENGTH = 2_000
MAX_NESTING = 8
MAX_TEXT_LENGTH = 8_000
MAX_DURATION = 366 * 86_400

State = Literal[
    "starting",
    "working",
    "needs-input",
    "idle",
    "error",
    "rate-limited",
    "stalled",
    "finished",
    "exited",
    "unknown",
    "ready-for-review",
    "completing",
    "completed",
]
STATES: tuple[State, ...] = get_args(State)

_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_PART = r"(\d{1,12}(?:\.\d{1,9})?) ?(ms|s|m|h|d) ?"


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True, defer_build=True)


def parse_duration(value: object) -> float:
    """Seconds, from a number or a string such as "90s" or "1h30m"."""
    if isinstance(value, str) and re.fullmatch(f"(?:{_PART})+", value):
        value = sum(float(amount) * _UNIT_SECONDS[unit] for amount, unit in re.findall(_PART, value))
    elif isinstance(value, str) and re.fullmatch(r"\d{1,12}(\.\d{1,9})?", value):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f'{value!r} is not a duration; write seconds, or a string such as "90s", "5m" or "1h30m"')
    if not 0 <= value <= MAX_DURATION or math.isnan(value):
        raise ValueError("a duration must be between 0 and 366 days")
    return float(value)


def format_duration(seconds: float) -> str:
    whole = max(0, round(seconds))
    if whole < 60:
        return f"{seconds:.1g}s" if 0 < seconds < 0.95 else f"{whole}s"
    if whole < 3600:
        return f"{whole // 60}m{whole % 60:02}s"
    return f"{whole // 3600}h{whole % 3600 // 60:02}m"


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Duration = Annotated[
    float,
    BeforeValidator(parse_duration),
    WithJsonSchema({"anyOf": [{"type": "number", "minimum": 0}, {"type": "string", "pattern": "^[0-9]"}]}),
]
OneOrMore = Annotated[tuple[str, ...], BeforeValidator(as_list, json_schema_input_type=str | tuple[str, ...])]

"""What the readers of JAT's and herd's files share."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from herd_hooks.rules.files.layout import Location
from herd_hooks.rules.files.validation import MAX_FAULTS, AnyModel, Fault, keys_of, nearest, try_model

Json = dict[str, Any]


class UnusableError(Exception):
    """The rule cannot be honoured, so it is left out. The rest of its file still loads."""

    def __init__(self, location: Location, message: str) -> None:
        super().__init__(message)
        self.location = location


class Foreign(BaseModel):
    """Another program writes these files, and may add keys or leave them null."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


def read_foreign(model: type[AnyModel], data: Any, notes: list[Fault]) -> AnyModel:
    parsed, faults = try_model(model, data)
    if parsed is None:
        raise UnusableError(faults[0].location, faults[0].message)
    for location, known in islice(_unknown_keys(parsed, ()), MAX_FAULTS):
        # Ignoring a misspelt filter or limit would let the rule type where it should not.
        if meant := nearest(str(location[-1]), known, cutoff=0.85):
            raise UnusableError(location, f"unknown key `{location[-1]}`; did you mean `{meant}`?")
        notes.append(Fault(location, f"the key `{location[-1]}` is unknown and has no effect; remove it"))
    return parsed


def _unknown_keys(value: Any, location: Location) -> Iterator[tuple[Location, list[str]]]:
    if isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _unknown_keys(entry, (*location, index))
    elif isinstance(value, BaseModel):
        for key in value.model_extra or ():
            yield (*location, key), keys_of(type(value))
        for name, field in type(value).model_fields.items():
            yield from _unknown_keys(getattr(value, name), (*location, field.alias or name))

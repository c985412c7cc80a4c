"""Check settings that were given as a command's options."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from herd_hooks.errors import HerdError

Settings = TypeVar("Settings", bound=BaseModel)


def from_options(model: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Build the settings. A bad value raises HerdError, which names its option."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise HerdError(f"--{name.replace('_', '-')} must be {model.model_fields[name].description}") from None

"""What the API's edits share: an edit of the config folder that can look up its rules, and changes to JSON data."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from herd_hooks.api.catalog import Catalog
from herd_hooks.errors import HerdError
from herd_hooks.system.config.editing import Change, Draft, FolderEditor, locked_folder, parse_text, refuse

__all__ = ["Change", "Draft", "Editor", "as_json", "editing", "parse_text", "refuse", "with_changes"]


class Editor(FolderEditor):
    @cached_property
    def catalog(self) -> Catalog:
        """The folder before this edit."""
        return Catalog()


@contextmanager
def editing(*, preview: bool = False) -> Iterator[Editor]:
    with locked_folder(preview=preview):
        yield Editor(preview)


def as_json(values: Mapping[str, Any]) -> dict[str, Any]:
    try:
        data: dict[str, Any] = json.loads(json.dumps(dict(values), allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise HerdError(f"this cannot be saved as JSON: {error}; give plain dicts, lists, text and numbers") from None
    return data


def with_changes(data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A key such as `panes.window` reaches into an object, and None removes a key."""
    changed = dict(data)
    for path, value in changes.items():
        key, _, rest = path.partition(".")
        inner = changed.get(key)
        if rest and (value is not None or isinstance(inner, dict)):
            changed[key] = with_changes(inner if isinstance(inner, dict) else {}, {rest: value})
        elif value is not None:
            changed[key] = value
        elif not rest:
            changed.pop(key, None)
    return changed

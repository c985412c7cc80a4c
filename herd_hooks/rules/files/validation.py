"""Validate data against a model, and word pydantic's errors as what is wrong and the fix."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from herd_hooks.rules.files.document import Document
from herd_hooks.rules.files.layout import Location
from herd_hooks.rules.files.problem import Problem

AnyModel = TypeVar("AnyModel", bound=BaseModel)

MAX_FAULTS = 20
VERSION = 1

_WANTED = {
    "string": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "tuple": "a list in [ ]",
    "list": "a list in [ ]",
    "dict": "an object in { }",
    "model": "an object in { }",
}
_BOUNDS = {
    "greater_than": "is too small; give more than {gt}",
    "greater_than_equal": "is too small; give {ge} or more",
    "less_than_equal": "is too large; give {le} or less",
    "too_short": "has too few entries; give at least {min_length}",
    "too_long": "has too many entries; give at most {max_length}",
    "string_too_short": "is empty; give it some text",
    "string_too_long": "is too long; keep it to {max_length} characters",
    # The value is not repeated: it may be an API key, or a URL with a token.
    "string_pattern_mismatch": "has the wrong form; make it match {pattern}",
}


@dataclass(frozen=True)
class Fault:
    location: Location
    message: str


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_folded = {name.lower(): name for name in known}
    return next((by_folded[name] for name in get_close_matches(word[:100].lower(), by_folded, 1, cutoff)), None)


def suggest(word: str, known: Iterable[str]) -> str:
    """The fix for a name that is not among the known ones."""
    names = list(known)
    return f"did you mean `{close}`?" if (close := nearest(word, names)) else f"use one of {', '.join(names)}"


def keys_of(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


def validate(model: type[AnyModel], document: Document, data: Any) -> tuple[AnyModel | None, list[Problem]]:
    if problems := check_version(document):
        return None, problems
    value, faults = try_model(model, data | {"version": VERSION} if isinstance(data, dict) else data)
    return value, [document.problem(fault.location, fault.message) for fault in faults]


def try_model(model: type[AnyModel], data: Any) -> tuple[AnyModel | None, list[Fault]]:
    try:
        return model.model_validate(data), []
    except ValidationError as error:
        return None, explain(error, model, data)


def check_version(document: Document) -> list[Problem]:
    version = document.data.get("version", VERSION) if isinstance(document.data, dict) else VERSION
    if version in (VERSION, str(VERSION)):
        return []
    if isinstance(version, int | float) and version > VERSION:
        return [document.problem(("version",), f"version {version} is newer than this program reads; upgrade it")]
    return [document.problem(("version",), f"{_shown(version)} is not a version; write the number {VERSION}")]


def explain(error: ValidationError, model: type[BaseModel], data: Any) -> list[Fault]:
    """One fault for each place. The errors that only follow from another are left out."""
    found: dict[Location, ErrorDetails] = {}
    for details in error.errors(include_url=False)[: 10 * MAX_FAULTS]:
        found.setdefault(_locate(details, data), details)
    parents = {location[:length] for location in found for length in range(len(location))}
    meant = {
        (*location[:-1], nearest(str(location[-1]), _keys_at(model, location[:-1])))
        for location, details in found.items()
        if details["type"] == "extra_forbidden"
    }
    faults = [
        Fault(location, _word(details, location, model))
        for location, details in found.items()
        if location not in parents and not (details["type"] == "missing" and location in meant)
    ]
    return faults[:MAX_FAULTS]


def _locate(details: ErrorDetails, data: Any) -> Location:
    """pydantic's location without the names that it gives to the branches of a union."""
    location: list[str | int] = []
    for step in details["loc"]:
        in_list = isinstance(data, list) and isinstance(step, int) and step < len(data)
        if in_list or (isinstance(data, dict) and step in data):
            location.append(step)
            data = data[step]
    return (*location, details["loc"][-1]) if details["type"] == "missing" else tuple(location)


def _word(details: ErrorDetails, location: Location, model: type[BaseModel]) -> str:
    kind, context, value = details["type"], details.get("ctx", {}), details["input"]
    key = next((step for step in reversed(location) if isinstance(step, str)), None)
    subject = f"`{key}`" if key else "the file"
    if location and isinstance(location[-1], int):
        subject = f"each entry of {subject}"
    if value is None and kind != "extra_forbidden":
        return f"{subject} cannot be null; give a value, or leave it out"
    if kind == "value_error":
        return str(context["error"])[:400]
    if kind == "extra_forbidden":
        known = _keys_at(model, location[:-1])
        return f"unknown key `{key!s:.60}`; {suggest(str(key), known) if known else 'remove it'}"
    if kind == "missing":
        return f"{subject} is missing; add it"
    if kind == "literal_error":
        allowed = context["expected"].replace("'", "").replace(" or ", ", ").split(", ")
        return f"{subject} cannot be {_shown(value)}; {suggest(str(value), allowed)}"
    if kind in _BOUNDS:
        return f"{subject} {_BOUNDS[kind].format(**context)}"
    if wanted := _WANTED.get(kind.partition("_")[0]):
        return f"{subject} cannot be {_shown(value)}; write {wanted}"
    return f"{subject} cannot be {_shown(value)}; {details['msg'][:1].lower()}{details['msg'][1:]}"


def _shown(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        return "an object" if isinstance(value, dict) else "a list"
    text = json.dumps(value, default=str, ensure_ascii=False)
    return text if len(text) <= 40 else f"{text[:39]}…"


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    for step in location:
        for name, field in model.model_fields.items():
            if step in (name, field.alias):
                model = next(_models_in(field.annotation), model)
    return keys_of(model)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if arguments := get_args(annotation):
        for argument in arguments:
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation

"""Each generated block of the manual, as Markdown."""

import dataclasses
import inspect
import json
import re
import typing

import click
from pydantic import BaseModel

from herd_hooks.cli.app import PLUMBING, SECTIONS, herd_hooks
from herd_hooks.log.events import KINDS, Event
from herd_hooks.rules.abilities import ABILITIES, abilities_of
from herd_hooks.rules.settings import Settings
from herd_hooks.screen.profile import Profile
from herd_hooks.system.machine.places import shipped_dir
from tests.manual.sources import fields_of, summary_of
from tests.support.simulation import config_of

_COMPARED_MODES = ("recover", "auto", "edit", "drive", "overnight")
# The page explains these once, so a command shows them only in its usage.
_COMMON_OPTIONS = (
    "The pane; by default the one that this runs in.",
    "The same as the argument.",
    "Which file, if several use the id: modes/night.",
)
_UNITS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_TYPE_WORDS = {
    "Wording": "wording",
    "Shape": "regex",
    "Sum": "paths",
    "bool": "boolean",
    "int": "number",
    "float": "number",
    "str": "text",
    "Text": "text",
}


def table(heads, rows):
    lines = [heads, *([cell.replace("|", r"\|") for cell in row] for row in rows)]
    head, *body = (f"| {' | '.join(line)} |\n" for line in lines)
    return "".join([head, "|---" * len(heads) + "|\n", *body])


def _codes(names):
    return ", ".join(f"`{name}`" for name in names)


def commands():
    context = click.Context(herd_hooks)
    groups = {**SECTIONS, "Run by other programs": PLUMBING}
    parts = []
    for title, names in groups.items():
        parts.append(f"## {title}\n")
        for name in names:
            command = herd_hooks.get_command(context, name)
            subcommands = getattr(command, "commands", {})
            usage = "" if subcommands else _usage(name, command, context)
            parts.extend([f"### {name}\n", f"{usage}{_help(command)}\n", _options(command, context, "")])
            parts.append(
                "".join(
                    f"- {_usage(f'{name} {word}', each, context)}{_help(each)}\n{_options(each, context, '  ')}"
                    for word, each in subcommands.items()
                )
            )
    return "\n".join(filter(None, parts))


def _help(command):
    return " ".join(inspect.cleandoc(command.help).partition("\b")[0].split())


def _records(command, context):
    options = (each for each in command.params if isinstance(each, click.Option))
    return {
        flags: " ".join(text.split()) for flags, text in filter(None, (o.get_help_record(context) for o in options))
    }


def _is_common(flags, text):
    return flags == "--json" or text in _COMMON_OPTIONS


def _usage(name, command, context):
    arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    common = [f"[{flags}]" for flags, text in _records(command, context).items() if _is_common(flags, text)]
    return f"`{' '.join([name, *arguments, *common])}`: "


def _options(command, context, indent):
    records = _records(command, context).items()
    return "".join(f"{indent}- `{flags}`: {text}\n" for flags, text in records if not _is_common(flags, text))


def events():
    common = {field.name for field in dataclasses.fields(Event)}
    rows = []
    for name, kind in KINDS.items():
        written = fields_of(kind)
        keys = [field.name for field in dataclasses.fields(kind) if field.name not in common]
        described = [f"`{key}` ({written[key].note})" if written[key].note else f"`{key}`" for key in keys]
        rows.append((f"`{name}`", summary_of(kind), ", ".join(described)))
    return table(["Event", "Meaning", "Its own keys"], rows)


def modes():
    has = {name: abilities_of(config_of().modes[name]) for name in _COMPARED_MODES}
    rows = [(words, *("yes" if key in each else "" for each in has.values())) for key, words in ABILITIES.items()]
    return table(["The mode", *(f"`{name}`" for name in has)], rows)


def presets():
    def read(folder):
        return {
            path.stem: json.loads(path.read_bytes()) for path in sorted(shipped_dir("rules").glob(f"{folder}/*.json"))
        }

    includes = {name: mode.get("include", ()) for name, mode in read("modes").items()}
    rows = [
        (f"`{name}`", preset["description"], _codes(mode for mode, names in includes.items() if name in names))
        for name, preset in read("presets").items()
    ]
    return table(["Preset", "What it does", "Modes that include it"], sorted(rows, key=lambda row: not row[2]))


def settings():
    def row(name, field, written):
        return f"`{name}`", _default(field, written), written.note

    return _models(Settings, ["Key", "Default", "Meaning"], row, skip={"schema_url", "version"})


def profile():
    def row(name, field, written):
        default = _default(field, written)
        shown = "" if default in ("", "`false`") else f" ({default})"
        return f"`{name}`", _type_words(field, written) + shown, written.note

    return _models(Profile, ["Key", "Type", "Meaning"], row, skip={"name"})


def _models(root, heads, row, skip):
    """A table for a model, and one for each model inside it, under the path of keys that first leads there."""
    parts, seen = [], set()

    def add(model, path):
        seen.add(model)
        written = {name: each for cls in model.__mro__[::-1] if _is_ours(cls) for name, each in fields_of(cls).items()}
        fields = {name: field for name, field in model.model_fields.items() if path or name not in skip}
        if path:
            parts.extend(filter(None, [f"### `{path}`\n", summary_of(model) and f"{summary_of(model)}\n"]))
        parts.append(table(heads, [row(name, field, written[name]) for name, field in fields.items()]))
        for name, field in fields.items():
            if (inner := _model_in(field.annotation)) and inner not in seen:
                add(inner, f"{path}.{name}".lstrip("."))

    add(root, "")
    return "\n".join(parts)


def _is_ours(cls):
    return cls.__module__.startswith("herd_hooks.")


def _model_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, typing.get_args(annotation))), None)


def _default(field, written):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value is not None and "Duration" in written.annotation and value:
        unit = next(unit for unit, seconds in _UNITS.items() if value % seconds == 0)
        value = f"{value // _UNITS[unit]}{unit}"
    is_shown = isinstance(value, (bool, int, float)) or (value and isinstance(value, (str, tuple)))
    return f"`{json.dumps(value)}`" if is_shown else ""


def _type_words(field, written):
    annotation = written.annotation
    many = annotation.startswith(("tuple[", "Annotated[tuple["))
    if annotation.startswith(("dict[", "Annotated[dict[")):
        return "object"
    if _model_in(field.annotation):
        return "objects" if many else "object"
    if choices := _choices(field.annotation):
        return _codes(choices)
    word = next(_TYPE_WORDS[name] for name in re.findall(r"\w+", annotation) if name in _TYPE_WORDS)
    groups = re.search(r"with_groups\((.*?)\)", annotation)
    named = f" with {_codes(re.findall(r'[a-z]+', groups[1]))}" if groups else ""
    return (f"{word}{'es' if word == 'regex' else 's'}" if many else word) + named


def _choices(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return typing.get_args(annotation)
    return next(filter(None, map(_choices, typing.get_args(annotation))), ())

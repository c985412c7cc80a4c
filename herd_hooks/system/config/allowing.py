"""Write a command that the person allows for good into its project's `guard.allow_exact`."""

import os
from dataclasses import replace

from herd_hooks.engine.config import Config
from herd_hooks.errors import HerdError
from herd_hooks.rules.files import splice
from herd_hooks.rules.files.document import Document
from herd_hooks.rules.files.layout import Location
from herd_hooks.rules.files.reader import read_settings
from herd_hooks.rules.files.writer import to_json
from herd_hooks.rules.settings import Settings
from herd_hooks.system.config.editing import Change, FolderEditor, locked_folder, refuse
from herd_hooks.system.config.files import SETTINGS
from herd_hooks.system.config.loading import projects_of


def allow_in_project(config: Config, root: str, command: str, *, preview: bool = False) -> Change:
    """`root` is a `Config.project_root`. With `preview` it only raises what the write would, where that can be told."""
    with locked_folder(preview=preview):
        editor = FolderEditor(preview)
        draft = editor.open(SETTINGS)
        settings, problems = read_settings(str(draft.path), draft.content)
        refuse(problems)
        # The file may be newer than the config, and have the project by now.
        key = replace(config, projects=projects_of(settings or Settings())).project_key(root)
        draft.document = _with_entry(draft.document, ("projects", key, "guard", "allow_exact"), command.strip())
        folder = next(each for each in draft.path.resolve().parents if each.exists())
        if not os.access(folder, os.W_OK):
            raise HerdError(f"{folder} is read-only; make it writable")
        return editor.save()


def _with_entry(document: Document, location: Location, entry: str) -> Document:
    """Add to the list there, and make whatever is missing on the way to it."""
    found = document.data
    for depth, key in enumerate(location):
        if key not in found:
            value: object = [entry]
            for outer in reversed(location[depth + 1 :]):
                value = {outer: value}
            return splice.rewrite(document, {location[:depth]: found | {key: value}})
        found = found[key]
    return document if entry in found else splice.insert(document, location, [to_json(entry)])

"""Read and change settings.json."""

import os
from collections.abc import Mapping
from typing import Any

from herd_hooks.api.editing import Change, Draft, Editor, as_json, editing, refuse, with_changes
from herd_hooks.errors import HerdError
from herd_hooks.rules.files import splice
from herd_hooks.rules.files.reader import read_settings
from herd_hooks.rules.settings import Settings
from herd_hooks.system.config.files import SETTINGS, read_content
from herd_hooks.system.machine.places import config_dir


def get_settings() -> Settings:
    path = config_dir() / SETTINGS
    settings, problems = read_settings(str(path), read_content(path) if os.path.lexists(path) else b"{}")
    refuse(problems)
    return settings or Settings()


def update_settings(changes: Mapping[str, Any]) -> Change:
    """A key such as `notify.bell` reaches into an object, and None restores a default."""
    with editing() as editor:
        if isinstance(mode := changes.get("default_mode"), str):
            editor.catalog.check_mode(mode)
        change_settings(editor, as_json(changes))
        return editor.save()


def change_settings(editor: Editor, changes: Mapping[str, Any]) -> Draft:
    draft = editor.open(SETTINGS)
    if not isinstance(draft.document.data, dict):
        raise HerdError(f"{draft.path}:1: settings are an object; write them in {{ }}")
    draft.document = splice.rewrite(draft.document, {(): with_changes(draft.document.data, changes)})
    return draft

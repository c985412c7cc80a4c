"""An edit of the config folder that can look up the rules in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from herd_hooks.api.catalog import Catalog
from herd_hooks.system.config.editing import Change, Draft, FolderEditor, locked_folder, parse_text, refuse

__all__ = ["Change", "Draft", "Editor", "editing", "parse_text", "refuse"]


class Editor(FolderEditor):
    @cached_property
    def catalog(self) -> Catalog:
        """The folder before this edit."""
        return Catalog()


@contextmanager
def editing(*, preview: bool = False) -> Iterator[Editor]:
    with locked_folder(preview=preview):
        yield Editor(preview)

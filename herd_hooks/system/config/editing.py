"""Change files in the config folder: under a lock, all checked before any is written, and with backups."""

import fcntl
import itertools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from herd_hooks.errors import HerdError
from herd_hooks.rules.files import splice
from herd_hooks.rules.files.document import Document, parse_document
from herd_hooks.rules.files.layout import Location, comments, tokens
from herd_hooks.rules.files.problem import Problem, errors_in
from herd_hooks.rules.files.reader import Reading, read_rules, read_settings, rules_location
from herd_hooks.system.config.files import SETTINGS, builtin_files, read_content
from herd_hooks.system.machine.files import make_private, write_atomically
from herd_hooks.system.machine.places import config_dir

NEW_RULE_FILE = b'{\n  "version": 1,\n  "rules": []\n}\n'
NEW_SETTINGS = b'{\n  "version": 1\n}\n'


@dataclass(frozen=True)
class Change:
    """`files` is empty if there was nothing to do. `notes` are for the person: warnings, and where backups went."""

    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    backups: tuple[Path, ...] = ()
    rule_id: str | None = None


class Draft:
    """The coming content of one file. `loss` says what of the present one will be gone, which calls for a backup."""

    def __init__(self, name: str, before: bytes | None, start: bytes) -> None:
        self.name, self.path, self.before, self.start = name, config_dir() / name, before, start
        self.document = parse_document(str(self.path), start)
        self.loss = ""
        self._reading = Reading()
        self._comments = Counter(comments(self.document.text))

    @property
    def content(self) -> bytes:
        return self.document.encode(self.document.text)

    @property
    def lost_comments(self) -> Counter[str]:
        return self._comments - Counter(comments(self.document.text))

    @property
    def holds_secret(self) -> bool:
        settings = read_settings(str(self.path), self.content)[0] if self.name == SETTINGS else None
        return settings is not None and settings.notify.holds_secret

    def read(self) -> Reading:
        if self._reading.document is None or self._reading.document.text != self.document.text:
            self._reading = read_rules(str(self.path), self.content, self.path.parent.name)
        return self._reading

    def write(self) -> None:
        self.path.parent.mkdir(exist_ok=True)
        if self.before is not None and self.holds_secret:
            make_private(self.path)  # the new file takes the old one's permissions
        write_atomically(self.path, self.content)

    def problems(self) -> list[Problem]:
        return read_settings(str(self.path), self.content)[1] if self.name == SETTINGS else self.read().problems

    def locate(self, rule_id: str) -> Location:
        if (location := self.read().locations.get(rule_id)) is None:
            raise HerdError(f"{self.path} has just changed; try again")
        return location

    def set_keys(self, values: dict[str, Any]) -> None:
        """Set top-level keys. A bare list of rules becomes an object for that."""
        if isinstance(self.document.data, list):
            rules = splice.snippet_at(self.document, ()).replace("\n", "\n  ")
            self.document = splice.replace(self.document, (), f'{{\n  "version": 1,\n  "rules": {rules}\n}}')
        self.document = splice.rewrite(self.document, {(): self.document.data | values})

    def add_rules(self, snippets: Sequence[str], index: int | None = None) -> None:
        if isinstance(self.document.data, dict) and "rules" not in self.document.data:
            self.set_keys({"rules": []})
        self.document = splice.insert(self.document, rules_location(self.document), snippets, index)

    def remove_rule(self, rule_id: str) -> None:
        *parent, index = self.locate(rule_id)
        self.document = splice.remove(self.document, tuple(parent), [int(index)])


class FolderEditor:
    def __init__(self, preview: bool) -> None:
        self.preview = preview
        self.notes: list[str] = []
        self.drafts: dict[str, Draft] = {}

    def open(self, name: str, *, afresh: bool = False) -> Draft:
        """A file that is named like a built-in one starts as its copy. Files are written in the order of opening."""
        if name not in self.drafts:
            path = config_dir() / name
            before = read_content(path) if os.path.lexists(path) else None
            start = NEW_SETTINGS if name == SETTINGS else NEW_RULE_FILE
            builtin = builtin_files(path.parent.name).get(path.stem.lower()) if "/" in name else None
            if before is None and builtin:
                start = start if afresh else read_content(builtin)
                self.notes.append(f"{name} takes the place of the built-in file; delete it to get that back")
            elif before and before.strip() and not afresh:
                text = (document := parse_document(str(path), before)).text
                is_only_comments = next(tokens(text), None) is None
                start = document.encode(f"{text}\n{start.decode()}") if is_only_comments else before
            self.drafts[name] = draft = Draft(name, before, start)
            # Only an edit of the settings can mend what is wrong with them.
            if name != SETTINGS:
                refuse(draft.problems())
        return self.drafts[name]

    def save(self, rule_id: str | None = None) -> Change:
        changed = [draft for draft in self.drafts.values() if draft.content != draft.start or draft.loss]
        for draft in changed:
            self._check(draft)
        kept = {" ".join(text.split()) for draft in changed for text in comments(draft.document.text)}
        backups = []
        for draft in changed:
            loses_comment = any(" ".join(text.split()) not in kept for text in draft.lost_comments)
            loss = draft.loss or ("a comment is removed" if loses_comment else "")
            if loss and draft.before and not self.preview:
                backups.append(_back_up(draft.name, draft.before))
                self.notes.append(f"{loss}; the old {draft.name} is kept as {backups[-1]}")
        if not self.preview:
            for draft in changed:
                draft.write()
        return Change(tuple(draft.path for draft in changed), tuple(self.notes), tuple(backups), rule_id)

    def _check(self, draft: Draft) -> None:
        problems = draft.problems()
        if errors := errors_in(problems):
            raise HerdError(f"{draft.name} is left as it was: {errors[0].message}")
        if draft.before is not None and not os.access(draft.path, os.W_OK):
            raise HerdError(f"{draft.path} is read-only; make it writable, or choose another file")
        known = {problem.message for problem in Draft(draft.name, None, draft.start).problems()} if problems else ()
        self.notes += [str(problem) for problem in problems if problem.message not in known]


def refuse(problems: list[Problem]) -> None:
    if errors := errors_in(problems):
        more = f" (`herd-hooks check` lists {len(errors) - 1} more)" if errors[1:] else ""
        raise HerdError(f"{errors[0]}{more}")


def parse_text(name: str, text: str) -> Document:
    return parse_document(name, text.encode(errors="surrogatepass"))


@contextmanager
def locked_folder(*, preview: bool) -> Iterator[None]:
    """The lock is on the folder itself, so that two edits at once cannot undo each other."""
    try:
        with ExitStack() as stack:
            if not preview:
                config_dir().mkdir(parents=True, exist_ok=True)
                folder = os.open(config_dir(), os.O_RDONLY)
                stack.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX)
            yield
    except UnicodeEncodeError:
        raise HerdError("the text is not valid Unicode; give it as UTF-8") from None
    except OSError as error:
        where = error.filename or config_dir()
        raise HerdError(f"cannot write {where}: {error.strerror}; check its permissions and the free space") from None


def _back_up(name: str, content: bytes) -> Path:
    folder = config_dir() / "backups"
    folder.mkdir(exist_ok=True)
    stem = f"{name.removesuffix('.json').replace('/', '-')}-{datetime.now():%Y%m%d-%H%M%S}"
    paths = (folder / (f"{stem}-{count}.json" if count > 1 else f"{stem}.json") for count in itertools.count(1))
    path = next(path for path in paths if not path.exists())
    write_atomically(path, content)
    return path

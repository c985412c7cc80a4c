"""The regexes of a profile: built-in ones are compiled when they are first used, and a user's have a time limit."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Annotated, Any

import regex
from pydantic import AfterValidator, ValidationInfo, WrapValidator

from herd_hooks.errors import HerdError

NEVER = re.compile(r"\A(?!)")
BUILTIN = object()  # as the context of a validation; else that is the profile's name
_TIME_LIMIT = 0.05


class SlowProfileError(HerdError):
    """A regex in a user's profile has used up its time."""


# A load compiles more regexes than `re` remembers, and the dashboard loads again for each edit.
_regex = lru_cache(maxsize=2048)(re.compile)


class _CompiledOnUse:
    """Stands for a built-in regex. Most are never used, and compiling them all takes a sixth of the daemon's start."""

    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(_regex(self._source, self._flags), name))
        return found


class _TimeLimited:
    """Stands for a user's regex, which may backtrack for ever on some screen."""

    def __init__(self, source: str, flags: int, profile: str) -> None:
        self._source, self._flags, self._profile = source, flags, profile
        self.pattern, self.groupindex = source, _regex(source, flags).groupindex

    def __getattr__(self, name: str) -> Any:
        method = getattr(regex.compile(self._source, self._flags), name)

        def limited(*arguments: object, **options: object) -> object:
            try:
                found = method(*arguments, **options, timeout=_TIME_LIMIT)
                return iter(list(found)) if name == "finditer" else found
            except TimeoutError:
                slow = f"the regex {self._source[:80]!r} of the profile {self._profile} is too slow for this screen"
                raise SlowProfileError(f"{slow}; remove its nested repeats") from None

        setattr(self, name, limited if callable(method) else method)
        return getattr(self, name)


def _compile(value: object, _: Callable[[object], object], info: ValidationInfo, flags: int) -> object:
    """A regex, or a list of them of which any may match."""
    parts = [value] if isinstance(value, str) else value
    if not isinstance(parts, list) or not all(isinstance(part, str) for part in parts):
        raise ValueError("write a regex or a list of regexes")
    if parts and info.context is BUILTIN:
        return _CompiledOnUse("|".join(parts), flags)
    source = ""
    try:
        for source in parts:  # alone, as one part's open bracket could be closed by the next
            _regex(source)
        source = "|".join(parts)
        return _TimeLimited(source, flags, str(info.context)) if parts else NEVER
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"mend the regex {source!r}: {error}") from None


def with_groups(*names: str) -> AfterValidator:
    def check(pattern: re.Pattern[str], info: ValidationInfo) -> re.Pattern[str]:
        for name in names if info.context is not BUILTIN else ():
            if pattern is not NEVER and name not in pattern.groupindex:
                raise ValueError(f"add a group (?P<{name}>...) to the regex")
        return pattern

    return AfterValidator(check)


Shape = Annotated[re.Pattern[str], WrapValidator(partial(_compile, flags=re.MULTILINE))]
Wording = Annotated[re.Pattern[str], WrapValidator(partial(_compile, flags=re.IGNORECASE))]

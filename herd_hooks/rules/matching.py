"""Run a rule's matcher. Every search has a time limit, and raises TimeoutError past it.

The limit counts the whole process's CPU time, so a search does not let other threads run meanwhile.
"""

from collections.abc import Callable
from dataclasses import dataclass

import regex

from herd_hooks.rules.model import Matcher
from herd_hooks.rules.patterns import TIME_LIMIT, Match, Pattern, compile_pattern

_ANY_LINE = compile_pattern("regex", r"\S.*", True)
Search = Callable[[str, float], list[Match] | None]


@dataclass(frozen=True, slots=True)
class Found:
    text: str
    span: tuple[int, int]
    groups: dict[str, str | None]


class CompiledMatcher:
    """An occurrence is a match of one of the `anchors`; the whole matcher must then hold around it.

    An `llm` leaf counts as true here: the engine asks it last, once all that is cheap has matched.
    With `as_one_text`, patterns begin and end where the text does, and not at each line.
    """

    def __init__(self, matcher: Matcher, *, as_one_text: bool = False) -> None:
        own_anchors = _anchors(matcher, as_one_text)
        self.anchors = own_anchors or (_ANY_LINE,)
        self.is_anchored = bool(own_anchors)
        self.needs_context = not _anchors_suffice(matcher)
        self.question = next(iter(matcher.questions), None)
        self._search = _compile(matcher, as_one_text)

    def find(self, text: str, context: str | None = None, limit: float = TIME_LIMIT) -> Found | None:
        """The first occurrence in `text`. `all` and `not` look at `context`, which includes the text."""
        text, context = text.replace("\xa0", " "), context and context.replace("\xa0", " ")
        for anchor in self.anchors:
            if match := anchor.search(text, concurrent=False, timeout=limit):
                return self.confirm(match, text if context is None else context, limit)
        return None

    def confirm(self, anchor: Match, context: str, limit: float = TIME_LIMIT) -> Found | None:
        others = self._search(context, limit) if self.needs_context else []
        if others is None:
            return None
        groups: dict[str, str | None] = {}
        for match in (*others, anchor):
            groups |= {name: text for name, text in match.groupdict().items() if text is not None or name not in groups}
        groups |= {f"${number}": text for number, text in enumerate(anchor.groups(), start=1)}
        return Found(anchor[0], anchor.span(), groups)


def _pattern(matcher: Matcher, as_one_text: bool) -> Pattern | None:
    pattern = matcher.pattern
    return regex.compile(pattern.pattern, pattern.flags & ~regex.MULTILINE) if pattern and as_one_text else pattern


def _anchors(matcher: Matcher, as_one_text: bool) -> tuple[Pattern, ...]:
    if pattern := _pattern(matcher, as_one_text):
        return (pattern,)
    if matcher.any:
        each = [_anchors(child, as_one_text) for child in matcher.any]
        return tuple(anchor for anchors in each for anchor in anchors) if all(each) else ()
    return next(filter(None, (_anchors(child, as_one_text) for child in matcher.all or ())), ())


def _anchors_suffice(matcher: Matcher) -> bool:
    return matcher.pattern is not None or bool(matcher.any and all(map(_anchors_suffice, matcher.any)))


def _compile(matcher: Matcher, as_one_text: bool) -> Search:
    children = [_compile(child, as_one_text) for child in matcher.children]
    pattern = _pattern(matcher, as_one_text)

    def search(text: str, limit: float) -> list[Match] | None:
        if pattern is not None:
            match = pattern.search(text, concurrent=False, timeout=limit)
            return [match] if match else None
        if matcher.not_:
            return [] if children[0](text, limit) is None else None
        if matcher.any:
            return next((matches for child in children if (matches := child(text, limit)) is not None), None)
        found: list[Match] = []
        for child in children:
            if (matches := child(text, limit)) is None:
                return None
            found += matches
        return found

    return search

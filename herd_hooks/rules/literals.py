"""Find words of which every match of a regex must contain one.

The prefilter may never lose a match, so anything that is not plainly understood here gives no words.
"""

import re

MIN_LENGTH = 2
Words = frozenset[str]

_TOKEN = re.compile(
    r"""(?sx)
    (?P<repeat>(?:[*+?]|\{\d*(?:,\d*)?\})[?+]?)
  | (?P<look>\(\?<?[=!])
  | (?P<flags>\(\?[ism]*(?:-[ism]+)?\))
  | (?P<open>\((?:\?(?:[ism]*(?:-[ism]+)?:|>|P?<\w+>)|(?![?*])))
  | (?P<close>\))
  | (?P<bar>\|)
  | (?P<other>\[\^?\]?(?:\\.|[^\[\]\\])*\] | \\[pP]\{[\w=: ]+\} | \\[dDsSwWbBAZzntrfv] | \\[1-9](?!\d) | [.^$])
  | (?P<literal>\\[^\w] | [^\\\[({])
    """
)


def required_words(source: str) -> Words:
    tokens, position = [], 0
    while position < len(source):
        token = _TOKEN.match(source, position)
        if token is None or token[0].startswith(("{}", "{,}")):
            return frozenset()
        tokens.append((token.lastgroup or "", token[0]))
        position = token.end()
    tokens.reverse()
    try:
        words = _alternatives(tokens)
    except ValueError:
        return frozenset()
    return frozenset() if tokens else words


def _alternatives(tokens: list[tuple[str, str]]) -> Words:
    branches = [_sequence(tokens)]
    while tokens and tokens[-1][0] == "bar":
        tokens.pop()
        branches.append(_sequence(tokens))
    return frozenset().union(*branches) if all(branches) else frozenset()


def _sequence(tokens: list[tuple[str, str]]) -> Words:
    candidates: list[Words] = []
    runs = [""]
    while tokens and tokens[-1][0] not in ("bar", "close"):
        kind, text = tokens.pop()
        inner: Words = frozenset()
        if kind == "repeat" or (kind == "flags" and tokens and tokens[-1][0] == "repeat"):
            raise ValueError("a repeat of nothing")
        if kind in ("open", "look"):
            inner = _alternatives(tokens)
            if not tokens:
                raise ValueError("an open group")
            tokens.pop()
        repeat = tokens.pop()[1] if tokens and tokens[-1][0] == "repeat" else ""
        required = not repeat or re.match(r"\+|\{0*[1-9]", repeat) is not None
        if kind == "open" and required:
            candidates.append(inner)
        usable = kind == "literal" and required and _folds_simply(text[-1])
        if usable:
            runs[-1] += text[-1].lower()
        if repeat or not usable:
            runs.append("")
    candidates += [frozenset([run]) for run in runs if len(run) >= MIN_LENGTH or not run.isascii()]
    return max(candidates, key=lambda words: min(map(len, words), default=0), default=frozenset())


def _folds_simply(character: str) -> bool:
    return character.isprintable() and (character.isascii() or character.lower() == character == character.upper())

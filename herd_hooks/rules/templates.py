"""Fill `{name}` placeholders, once, with text that cannot carry control characters."""

import re
from collections.abc import Callable, Mapping

Variables = Mapping[str, str | None]  # None: a group that took no part in the match

_PLACEHOLDER = re.compile(r"\{\{(\$\d+|\w+)\}\}|\{(\$\d+|\w+)\}", re.ASCII)
_LINE_BREAKS = re.compile(r"[\t\n\r\v\f\x85\u2028\u2029]+")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def without_controls(text: str) -> str:
    return _CONTROLS.sub("", _LINE_BREAKS.sub(" ", text))


def placeholders(template: str) -> set[str]:
    return {name for _, name in _PLACEHOLDER.findall(template) if name}


def mentioned_names(template: str) -> set[str]:
    """Also those in double braces, which a lenient template fills too."""
    return {escaped or name for escaped, name in _PLACEHOLDER.findall(template)}


def fill(
    template: str,
    variables: Variables,
    *,
    lenient: bool = False,
    quote: Callable[[str], str] = str,
    keep_formats: bool = False,
) -> str:
    """`{{name}}` stands for a literal `{name}`. With `keep_formats`, tmux's own `#{name}` stays as well."""

    def value_of(found: re.Match[str]) -> str:
        escaped, name = found[1], found[1] or found[2]
        if keep_formats and template[: found.start()].endswith("#"):
            return found[0]
        if escaped and not lenient:
            return f"{{{name}}}"
        value = variables.get(name)
        if value is None and not lenient:
            raise ValueError(f"{{{name}}} has no value; capture it, or write {{{{{name}}}}} for the braces")
        if name not in variables and not name.startswith("$"):
            return found[0]
        text = quote(without_controls(value or ""))
        return f"{{{text}}}" if escaped else text

    return _PLACEHOLDER.sub(value_of, template)

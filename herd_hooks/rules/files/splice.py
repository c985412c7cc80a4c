"""Change values in a document's text, and leave the rest of it, comments included, as its author wrote it.

A snippet is JSON text with plain newlines, indented as if it began in the first column.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from herd_hooks.rules.files.document import LINE_END, Document, parse_document
from herd_hooks.rules.files.layout import COMMENT, Location, Node, comments
from herd_hooks.rules.files.writer import INDENT, to_json

Edit = tuple[int, int, str]

_REST_OF_LINE = re.compile(rf"(?s)[ \t]*+(?:(?>{COMMENT})[ \t]*+)*+(?=[\r\n])")
_BLANK_TO_LINE_END = re.compile(r"[ \t]*+(?P<end>\r\n?|\n)?")


def snippet_at(document: Document, location: Location) -> str:
    node = document.root.nearest(location)
    indent = _indent_at(document.text, node.lead)
    return "\n".join(line.removeprefix(indent) for line in LINE_END.split(document.text[node.start : node.end]))


def replace(document: Document, location: Location, snippet: str) -> Document:
    return _apply(document, [_replacement(document, document.root.nearest(location), snippet)])


def remove(document: Document, location: Location, indexes: Iterable[int]) -> Document:
    """Remove entries of the list there."""
    node = document.root.nearest(location)
    return _apply(document, _removals(document.text, node, [node.children[index] for index in indexes]))


def cut(document: Document, location: Location) -> tuple[Document, str]:
    """Take an entry out of its list, with the comments above it and beside it."""
    text, parent = document.text, document.root.nearest(location[:-1])
    node = parent.nearest(location[-1:])
    start = _slot_start(text, parent, int(location[-1]))
    after = node.end if node.comma is None else node.comma + 1
    end = beside.end() if (beside := _REST_OF_LINE.match(text, after)) else after
    notes = comments(text[start : node.lead]) + comments(text[node.end : end])
    snippet = "\n".join([*(LINE_END.sub("\n", note) for note in notes), snippet_at(document, location)])
    # The comment of the entry before must not swallow what follows.
    keeps_line = not beside and LINE_END.search(text, start, node.lead)
    edits = [(start, end, _newline(text) if keeps_line else ""), *_last_comma(parent, [node])]
    return _apply(document, edits), snippet


def insert(document: Document, location: Location, snippets: Sequence[str], index: int | None = None) -> Document:
    """Put entries into the list there, before `index` or at the end."""
    text, node = document.text, document.root.nearest(location)
    if index is None or index >= len(node.children):
        return _apply(document, _additions(document, node, snippets))
    start, indent = _slot_start(text, node, index), _entry_indent(text, node)
    new = "".join(f"\n{snippet}," for snippet in snippets) + ("" if text[start] in "\r\n" else "\n")
    return _apply(document, [(start, start, new.replace("\n", _newline(text) + indent))])


def rewrite(document: Document, wanted: Mapping[Location, Any]) -> Document:
    """Give the values at these places new content, touching only the parts that differ."""
    for step in (_drop_keys, _replace_values, _add_keys):
        edits: list[Edit] = []
        for location, new in wanted.items():
            for triple in _compare(document.root.nearest(location), document.value_at(location), new):
                edits += step(document, *triple)
        document = _apply(document, edits)
    return document


def _compare(node: Node, old: Any, new: Any) -> Iterator[tuple[Node, Any, Any]]:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for child, old_entry, new_entry in zip(node.children, old, new, strict=True):
            yield from _compare(child, old_entry, new_entry)
        return
    yield node, old, new
    if isinstance(old, dict) and isinstance(new, dict):
        for child in node.children:
            if child.key in new:
                yield from _compare(child, old[child.key], new[child.key])


def _drop_keys(document: Document, node: Node, old: Any, new: Any) -> list[Edit]:
    if isinstance(old, dict) and isinstance(new, dict):
        return _removals(document.text, node, [child for child in node.children if child.key not in new])
    return []


def _replace_values(document: Document, node: Node, old: Any, new: Any) -> list[Edit]:
    if (isinstance(old, dict) and isinstance(new, dict)) or to_json(old) == to_json(new):
        return []
    return [_replacement(document, node, to_json(new))]


def _add_keys(document: Document, node: Node, old: Any, new: Any) -> list[Edit]:
    if isinstance(old, dict) and isinstance(new, dict):
        return _additions(document, node, [f"{to_json(key)}: {to_json(new[key])}" for key in new if key not in old])
    return []


def _replacement(document: Document, node: Node, snippet: str) -> Edit:
    return node.start, node.end, snippet.replace("\n", _newline(document.text) + _indent_at(document.text, node.lead))


def _removals(text: str, parent: Node, nodes: list[Node]) -> list[Edit]:
    edits = _last_comma(parent, nodes)
    for node in nodes:
        start, end = node.lead, node.end
        if node.comma == end:
            end += 1
        elif node.comma is not None:
            edits.append((node.comma, node.comma + 1, ""))
        line_start = _line_start(text, start)
        if rest := _BLANK_TO_LINE_END.match(text, end):
            if not rest["end"] and node.comma is None:
                start = line_start + len(text[line_start:start].rstrip(" "))
            elif not rest["end"]:
                end = rest.end()
            elif not text[line_start:start].strip():
                start, end = line_start, rest.end()
        edits.append((start, end, ""))
    return edits


def _last_comma(parent: Node, removed: list[Node]) -> list[Edit]:
    """A file without trailing commas must not gain one."""
    gone = {node.key for node in removed}
    last = next((child for child in reversed(parent.children) if child.key not in gone), None)
    if last is None or last.comma is None or parent.children[-1].comma is not None:
        return []
    return [(last.comma, last.comma + 1, "")]


def _additions(document: Document, node: Node, snippets: Sequence[str]) -> list[Edit]:
    if not snippets:
        return []
    text, close = document.text, node.end - 1
    last = node.children[-1] if node.children else None
    edits = [(last.end, last.end, ",")] if last and last.comma is None else []
    trailing = "," if last and last.comma is not None else ""
    end = node.start + len(text[node.start : close].rstrip())
    if last and not LINE_END.search(text, node.start, close) and not any("\n" in snippet for snippet in snippets):
        return [*edits, (end, end, f" {', '.join(snippets)}{trailing}")]
    new = ("\n" + ",\n".join(snippets) + trailing).replace("\n", _newline(text) + _entry_indent(text, node))
    closing = "" if LINE_END.search(text, end, close) else _newline(text) + _indent_at(text, node.lead)
    return [*edits, (end, end, new + closing)]


def _slot_start(text: str, parent: Node, index: int) -> int:
    """Where the entry before this one ends, with its comma and the comment beside it."""
    start = (parent.children[index - 1].comma or 0 if index else parent.start) + 1
    return beside.end() if (beside := _REST_OF_LINE.match(text, start)) else start


def _entry_indent(text: str, node: Node) -> str:
    if node.children and LINE_END.search(text, node.start, node.children[-1].lead):
        return _indent_at(text, node.children[-1].lead)
    return _indent_at(text, node.lead) + INDENT


def _line_start(text: str, offset: int) -> int:
    after_newline = text.rfind("\n", 0, offset) + 1
    return max(after_newline, text.rfind("\r", after_newline, offset) + 1)


def _indent_at(text: str, offset: int) -> str:
    line = text[_line_start(text, offset) : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _newline(text: str) -> str:
    return found[0] if (found := LINE_END.search(text)) else "\n"


def _apply(document: Document, edits: list[Edit]) -> Document:
    if not edits:
        return document
    pieces, position = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [document.text[position:start], new]
        position = max(position, end)
    return parse_document(document.name, document.encode("".join([*pieces, document.text[position:]])))

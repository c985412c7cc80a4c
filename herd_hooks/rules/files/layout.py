"""Where each value stands in a JSON text. Parsers do not tell, and messages and edits need it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import orjson

Location = tuple[str | int, ...]

# A closing quote or `*/` is optional, so that a file that lacks one is still scanned only once.
STRING = r""""(?:[^"\\\r\n]++|\\\r\n|\\.)*+"?|'(?:[^'\\\r\n]++|\\\r\n|\\.)*+'?"""
COMMENT = r"//[^\r\n]*+|/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(rf"""(?s)(?P<comment>{COMMENT})|{STRING}|[\[\]{{}}:,]|[^\s\[\]{{}}:,"'/]++|/""")


@dataclass(slots=True)
class Node:
    """`lead` is where its key starts, or its value if it has no key. `comma` is that of the comma after it."""

    lead: int
    start: int
    end: int
    key: str | int = 0
    comma: int | None = None
    children: list["Node"] = field(default_factory=list)

    def child(self, key: str | int) -> "Node | None":
        if isinstance(key, int):
            return self.children[key] if key < len(self.children) and self.children[key].key == key else None
        return next((child for child in self.children if child.key == key), None)

    def nearest(self, location: Location) -> "Node":
        """The node there, or the closest one above it."""
        child = self.child(location[0]) if location else None
        return child.nearest(location[1:]) if child else self


def tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if not token["comment"])


def comments(text: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(text) if token["comment"]] if "//" in text or "/*" in text else []


def lay_out(text: str) -> Node:
    """`text` must be valid."""
    stack = [Node(0, -1, len(text))]
    key: re.Match[str] | None = None
    for token in tokens(text):
        parent = stack[-1]
        if token[0] in ("]", "}"):
            stack.pop().end = token.end()
        elif token[0] == ",":
            parent.children[-1].comma = token.start()
        elif key is None and len(stack) > 1 and text[parent.start] == "{":
            key = token
        elif token[0] != ":":
            name = _key_name(key[0]) if key else len(parent.children)
            parent.children.append(Node((key or token).start(), token.start(), token.end(), name))
            key = None
            if token[0] in ("[", "{"):
                stack.append(parent.children[-1])
    return stack[0].children[0] if stack[0].children else Node(0, 0, 0)


def _key_name(token: str) -> str:
    try:
        return str(orjson.loads(token)) if "\\" in token else token.strip("\"'")
    except orjson.JSONDecodeError:
        return token.strip("\"'")


def repeated_key(node: Node) -> Node | None:
    seen = set()
    for child in node.children:
        if child.key in seen:
            return child
        seen.add(child.key)
        if found := repeated_key(child):
            return found
    return None

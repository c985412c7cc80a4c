"""Read what the source says of a class's fields. The daemon pays nothing for these words."""

import ast
import inspect
import textwrap
from typing import NamedTuple


class Written(NamedTuple):
    annotation: str
    note: str


def fields_of(cls):
    """Each annotated field. Its note is the string under it, or else the comments over and beside it."""
    source = textwrap.dedent(inspect.getsource(cls))
    lines, body = source.splitlines(), ast.parse(source).body[0].body
    return {
        node.target.id: Written(ast.unparse(node.annotation), _docstring(following) or _comments(lines, node))
        for node, following in zip(body, [*body[1:], None], strict=True)
        if isinstance(node, ast.AnnAssign)
    }


def summary_of(cls):
    """The class's own docstring, on one line."""
    return " ".join((ast.get_docstring(ast.parse(inspect.getsource(cls)).body[0]) or "").split())


def _docstring(node):
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return " ".join(node.value.value.split()) if is_text else ""


def _comments(lines, node):
    first = node.lineno - 1
    while lines[first - 1].lstrip().startswith("#"):
        first -= 1
    over = [line.strip("# ") for line in lines[first : node.lineno - 1]]
    beside = lines[node.end_lineno - 1].encode()[node.end_col_offset :].decode().strip("# ")
    return " ".join(filter(None, [*over, beside]))

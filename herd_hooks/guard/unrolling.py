"""Take loops, groups, variables and substitutions out of a script, so that only plain scripts are left to judge.

A known value is written out. Anything else leaves a mark such as `⟨1⟩`, which is the key of a StandIn. What is not
understood stays as it is, and so is not plain.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from herd_hooks.guard.scanner import scan
from herd_hooks.guard.syntax import MAX_LENGTH, parse

MARK = re.compile(r"⟨\d+⟩")

_MAX_NODES = 5_000  # counting a loop's body once for each item
_MAX_NESTING = 100
_ONE_WORD = re.compile(r"[\w./:@%+=,~^-]+")
_NUMBERS = re.compile(r"\{\d+\.\.\d+\}|\$\(seq(?: \d+){1,3}\)")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)((?:%%?|##?|//?|:-)[\w./*? -]*)?\}")
_READ = re.compile(r"""while +(?:IFS=(?:''|"")? +)?read +(?:-r +)?(\w+(?: +\w+)*) *[;\n]\s*""")
_SEQUENCES = ("program", "subshell", "compound_statement", "do_group", "command_substitution", "process_substitution")


class NotUnrolledError(Exception):
    """Its text says why."""


@dataclass(frozen=True)
class StandIn:
    """Words that are known only when the command runs: what `script` prints, or a name that `glob` matches."""

    script: str = ""
    glob: str = ""
    is_pipe: bool = False  # `<(script)`
    is_list: bool = False
    is_quoted: bool = False


@dataclass
class Unrolled:
    text: str
    stand_ins: dict[str, StandIn] = field(default_factory=dict)


_Values = Mapping[str, str | StandIn]


@dataclass
class _Piece:
    """A rewritten node, and the variables that are sure to be set after it: always, and if it succeeds."""

    text: str
    always: _Values = field(default_factory=dict)
    on_success: _Values = field(default_factory=dict)


def unroll(text: str, may_set: Callable[[str], bool]) -> Unrolled:
    """`may_set` tells the names of variables that steer no shell or program. Raises NotUnrolledError."""
    root = parse(text)
    if root.has_error:
        return Unrolled(text)
    unroller = _Unroller(text.encode(), may_set)
    return Unrolled(unroller.within(root, {}, 0, len(unroller.source)), unroller.stand_ins)


class _Unroller:
    def __init__(self, source: bytes, may_set: Callable[[str], bool]) -> None:
        self.source, self.may_set = source, may_set
        self.stand_ins: dict[str, StandIn] = {}
        self.nodes = self.nesting = 0

    def within(self, node: Node, values: _Values, start: int, end: int) -> str:
        """The node's text from `start` to `end`, with each of its children there rewritten."""
        text = ""
        for child in node.named_children:
            if start <= child.start_byte and child.end_byte <= end:
                piece = self._rewrite(child, values)
                text += self._slice(start, child.start_byte) + piece.text
                start = child.end_byte
                if node.type in _SEQUENCES:
                    values = {**values, **piece.always}
        return text + self._slice(start, end)

    def _slice(self, start: int, end: int) -> str:
        return self.source[start:end].decode()

    def _text(self, node: Node) -> str:
        return self._slice(node.start_byte, node.end_byte)

    def _mark(self, stand_in: StandIn) -> str:
        mark = f"⟨{len(self.stand_ins)}⟩"
        self.stand_ins[mark] = stand_in
        return mark

    def _rewrite(self, node: Node, values: _Values) -> _Piece:
        self.nodes, self.nesting = self.nodes + 1, self.nesting + 1
        if self.nodes > _MAX_NODES or self.nesting > _MAX_NESTING:
            raise NotUnrolledError("the command is too long to check")
        parent = node.parent.type if node.parent else ""
        if node.type == "list":
            piece = self._chain(node, values)
        elif node.type == "variable_assignment" and parent in (*_SEQUENCES, "list"):
            piece = self._assignment(node, values)
        else:
            piece = _Piece(self._without_assignment(node, parent, values))
        self.nesting -= 1
        if len(piece.text) > 2 * MAX_LENGTH:
            raise NotUnrolledError("the command is too long to check")
        return piece

    def _without_assignment(self, node: Node, parent: str, values: _Values) -> str:
        text = self._text(node)
        # Within quotes, tree-sitter counts the blanks before an expansion as part of it.
        blanks = text[: len(text) - len(text.lstrip())]
        match node.type:
            case "simple_expansion" | "expansion":
                return blanks + self._variable(node, text.lstrip(), values, is_quoted=parent == "string")
            case "command_substitution" if text.lstrip().startswith("$("):
                script = self._enclosed(node, values)
                return blanks + self._mark(StandIn(script, is_list=parent != "string", is_quoted=parent == "string"))
            case "process_substitution" if text.startswith("<("):
                return self._mark(StandIn(self._enclosed(node, values), is_pipe=True))
            case "subshell" if parent != "command":
                return f": {self._mark(StandIn(self._enclosed(node, values)))}"
            case "compound_statement" if re.match(r"\{\s", text) and parent != "function_definition":
                return f": {self._block(self._enclosed(node, values))}"
            case "for_statement":
                return self._for(node, values)
            case "while_statement":
                return self._while(node, values)
        return self.within(node, values, node.start_byte, node.end_byte)

    def _enclosed(self, node: Node, values: _Values) -> str:
        """The script between a node's brackets, or between its `do` and `done`."""
        script = self.within(node, values, node.children[0].end_byte, node.children[-1].start_byte)
        # A shell may take `((` for arithmetic, and read the closing bracket as part of a comment or an escape.
        if re.match(r"\s*[$<]?\(\(", self._text(node)) or re.search(r"(?:(?<!\S)#[^\n'\"]*|\\)\Z", script):
            raise NotUnrolledError("the command can be read in more than one way")
        return script.strip() or ":"

    def _block(self, script: str) -> str:
        """Mark a script that runs in the same shell, any number of times."""
        if any(word in ("cd", "pushd", "popd") for command in scan(script).commands for word in command.words):
            raise NotUnrolledError("the folder is not known after a `cd` in a loop or a group; put it in parentheses")
        return self._mark(StandIn(script))

    def _chain(self, node: Node, values: _Values) -> _Piece:
        if len(node.children) != 3:
            return _Piece(self.within(node, values, node.start_byte, node.end_byte))
        left, operator, right = node.children
        first = self._rewrite(left, values)
        known = first.on_success if operator.type == "&&" else first.always
        second = self._rewrite(right, {**values, **known})
        text = first.text + self._slice(left.end_byte, right.start_byte) + second.text
        return _Piece(text, first.always, {**known, **second.on_success} if operator.type == "&&" else known)

    def _is_free(self, name: str, values: _Values) -> bool:
        """A variable is set only once, so a known value can never be out of date."""
        return name not in values and self.may_set(name)

    def _assignment(self, node: Node, values: _Values) -> _Piece:
        name, value = self._text(node).partition("=")[0], node.child_by_field_name("value")
        if value is None or not self._is_free(name, values):
            return _Piece(self._text(node))
        word = self._rewrite(value, values).text
        # tree-sitter takes all of `$ touch` for one value.
        if [len(each.words) for each in scan(f": {word}").commands] != [2]:
            return _Piece(self._text(node))
        assigned = {name: self._value(word, is_item=False)}
        return _Piece(f": {word}", assigned, assigned)

    def _value(self, word: str, *, is_item: bool) -> str | StandIn:
        if whole := re.fullmatch(rf'("?)({MARK.pattern})\1', word):
            stand_in = self.stand_ins[whole[2]]
            return StandIn() if stand_in.is_pipe else replace(stand_in, is_list=not is_item and not stand_in.glob)
        script = scan(f": {word}")
        if script.expands or MARK.search(word) or [len(each.words) for each in script.commands] != [2]:
            return StandIn()
        value = script.commands[0].words[1]
        if is_item and script.commands[0].globs:
            # A glob that matches nothing stays as it is, and may be a flag.
            return StandIn(glob=value) if re.fullmatch(r"[\w.~/*][\w./*?@+-]*", value) else StandIn()
        return value

    def _variable(self, node: Node, text: str, values: _Values, *, is_quoted: bool) -> str:
        found = _VARIABLE.fullmatch(text)
        value = values.get(found[1] or found[2]) if found else None
        # zsh reads `$f:r` and `$f[1]` as parts of the value.
        if not found or value is None or (found[1] and re.match(rb":[a-zA-Z&]|\[", self.source[node.end_byte :])):
            return text
        if isinstance(value, str) and not found[3] and _is_inert(value, is_quoted=is_quoted):
            return value
        stand_in = value if isinstance(value, StandIn) and not found[3] else StandIn()
        return self._mark(replace(stand_in, is_list=stand_in.is_list and not is_quoted, is_quoted=is_quoted))

    def _for(self, node: Node, values: _Values) -> str:
        items, body = node.children_by_field_name("value"), node.children[-1]
        listed = " +".join(re.escape(self._text(item)) for item in items)
        header = self._slice(node.start_byte, body.start_byte).replace(" \\\n", " ")
        found = re.fullmatch(rf"for +(\w+) +in +{listed} *[;\n]\s*", header)
        if not found or not items or not self._is_free(found[1], values):
            raise NotUnrolledError("the loop's variable or list is not of a kind that is checked")
        words = ["1" if _NUMBERS.fullmatch(self._text(each)) else self._rewrite(each, values).text for each in items]
        rounds = (self._enclosed(body, {**values, found[1]: self._value(word, is_item=True)}) for word in words)
        return " ".join([":", *words, *map(self._block, dict.fromkeys(rounds))])

    def _while(self, node: Node, values: _Values) -> str:
        body = node.children[-1]
        header = self._slice(node.start_byte, body.start_byte)
        if re.match(r"until\s|while +! ", header):
            condition = self.within(node, values, node.children[0].end_byte, body.start_byte).strip()
            return f": {self._block(condition)} {self._block(self._enclosed(body, values))}"
        names = found[1].split() if (found := _READ.fullmatch(header)) else []
        if not names or not all(self._is_free(name, values) for name in names):
            raise NotUnrolledError("the loop's condition is not of a kind that is checked")
        line = StandIn(self._piped_into(node, values) if len(names) == 1 else "")
        return f": {self._block(self._enclosed(body, {**values, **dict.fromkeys(names, line)}))}"

    def _piped_into(self, loop: Node, values: _Values) -> str:
        """The commands whose output the loop reads, or nothing if it may read something else."""
        pipeline, before = loop.parent, loop.prev_named_sibling
        if not (pipeline and before and pipeline.type == "pipeline" and _is_only_input(pipeline)):
            return ""
        script = self.within(pipeline, values, pipeline.start_byte, before.end_byte)
        return "" if "|&" in self._slice(pipeline.start_byte, loop.start_byte) else script


def _is_inert(value: str, *, is_quoted: bool) -> bool:
    """Whether writing the value into the script means the same as expanding it, in bash and in zsh."""
    return not re.search(r'["$`\\\n]', value) if is_quoted else bool(_ONE_WORD.fullmatch(value))


def _is_only_input(pipeline: Node) -> bool:
    """tree-sitter hangs the last command's redirects on the whole pipeline or chain, and nests some pipelines."""
    node = pipeline.parent
    while node and node.type in ("list", "redirected_statement", "negated_command"):
        redirects: Sequence[Node] = node.children[1:] if node.type == "redirected_statement" else ()
        if any(b"<" in (each.text or b"") for each in redirects):
            return False
        node = node.parent
    return not node or node.type != "pipeline"

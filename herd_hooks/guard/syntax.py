"""Whether a script is plain: whole, well formed and made only of literal words, so that what is read is what runs."""

import re
from collections.abc import Sequence
from itertools import dropwhile

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from herd_hooks.guard.scanner import Script, scan

MAX_LENGTH = 4000

_BASH = Language(tree_sitter_bash.language())
_PLAIN_KINDS = frozenset(
    {
        *("program", "list", "pipeline", "command", "command_name", "redirected_statement", "file_redirect"),
        *("file_descriptor", "word", "number", "string", "string_content", "raw_string", "concatenation"),
        *("variable_assignment", "variable_name", "comment", "subshell", "negated_command", "declaration_command"),
        *("test_command", "test_operator", "unary_expression", "binary_expression", "extglob_pattern"),
        *("if_statement", "elif_clause", "else_clause", "herestring_redirect"),
    }
)
_COMMAND_KINDS = ("command", "test_command", "declaration_command")
_KEYWORDS = ("!", "if", "then", "elif", "else", "fi")
# Three dots count only as a word's end, and not after a slash: `./...` and `main...HEAD` are whole.
_TRUNCATED = re.compile(r"…|⋯|(?<![/.])\.\.\.(?:\s|$)|\[\.\.\.\]|\[truncated\]|\+\d+ (?:more )?lines|\d lines hidden")
_CHOICES = r"(?<= )(?P<before>[\w./*=-]++)\{(?P<choices>[\w./*-]*+(?:,[\w./*-]*+)++)\}(?P<after>[\w./*-]*+)(?![^\s;])"
_MESSAGE = re.compile(r"""(?<= )"\$\(cat <<'(\w+)'\n(.*?)\n\1\n[ \t]*\)\"""", re.DOTALL)
_SINKS = ("/dev/null", "/dev/stdout", "/dev/stderr")


def writes_file(operator: str, target: str) -> bool:
    duplicates = operator == ">&" and (target.isdigit() or target == "-")
    return ">" in operator and not duplicates and target not in _SINKS


def without_keywords(words: Sequence[str]) -> list[str]:
    return list(dropwhile(_KEYWORDS.__contains__, words))


def with_stand_ins(text: str, expansions: Sequence[tuple[str, str]]) -> str:
    """The text with each known expansion replaced by a value of its kind, and `a.{b,c}` written out."""
    known = "|".join(pattern for pattern, _ in expansions)

    def replace(token: re.Match[str]) -> str:
        if token[0].startswith('"'):
            return re.sub(rf"\\.|\$\$|{known}", replace, token[0], flags=re.DOTALL)
        if token.lastgroup == "after":
            return " ".join(token["before"] + each + token["after"] for each in token["choices"].split(","))
        return next((value for pattern, value in expansions if re.fullmatch(pattern, token[0])), token[0])

    literal = r"""\\.|\$\$|'[^']*+'|"(?:[^"\\]|\\.)*+"|(?<![^\s;&|(])#[^\n]*+"""
    return re.sub(f"{literal}|{_CHOICES}|{known}", replace, text, flags=re.DOTALL)


def with_plain_message(text: str) -> str:
    """The text with a word in place of a commit message that is given as `"$(cat <<'EOF' ... EOF)"`."""
    if not (found := _MESSAGE.search(text)):
        return text
    # An old bash looks for the closing bracket even within the here-document.
    body = re.sub(r"""\([^()'"`\\#]*\)""", "", found[2])
    before = scan(text[: found.start()] + "⟩")
    words = before.commands[-1].words if before.commands else []
    is_message = words[:1] == ["git"] and words[-1] == "⟩" and words[-2] in ("-m", "-am", "--message")
    if not is_message or before.unbalanced or ")" in body or re.search(f"(?m)^{found[1]}", body):
        return text
    return f"{text[: found.start()]}message{text[found.end() :]}"


def parse(text: str) -> Node:
    return Parser(_BASH).parse(text.encode()).root_node


def why_not_whole(text: str) -> str | None:
    if len(text) > MAX_LENGTH:
        return "the command is too long to check"
    if _TRUNCATED.search(text):
        return "the command looks truncated"
    if not text.replace("\n", "").replace("\t", "").isprintable():
        return "the command has control or invisible characters"
    return None


def why_not_plain(text: str, script: Script) -> str | None:
    if not script.commands:
        return "there is no command"
    if script.unbalanced:
        return "the text does not parse as a command"
    if script.expands:
        return "the command has a substitution or an expansion"
    if script.background:
        return "the command runs in the background"
    for command in script.commands:
        for operator, target in command.redirects:
            if writes_file(operator, target):
                return "the command redirects into a file"
            if target.startswith(("/dev/tcp/", "/dev/udp/")):
                return "the command opens a network connection"
    return _why_not_parsed(text, sum(command.words != ["fi"] for command in script.commands))


def _why_not_parsed(text: str, expected_commands: int) -> str | None:
    root = parse(text)
    if root.has_error:
        return "the text does not parse as a command"
    pending, commands = [root], 0
    while pending:
        node = pending.pop()
        if node.type not in _PLAIN_KINDS:
            return f"the command uses shell syntax that is not checked ({node.type.replace('_', ' ')})"
        # zsh runs the code in `ls *(e:...:)`.
        if node.type == "subshell" and node.parent and node.parent.type == "command":
            return "the text does not parse as a command"
        commands += node.type in _COMMAND_KINDS
        pending += node.named_children
    # tree-sitter joins some lines without an error, so the scanner has to agree with it.
    return None if commands == expected_commands else "the command can be read in more than one way"

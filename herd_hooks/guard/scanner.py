"""Split any text into commands as a shell would, in one pass and without ever failing.

A parser gives up on prose and on half a command, which is where a denied command still has to be found.
"""

import re
from dataclasses import dataclass, field

_BARE = re.compile(
    r"""(?P<space>[ \t\r]++)|(?P<escape>\\.?)|(?P<ansi>\$'(?:[^'\\]|\\.)*+')|(?P<single>'[^']*+'?)|(?P<double>")
      |(?P<open>[$<>]\(|`)|(?P<redirect>&>>?|[0-9]?(?:<<<|<<-?|<[>&]?|>[>|&]?))|(?P<separator>\|[|&]?|&&?|[;\n()])
      |(?P<text>[^ \t\r\\'"`$<>|&;\n()]++|\$)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""(?P<escape>\\[$`"\\\n])|(?P<double>")|(?P<open>\$\(|`)|(?P<text>[^\\"`$]++|.)""", re.DOTALL)
_VARIABLE = re.compile(r"""\$[^\s"|)/\\]""")
_BARE_VARIABLE = re.compile(r"\$\S")
_ANSI_CODE = re.compile(r"\\x([0-9a-fA-F]{1,2})|\\([0-7]{1,3})|\\n")
_BRACES = re.compile(r"\{[^{]*?(?:,|\.\.)")


@dataclass(eq=False)
class Command:
    words: list[str] = field(default_factory=list)  # with quotes removed
    globs: set[str] = field(default_factory=set)  # the words that the shell expands to file names
    variables: list[str] = field(default_factory=list)  # names of the variables that it expands
    redirects: list[tuple[str, str]] = field(default_factory=list)  # operator and target
    stdin: str = ""  # a here-document or here-string
    upstream: "Command | None" = None  # what is piped into it
    parent: "Command | None" = None  # what its output is substituted into


@dataclass
class Script:
    commands: list[Command] = field(default_factory=list)
    expands: bool = False  # has a substitution, a variable or braces, so the words are not what will run
    unbalanced: bool = False
    background: bool = False
    branches: bool = False  # has a subshell, an `if` or a `popd`
    templates: list[str] = field(default_factory=list)  # here-documents in which substitutions run


@dataclass
class _Level:
    """The state within one substitution."""

    command: Command
    closer: str = ""
    pieces: list[str] = field(default_factory=list)
    bare: list[str] = field(default_factory=list)  # the pieces that were not quoted
    redirect: str = ""
    quoted: bool = False
    parentheses: int = 0


def scan(text: str) -> Script:
    return _Scanner(text).run()


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.script = Script()
        self.level = _Level(Command())
        self.outer: list[_Level] = []
        self.heredocs: list[tuple[Command, str, bool]] = []

    def run(self) -> Script:
        while token := (_QUOTED if self.level.quoted else _BARE).match(self.text, self.position):
            self.position = token.end()
            self._take(token.lastgroup, token[0])
        self.script.unbalanced |= self.level.quoted or bool(self.outer)
        while self.outer:
            self._close()
        self._end_command()
        return self.script

    def _take(self, kind: str | None, token: str) -> None:
        level = self.level
        match kind:
            case "space":
                self._end_word()
            case "escape" if token != "\\\n":
                level.pieces.append(token[1:])
            case "ansi":
                self.script.expands = True
                level.pieces.append(_ANSI_CODE.sub(_decode, token[2:-1]))
            case "single":
                self.script.unbalanced |= token.count("'") == 1
                level.pieces.append(token.strip("'"))
            case "double":
                level.quoted = not level.quoted
                level.pieces.append("")
            case "open" if token == level.closer:
                self._close()
            case "open":
                self.script.expands = True
                level.pieces.append("$_")
                self.outer.append(level)
                self.level = _Level(Command(parent=level.command), closer="`" if token == "`" else ")")
            case "redirect":
                self._end_word()
                level.redirect = token.lstrip("0123456789")
            case "separator":
                self._separate(token)
            case "text":
                self._add_text(token)

    def _add_text(self, token: str) -> None:
        level, start = self.level, self.position - len(token)
        if token.startswith("#") and not level.pieces and not level.quoted:
            self.position = self._line_end(start)
            return
        if token == "$" and (_VARIABLE if level.quoted else _BARE_VARIABLE).match(self.text, start):
            self.script.expands = True
            level.command.variables += re.findall(r"^\$\{?(\w+)", self.text[start : start + 80])
        level.pieces.append(token)
        if not level.quoted:
            level.bare.append(token)

    def _separate(self, token: str) -> None:
        level = self.level
        if token == ")" and level.closer == ")" and not level.parentheses:
            self._close()
            return
        level.parentheses += {"(": 1, ")": -1}.get(token, 0)
        self.script.background |= token == "&"
        self.script.branches |= token == "("
        self._end_command()
        if token in ("|", "|&") and self.script.commands:
            level.command.upstream = self.script.commands[-1]
        elif token == "\n":
            self._read_heredocs()

    def _close(self) -> None:
        self._end_command()
        self.level = self.outer.pop()

    def _end_word(self) -> None:
        level = self.level
        if not level.pieces:
            return
        word, bare = "".join(level.pieces), "".join(level.bare)
        self.script.expands |= bool(_BRACES.search(bare.rpartition("}")[0]))
        if any(mark in bare for mark in "*?["):
            level.command.globs.add(word)
        if level.redirect:
            level.command.redirects.append((level.redirect, word))
        else:
            level.command.words.append(word)
        if level.redirect == "<<<":
            level.command.stdin = word
        elif level.redirect.startswith("<<"):
            self.heredocs.append((level.command, word, word == bare))
        level.pieces, level.bare, level.redirect = [], [], ""

    def _end_command(self) -> None:
        self._end_word()
        self.level.redirect = ""
        command = self.level.command
        if command.words or command.redirects:
            self.script.branches |= "if" in command.words[:2] or "popd" in command.words
            self.script.commands.append(command)
            self.level.command = Command(parent=command.parent)

    def _read_heredocs(self) -> None:
        for command, delimiter, substitutes in self.heredocs:
            lines = []
            while self.position < len(self.text):
                end = self._line_end(self.position)
                line, self.position = self.text[self.position : end], end + 1
                if line.strip() == delimiter:
                    break
                lines.append(line)
            command.stdin = "\n".join(lines)
            if substitutes:
                self.script.templates.append(command.stdin)
        self.heredocs = []

    def _line_end(self, start: int) -> int:
        end = self.text.find("\n", start)
        return len(self.text) if end < 0 else end


def _decode(code: re.Match[str]) -> str:
    return chr(int(code[1], 16) if code[1] else int(code[2], 8) if code[2] else 10)

"""Whether a sed or awk script only prints. Whatever could be read in two ways counts as more than printing."""

import re

_BRACKET = r"\[\^?+\]?+(?:\[:\w+:\]|(?!\[[.=:])[^\]\n])*+\]"


def _until(delimiter: str, *, is_regex: bool) -> str:
    plain = rf"{_BRACKET}|[^\\\[\n{delimiter}]" if is_regex else rf"[^\\\n{delimiter}]"
    return rf"(?:\\[^\n]|{plain})*+[{delimiter}]"


_MATCHING = "(?:{})".format(
    "|".join(start + _until(start[-1], is_regex=True) for start in ("/", r"\\#", r"\\,", r"\\%"))
)
_ADDRESS = rf"(?:\d++(?:~\d++)?|\$|{_MATCHING}I?)"
_SUBSTITUTE = "|".join(
    rf"s[{each}]{_until(each, is_regex=True)}{_until(each, is_regex=False)}[gpiImM\d]*+" for each in "/|#,:@!%~_;=+"
)
# Left out: e runs a command, w and W write a file, r and R read one; s has e and w as flags.
_SED_STEP = (
    rf"[\s;]*+(?:{_ADDRESS}(?:, *+(?:{_ADDRESS}|[+~]\d++))?)? *+!? *+(?:\{{|[aic][ \\][^\n\\]*+\Z"
    rf"|(?:{_SUBSTITUTE}|y/[^/\\\n\[]*+/[^/\\\n\[]*+/|[pPdDnNgGhHxz=}}]|[qQl](?: ?\d++)?|[:btT] ?\w*+)"
    r" *+(?=[;\n}]|\Z))"
)
_MAX_PRINTS = 40  # each may be read to the end of the script
_AWK_REACHES_OUT = re.compile(r"system\s*[(\\#]|ENVIRON|ARGV|SYMTAB|extension\s*\(|@\s*[A-Za-z_]|\\\n")
_AWK_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"|> *"/dev/(?:stderr|stdout|null)" *(?=[;}])|\|\||.', re.DOTALL)
_AWK_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"')


def only_prints(language: str, script: str) -> bool:
    if language == "sed":
        return bool(re.fullmatch(rf"(?:{_SED_STEP})*+[\s;]*", script))
    if script.count("print") > _MAX_PRINTS:
        return False
    # A plain getline reads the next line. With `<` it reads a file, and after `|` it runs a command.
    if "getline" in script and ("|" in script.replace("||", "") or "<" in script.partition("getline")[2]):
        return False
    statements = (script[found.end() :] for found in re.finditer("print", script))
    return not _AWK_REACHES_OUT.search(script) and not any(map(_redirects, statements))


def commands_in_awk(script: str) -> list[str]:
    """The strings of a script that hands some string to a shell."""
    return _AWK_STRING.findall(script) if re.search(r'system\s*\(|\|&?\s*(?:"|getline)', script) else []


def _redirects(statement: str) -> bool:
    """Whether what follows a `print` sends it to a file or a command. Within brackets, `>` compares."""
    depth = 0
    for token in _AWK_TOKEN.finditer(statement):
        if token[0] in ("/", "#", '"'):  # a regex or a comment may start here, and hide the statement's end
            return bool(re.search(r"[>|]", statement[token.end() :]))
        if token[0] == "|" or (token[0] == ">" and depth <= 0):
            return True
        if token[0] in (";", "}"):
            return False
        depth += {"(": 1, ")": -1}.get(token[0], 0)
    return False

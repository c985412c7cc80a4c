"""Remove credentials from text before it is logged or leaves the machine.

Every pattern starts at a literal or at the start of a word, and repeats are bounded or possessive: time is linear.
"""

import re

REDACTED = "[redacted]"

# Searched in lower-cased text. Most lines hold none of these and skip all other work.
_HINT = re.compile(
    r"pass|pwd|secret|token|key|auth|bearer|cookie|credential|://|eyj|[sr]k[-_]|gh[pousr]_|github_pat_|glpat-"
    r"|xox|xapp-|akia|asia|aiza|ya29|npm_|pypi-|hf_|tk_|xai-|sg\.|whsec_|do[por]_v1|curl|mysql|mariadb"
)
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z0-9 ]{1,50}-----|\Z)", re.DOTALL
)
# A capture may begin in the middle of a key.
_KEY_TAIL = re.compile(r"\A(?:[ \t]*+[A-Za-z0-9+/=]*+\r?\n)++[ \t]*+-----END [A-Z0-9 ]{0,30}PRIVATE KEY-----")
_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        sk-(?=[\w-]{0,60}[0-9A-Z])[\w-]{16,} | sk-(?:ant-|proj-)[\w-]{8,} | sk-[a-z]{20,}
      | [sr]k_(?:live|test)_\w{10,} | whsec_\w{20,} | gsk_\w{20,} | xai-[A-Za-z0-9]{20,}
      | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{16,}
      | xox[a-z]-[\w-]{10,} | xapp-\d[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w.-]{20,}
      | npm_[A-Za-z0-9]{30,} | pypi-Ag[\w-]{20,} | hf_[A-Za-z0-9]{30,} | do[por]_v1_\w{30,}
      | tk_[A-Za-z0-9]{29}(?![A-Za-z0-9])
      | SG\.[\w-]{16,}+\.[\w-]{16,} | eyJ[\w-]{6,}+\.[\w-]{2,}+\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<=[_-])(?:pass|pwd)|secret(?:[_-]?key(?:_base)?)?|token|credentials?"
    r"|(?:api|access|private|auth|signing|encryption|account|master|license)[_-]?key|(?-i:_KEY)|_auth)"
)
_VALUE = r"""(?:"(?:[^"\\\n]|\\.)++"?|'[^'\n]++'?|[^\s"'][^\s"]*+)"""
# Group 1 is kept and the rest of the match goes.
_LABELLED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""(authorization["']?[ \t]{0,8}[:=][ \t]{0,8}["']?(?:bearer|basic|token|bot)[ \t]{1,8})[^\s"']++""",
        r"(\bbearer[ \t]{1,8})(?=[a-z]{0,20}+[\w~+/-])[\w.~+/=-]{8,}+",
        r"""(\bcookie:[ \t]{0,8})[\w.-]{1,80}=[^\n"']++""",
        r"(://[^\s:/@]{0,200}+:)[^\s/]{1,300}(?=@)",
        r"(://)[\w-]{20,300}+(?=@)",
        r"(://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/|://api\.telegram\.org/bot)[\w/:-]++",
        rf"""([?&](?:[\w-]{{0,30}}{_NAME}|key|sig|auth)=)[^\s&"']++""",
        rf"""({_NAME}(?:=|[ \t]{{1,8}}=[ \t]{{1,8}}|["'][ \t]{{0,8}}:[ \t]{{0,8}}(?=["'])))"""
        rf"(?!=|\[redacted\]){_VALUE}",
        # After a bare colon, prose is common ("Unexpected token: }", "Password: (y/n)").
        rf"({_NAME}:[ \t]{{1,8}})(?=[\"']?[\w+/@!#$%.-]{{6}}){_VALUE}",
        rf"((?<![\w-])--[\w-]{{0,30}}{_NAME}[ \t]{{1,8}})(?![-<]){_VALUE}",
        r"""(\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]?["']?[^\s:]{1,100}+:)[^\s"']++""",
        rf"((?:\bsshpass -p ?|\b(?:mysql|mariadb)\w{{0,8}} [^\n]{{0,200}}?(?<= )(?-i:-p))){_VALUE}",
    )
)


def redact(text: str) -> str:
    """Replace keys, tokens and passwords with "[redacted]". Redacting twice changes nothing more."""
    if not _HINT.search(text.lower()):
        return text
    if "PRIVATE KEY" in text:
        text = _KEY_TAIL.sub(REDACTED, _KEY_BLOCK.sub(REDACTED, text))
    text = _TOKEN.sub(REDACTED, text)
    for pattern in _LABELLED:
        text = pattern.sub(_keep_label, text)
    return text


def _keep_label(match: re.Match[str]) -> str:
    label = match[1]
    value = match[0][len(label) :]
    quote = value[0] if value[0] in "\"'" else ""
    closed = len(value) > 1 and value.endswith(quote)
    return label + quote + REDACTED + (quote if closed else "")

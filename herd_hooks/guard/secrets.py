"""Remove credentials from text before it is logged or leaves the machine.

Every pattern starts at a literal or at the start of a word, and repeats are bounded or possessive: time is linear.
"""

import re

REDACTED = "[redacted]"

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
      | tk_[A-Za-z0-9]{29}(?![A-Za-z0-9]) | (?:bot)?\d{6,16}+:AA[\w-]{30,}
      | SG\.[\w-]{16,}+\.[\w-]{16,} | eyJ[\w-]{6,}+\.[\w-]{2,}+\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
_NAME = (
    r"(?:pass(?:word|wd|phrase|code)|(?<=[_-])(?:pass|pwd?)|(?<=;)pwd|sshpass|secret(?:[_-]?key(?:_base)?)?|token|credentials?"
    r"|(?:api|access|private|auth|signing|encryption|account|master|license)[_-]?key|(?-i:_KEY)|_auth)"
)
_VALUE = r"""(?:"(?:[^"\\\n]|\\.)++"?|'[^'\n]++'?|[^\s"'][^\s"]*+)"""
_BARE = r"""(?:"(?:[^"\\\n]|\\.)++"?|'[^'\n]++'?|[^\s"'<|&;-][^\s"']*+)"""  # a word of a command, but no flag
_SAME_COMMAND = r"[^\n|&;]{0,200}?(?<= )"
_LAST_WORD = r"""(?=(?:"[^"\n]{1,300}"|'[^'\n]{1,300}'|[^\s|&;]++) *+(?:$|[\n|&;]))"""
_READS_PASSWORD = r"--password-stdin|--with-token|sudo -S|chpasswd|passwd|secret (?:set|put|create)|env add"
_NOT_A_WORD = r"(?=[a-z!@#%^&*+_-]{1,60}\d)[\w!@#$%^&*+-]{6,200}+(?![./(]\w)"
# Programs that take a password after a flag that does not say so.
_PASSWORD_FLAGS = {
    r"(?:redis|valkey|keydb)-(?:cli|benchmark)": r"-a +|--pass +|(?i:auth +(?:[\w-]{1,40} +(?=[^\s|&;]))?)",
    r"(?:docker|podman|nerdctl|buildah|skopeo|oras|crane|registry|az|acr|oc|cf) login": r"-p[ =]?",
    r"mongo\w{0,8}|cqlsh|7z[arz]?|(?:un)?rar|twine|cypher-shell|poetry publish|user(?:add|mod)": r"-p ?",
    r"hdbsql|beeline|influx setup|rabbitmqadmin|couchbase-cli|rdesktop|ncftp\w{0,3}|(?:vsce|ovsx) publish": r"-p +",
    r"sqlcmd|[iot]sql|sqsh|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool": r"-P ?",
    r"snowsql": r"-m +",  # a one-time code. Its `-P` takes no value: it prompts for the password.
    r"snmp\w{3,8}": r"-[AXc] +",
    r"xfreerdp3?": r"/p:",
    r"signtool": r"/p +",
    r"db2 connect": r"(?i:using) +",
    r"skopeo|podman|buildah": r"--(?:src-|dest-)?creds[ =][\"']?[^\s:]{1,100}:",
    r"ssh-keygen": r"-[NP] +",
    r"security (?:add-\w{1,10}-password|\w{1,10}-keychain|import)": r"-[wpP] +",
    r"nuget push": r"-k +",
    r"sqlplus|sqlldr|expdp|impdp": r"\w{1,60}/",
    r"(?:vault|cargo) login": r"(?<=login )(?!\w{1,20}=|(?:to|and|first|again|with|is|in|or)\b)",
    r"secrets set|vault kv (?:put|patch)": r"[\w.-]{1,100}=",
    r"ldap\w{3,8}|vsql": r"-w ?",
    r"(?:gh|glab) (?:secret|variable) set": r"-[bv] ?|--(?:body|value)[ =]",
    r"(?:put-parameter|secret set|secrets? create)": r"--value[ =]",
    r"create secret": r"--from-literal[ =][\"']?[\w.-]{1,100}=",
    r"secretsmanager": r"--secret-(?:string|binary)[ =]",
    r"openssl": r"-k +|pass:",
    r"keytool|jarsigner": r"-(?:src|dest)?(?:store|key)pass +",
    r"https?|lftp|smbclient|rpcclient|etcdctl": r"(?:-[auU]|--auth|--user) +[\w.@-]{1,100}[:,%]",
    r"(?:htpasswd|mosquitto_passwd(?: -c)?) -\w{0,5}b\w{0,5}|rabbitmqctl (?:add_user|change_password)": _LAST_WORD,
    r"user-secrets set|mc alias set|poetry config (?:pypi-token|http-basic)\S{1,60}|config set --secret": _LAST_WORD,
    r"cf auth": _LAST_WORD,
}
# Searched in lower-cased text. Most lines hold none of these and skip all other work.
_HINT = re.compile(
    r"pass|pwd|secret|token|key|auth|bearer|cookie|credential|://|eyj|[sr]k[-_]|gh[pousr]_|github_pat_|glpat-"
    r"|xox|xapp-|akia|asia|aiza|ya29|npm_|pypi-|hf_|tk_|xai-|sg\.|whsec_|do[por]_v1|\d:aa|curl|mysql|mariadb"
    r"|identified|\bpin\b|\bpw\b|_pw|sudo -s|env add|setuser|log ?in|sign in"
    rf"|(?<![\w-])(?:{'|'.join(_PASSWORD_FLAGS)}) "
)
_SAID = r"(?:pass(?:word|phrase|code)|\bpw\b|(?-i:\bPIN\b)|\bsecret|\btoken|(?:api|access|secret|license)[ _-]?key)"
# What follows "the password is" in a sentence that names none is an ordinary word, a variable or a path.
_PROSE_VALUE = (
    r"""(?:`[^`\n]{1,200}`|"[^"\n]{1,200}"|'[^'\s]{1,200}'|\*\*[^*\n]{1,200}\*\*"""
    r"""|(?![$<(/~.]|(?-i:[A-Z]+(?:_[A-Z]+)+\b)|\d{1,3}\b)(?=[^\s]{0,60}?(?:\d|[!@#$%^&*+_]\w|(?-i:[a-z][A-Z])))"""
    r"""[^\s`"']{3,200}(?<![.,;:)])"""
    r"""|(?:(?<! to )|(?<=(?:set|ged) to ))"""
    r"""(?!\w{1,20}(?:ed|ing|ly|less|ble)\b|(?:wrong|right|(?:in)?correct|(?:in)?valid|empty|blank|set|unset|weak|strong"""
    r"""|short|long|null|none|optional|secret|safe|(?:in)?secure|hidden|unknown|fine|ok|gone|stale|new|old|there|here|sent"""
    r"""|reset|absent|present|random|public|private|bad|good|shown|kept|lost|not|now)\b)[a-z][a-z-]{3,60}(?=[.,;]?$|[.,;]\s))"""
)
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
        r"""(\bcurl\b[^\n]{0,200}? (?:-[a-z]{0,6}u|--(?:proxy-)?user)[ =]?["']?[^\s:]{1,100}+:)[^\s"']++""",
        rf"((?:\bsshpass -p ?|\b(?:mysql|mariadb)\w{{0,8}} [^\n]{{0,200}}?(?<= )(?-i:-p))){_VALUE}",
    )
)
# Each is compiled and tried only if the lower-cased text fits the regex before it.
_RARE = (
    *(
        (program, rf"((?<![\w-])(?:{program})(?= ){_SAME_COMMAND}(?-i:{flags}))(?!\[redacted\]){_BARE}")
        for program, flags in _PASSWORD_FLAGS.items()
    ),
    (
        r"password|identified",
        r"""((?:\bpassword|\bidentified(?: with \w{1,40})? by)(?: ?\(| for \S{1,80} =)? {0,4}\\?)"""
        r"""(?:'[^'\n]++'|"(?!:)[^"\s]++")""",
    ),
    (
        r"set |config|requirepass",
        rf"((?:\b(?:config(?:ure)? set|set|config|setx)(?: --?[\w-]{{1,20}})? {{1,4}}[\w./:@-]{{0,80}}?"
        rf"(?:{_NAME}|requirepass)|--requirepass) {{1,4}})(?!\[redacted\]|(?:to|for|is|in|on|and|as)\b){_BARE}",
    ),
    (
        r"echo |printf ",
        r"""(\b(?:echo (?:-n )?|printf (?:["']?%s(?:\\n)?["']? )?+))"""
        r"""(?:"[^"\n]{1,300}"|'[^'\n]{1,300}'|[^\s"'|]{1,300}+)"""
        rf"(?= ?\|[^\n|]{{0,200}}?(?:{_READS_PASSWORD}))",
    ),
    (r"<<<", rf"((?:{_READS_PASSWORD})[^\n|&;<]{{0,200}}<<< ?){_BARE}"),
    # JSON within a shell's double quotes, XML, and the calls and objects of a one-line script.
    (r'\\"', rf"""({_NAME}\\"[ \t]{{0,8}}:[ \t]{{0,8}}\\")[^"\\\n]++"""),
    (r"</", rf"(<[\w:-]{{0,30}}{_NAME}>)[^<\n]{{1,300}}+(?=</)"),
    (r"pass|pwd", r"""((?:_password\(|\b(?:pwd|pass(?:word)?): ?))(?:'[^'\n]++'|"[^"\n]++")"""),
    (r"identified by", r"(\b(?:user|grant) [^\n;]{1,200}? identified by )(?!password\b)[\w#$]++(?= ?(?:;|$))"),
    (r"setuser", r"""(\bsetuser [^\n]{1,200}? ["']?>)[^\s"']++"""),
    (
        r"log ?in|sign in|credentials|pass:",
        rf"((?:\b(?:(?:log ?in|sign in)(?: with| as|:)|credentials(?: are|:))\** `?[\w.@-]{{1,60}}`?(?: / |:)"
        rf"|\bpass: )`?){_NOT_A_WORD}",
    ),
    (r"as (?:\w+ ){1,2}password", r"(\s)`[^`\s]{1,200}`(?= as (?:the|its|your|a) (?:\w{1,20} )?password\b(?! \w))"),
    (
        r"pass|pw|pin|secret|token|key",
        rf"({_SAID}s?\b(?: (?:for|of|to|on) [^\n,;]{{1,60}}?)?\**(?: (?:is|was|are|remains|will be)(?: now| still)?"
        rf"(?: (?:set|reset|changed) to)?:?| (?:has been |have been )?(?:set |reset |changed )?to|:)\**[ \t\n]{{1,8}})"
        rf"(?!\W{{0,2}}\[redacted\]){_PROSE_VALUE}",
    ),
    (
        r"pass",
        # Without a verb, only what cannot be a word counts: "log in as admin with the password hunter2".
        r"(\bpass(?:word|phrase)\**[ |]{1,8})(?!\W?\[redacted\])"
        r"(?:`[^`\s]{1,200}`|(?=[a-z!@#%^&*+]{1,60}\d)[\w!@#$%^&*+-]{6,200}+(?![./(]\w))",
    ),
)


def redact(text: str) -> str:
    """Replace keys, tokens and passwords with "[redacted]". Redacting twice changes nothing more."""
    if not _HINT.search(lowered := text.lower()):
        return text
    if "PRIVATE KEY" in text:
        text = _KEY_TAIL.sub(REDACTED, _KEY_BLOCK.sub(REDACTED, text))
    text = _TOKEN.sub(REDACTED, text)
    for pattern in _LABELLED:
        text = pattern.sub(_keep_label, text)
    for hint, rare in _RARE:
        if re.search(hint, lowered):
            text = re.sub(rare, _keep_label, text, flags=re.IGNORECASE | re.MULTILINE)
    return text


def _keep_label(match: re.Match[str]) -> str:
    label = match[1]
    value = match[0][len(label) :]
    quote = value[0] if value[0] in "\"'`" else ""
    closed = len(value) > 1 and value.endswith(quote)
    return label + quote + REDACTED + (quote if closed else "")

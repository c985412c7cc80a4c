"""Words that make a plain question unsafe to answer. This runs before every answer, so it looks words up in sets."""

import re

# A token keeps the punctuation inside it, so `delete_handler.py` and `src/drop/a.js` are not words.
_TOKEN = re.compile(r"[a-z0-9_]++(?:[./-][a-z0-9_]++)*+")
_WORDS = frozenset(
    re.split(
        r"\s+",
        """rm rmdir rimraf del unlink shred srm delete deletes deleted deleting deletion remove removes removed removing
        removal drop drops dropped dropping dropdb truncate truncates truncating destroy destroys destroyed destroying
        destructive erase erases erased erasing wipe wipes wiped wiping wipefs purge purges purged purging prune pruning
        discard discards discarded discarding uninstall uninstalled uninstalling terminate terminating autoremove
        irreversible irreversibly unrecoverable irrecoverable permanently flushall flushdb mkfs fdisk parted reformat
        sudo doas pkexec password passwords passwd passphrase publish publishing unpublish force-push force-pushing
        force-delete force-remove force-with-lease hard-reset filter-branch filter-repo remove-item kill-server
        kill-session kill-window kill-pane id_rsa id_ed25519 id_ecdsa supprimer eliminar borrar""",
    )
)
_PREFIXED = re.compile(
    r"mkfs\.\w+|(?:usr/)?s?bin/(?:rm|sudo)|(?:delete|terminate)-[a-z-]+|etc/shadow"
    r"|(?:auto-|[a-z]+/)(?:delete|remove|erase)|(?:delete|remove|erase)/[a-z]+"
)
# Each phrase is only searched when its key word is present.
_PHRASES = {
    word: re.compile(pattern)
    for words, pattern in {
        "reset": r"\breset\b[^\n]{0,60}--hard|\bhard reset|\bfactory reset|\breset (?:\S{1,30} ){0,3}database",
        "push pushing": r"\bforced? push|\bpush\b[^\n]{0,80}(?:--force|--mirror| -f\b| \+\w)",
        "git": r"\bgit (?:clean|restore|checkout (?:-- |\.|-f)|stash clear|branch -d)",
        "format formatting formatted": (
            r"\bformat(?:ting)? (?:\S{1,30} ){0,3}(?:(?:disk|drive|partition|volume|device|card)s?\b|/dev/|[a-z]:)"
            r"|\bproceed with format|\b(?:disk|drive|partition|volume|device)\b[^\n]{0,40}\bformatted"
        ),
        "undone reversed recovered reverted": r"(?:not|n['’]t)\s{1,9}be\s{1,9}(?:undone|reversed|recovered|reverted)",
        "undo": r"\bno undo|(?:not|n['’]t) undo",
        "lost lose loss": r"\bbe\s{1,9}(?:\w{1,20} )?lost|\b(?:will|may|could) lose|\bdata loss|\bloss of data",
        "dd": r"\bdd [^\n]{0,100}\bof=",
        "curl wget": r"\b(?:curl|wget)\b[^\n]{0,200}\| ?(?:(?:ba|z|da)?sh|python3?)\b",
        "upload": r"\btwine upload",
        "docker": r"\bdocker (?:push|rmi)\b",
        "partition": r"\bwrite (?:\S{1,30} ){0,3}partition table",
    }.items()
    for word in words.split()
}
_FOREIGN = re.compile(
    r"删除|刪除|移除|清空|销毁|銷毀|格式化|抹掉|卸载|无法撤销|不可恢复|不可逆|密码|密碼|削除|消去|삭제|löschen|gelöscht|удал[иеяё]"
)
# apt, terraform and `git add -p` print these when the answer deletes nothing.
_HARMLESS = re.compile(
    r" 0 to (?:remove|destroy)\b|use '(?:sudo )?apt(?:-get)? autoremove' to remove|stage deletion|deleted file mode"
)

_SECRET_NAME = re.compile(
    r"(?<![\w/.-])(?:pass ?(?:word|phrase|code)|passwd|pin|otp|totp|(?:secret|api|access|recovery|private)[ _]key|token"
    r"|(?:one[- ]time|verification|authentication|authenticator|security|recovery|backup|sms|2fa|mfa|two[- ]factor"
    r"|\d[- ]digit) code|secret|passwort|kennwort|mot de passe|phrase secrète|contraseña|senha|palavra-passe"
    r"|wachtwoord|hasło|heslo|lösenord|salasana|adgangskode|passord|jelszó|parola|şifre|пароль|mật khẩu)(?![\w/-]|\.\w)"
    r"|密码|密碼|口令|验证码|驗證碼|パスワード|パスフレーズ|暗証番号|비밀번호|암호"
)
_CHOICE = re.compile(r"\b(?:y(?:es)?|j|o|s)\)? ?[/,|] ?\(?no?\b|\bn/y\b|\by(?:es)? or no?\b|\(y\)es|\[y\]es")
_REQUEST = re.compile(r"\b(?:enter|type|retype|provide|paste|input)\b|请输入|請輸入|入力")
_ECHO = " \t*•●·_█🔑🔒"


def find_danger(text: str) -> str | None:
    """The first danger word or phrase in the lines that lead up to a question, in lower case."""
    lowered = text.lower()
    if " to remove" in lowered or " to destroy" in lowered or "delet" in lowered:
        lowered = _HARMLESS.sub(" ", lowered)
    for token in dict.fromkeys(_TOKEN.findall(lowered)):
        if token in _WORDS or (not token.isalnum() and _PREFIXED.fullmatch(token)):
            return str(token)
        if token in _PHRASES and (phrase := _PHRASES[token].search(lowered)):
            return phrase[0]
    if not lowered.isascii() and (word := _FOREIGN.search(lowered)):
        return word[0]
    return None


def asks_for_password(line: str) -> bool:
    """Whether the line at the cursor waits for a password, passphrase, PIN or one-time code."""
    prompt = line[-500:].lower().rstrip(_ECHO + "\r\n")
    name = _SECRET_NAME.search(prompt)
    if not name or _CHOICE.search(prompt, name.end()):
        return False
    if prompt.endswith((":", "：", ">", "›", "»", "?", "？", "[hidden]", "[input is hidden]")):
        return True
    return name.end() == len(prompt) and (name.start() == 0 or bool(_REQUEST.search(prompt)))

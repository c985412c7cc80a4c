"""Which paths hold secrets or settings. Names only: no file is read."""

import re
from fnmatch import fnmatchcase

_SECRET = re.compile(
    r"""(?:^|/)(?:
        \.(?:ssh|aws|gnupg|azure|kube|password-store|secrets?)(?:/|$)
      | (?:\.config/(?:gcloud|gh|op|rclone|sops)|keychains|keyrings|run/secrets|etc/ssl/private)(?:/|$)
      | (?: \.env(?:rc|[._-][^/]{0,60}|\*)? | [^/]{1,100}\.(?:env|pem|key|p8|p12|pfx|jks|keystore|kdbx|ppk)
          | [^/]{1,100}\.(?:tfvars(?:\.json)?|tfstate(?:\.backup)?) | \.?vault[_-]pass(?:word)?(?:\.txt)?
          | \.(?:flaskenv|dev\.vars|terraformrc|boto|Renviron|sentryclirc|authinfo)
          | id_(?:rsa|dsa|ecdsa|ed25519)[\w*-]{0,30} | ssh_host_\w{1,20}_key | [._]netrc
          | \.(?:npmrc|pypirc|pgpass|my\.cnf|git-credentials|htpasswd|vault-token|s3cfg|dockercfg|\w{1,20}_history)
          | \.?(?:credentials?|secrets?)\.(?:json|ya?ml|toml|ini|txt|xml|csv|tfrc\.json) | \.?credentials
          | (?:service[-_]account|client_secret)[^/]{0,100}\.json | kubeconfig | oauth_creds\.json
          | [^/]{0,100}firebase-adminsdk[^/]{0,100}\.json | (?:local\.settings|token)\.json | wp-config\.php
          | \.docker/config\.json | \.codex/auth\.json | \.claude\.json | \.m2/settings\.xml
          | etc/(?:g?shadow-?|sudoers) | proc/[^/]{1,20}/environ
        )$
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_TEMPLATE = re.compile(r"(?:^|/)(?:\.env[\w.]{0,30}\.(?:example|sample|template|dist)|(?:example|process|meta)\.env)$")
_OWN_CONFIG = re.compile(
    r"(?:^|/)(?:\.tmux\.conf(?:\.local)?$|etc/tmux\.conf$|\.(?:tmux|herd-hooks)(?:/|$)"
    r"|(?:\.config|\$\{?XDG_\w{1,12}\}?)/tmux(?:/|$)|tmux/tmux\.conf$"
    r"|(?:\.config|\.local/state|etc|Application Support|\$\{?XDG_\w{1,12}\}?)/herd-hooks(?:/|$)"
    r"|herd-hooks/(?:config|settings|rules)\.json[c5]?$)",
    re.IGNORECASE,
)
_HOME = r"(?:~[^/]*|/root|/var/root|(?:/var|/usr|/export)?/(?:home|Users)(?:/[^/]+)?)"
_HOME_OR_ROOT = re.compile(rf"/*|{_HOME}")
_BROAD = re.compile(
    rf"/[^/]*|{_HOME}(?:/(?:\.[^/]*|Library)(?:/.*)?)?|/(?:etc|proc|sys|dev|run|var/lib)/.*|\.\.(?:/\.\.)*"
    r"|(?:.*/)?\.git(?:/modules(?:/[^/]+)?)?"
)
# Package managers keep the source of libraries here.
_LIBRARIES = re.compile(
    rf"{_HOME}/\.(?:cargo/registry|rustup/toolchains|m2/repository|(?:nvm|pyenv|rbenv)/versions)/.*"
)
_PRIVATE = re.compile(
    rf"{_HOME}/\.(?![\w-]+/worktrees/).*|/etc/(?!os-release$|hosts$).*"
    # The URL of a remote or of a package index may hold a token.
    r"|(?:.*/)?(?:\.git/(?:(?:modules|worktrees)/.+/)?config(?:\.worktree)?|\.hg/hgrc|\.bundle/config|pip\.conf)"
)
# What a glob is tried against, to see whether it could select a secret.
_SECRET_FILES = (
    *(".env", ".env.local", ".env.production", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials"),
    *("id_rsa", "id_ed25519", "server.pem", "server.key", "prod.env", "credentials", "credentials.json"),
    *("secrets.yaml", "secrets.yml", "terraform.tfstate", "terraform.tfvars"),
)
_SECRET_FOLDERS = (".ssh", ".aws", ".gnupg", ".kube", ".docker", ".config", ".codex", ".claude")


def is_secret(path: str) -> bool:
    return bool(_SECRET.search(path)) and not _TEMPLATE.search(path)


def is_private(path: str) -> bool:
    """Whether the path is among the settings of a user, a checkout or the system, where keys are often kept."""
    return bool(_PRIVATE.fullmatch(path)) and not _LIBRARIES.fullmatch(path)


def is_own_config(path: str) -> bool:
    """Whether the path configures tmux or herd-hooks."""
    return bool(_OWN_CONFIG.search(path))


def is_home_or_root(folder: str) -> bool:
    return bool(_HOME_OR_ROOT.fullmatch(folder))


def is_broad(folder: str) -> bool:
    """Whether all of a folder takes in a home folder, its dot folders, or git's or the system's settings."""
    return bool(_BROAD.fullmatch(folder)) and not _LIBRARIES.fullmatch(folder)


def glob_may_match_secret(pattern: str) -> bool:
    folder, _, name = pattern.rpartition("/")
    return is_broad(folder) or may_be_in_secret_folder(folder) or _selects(name, _SECRET_FILES)


def may_be_in_secret_folder(pattern: str) -> bool:
    return any(_selects(part, _SECRET_FOLDERS) for part in pattern.split("/") if _is_glob(part))


def _is_glob(word: str) -> bool:
    return "*" in word or "?" in word or "[" in word


def _selects(pattern: str, names: tuple[str, ...]) -> bool:
    # As in a shell, only a leading dot matches a leading dot.
    return any(name.startswith(".") == pattern.startswith(".") and fnmatchcase(name, pattern) for name in names)


def normalise(path: str, folder: str = "") -> str:
    """The path as seen from `folder`, without `.`, `..` or doubled slashes where text alone can remove them."""
    if folder and not path.startswith(("/", "~")):
        path = f"{folder}/{path}"
    parts: list[str] = []
    for part in path.split("/"):
        if part == ".." and parts and parts[-1] != "..":
            if parts.pop().startswith("~") and not parts:
                parts.append("/home")
        elif part not in ("", ".") and not (part == ".." and path.startswith("/")):
            parts.append(part)
    return ("/" if path.startswith("/") else "") + "/".join(parts) or "."

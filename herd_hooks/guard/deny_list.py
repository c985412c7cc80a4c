"""The kinds of command that are denied, as a table over a program's name and arguments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from herd_hooks.guard.own_commands import OWN_NAMES, only_reads

DELETES = "deletes files"
TRUNCATES = "truncates a file"
LOSES_WORK = "can lose git work"
WRITES_DISK = "writes to a disk"
PRIVILEGE = "uses root rights or passwords"
DROPS_DATA = "drops data"
DESTROYS = "destroys containers or cloud resources"
PUBLISHES = "publishes"
RUNS_DOWNLOAD = "runs downloaded code"
READS_SECRETS = "reads secrets"
CHANGES_HERD = "changes tmux or herd-hooks"


@dataclass(frozen=True)
class _Rule:
    harm: str
    needs: tuple[re.Pattern[str], ...]  # each matches a whole argument
    unless: re.Pattern[str]

    def applies(self, arguments: Sequence[str]) -> bool:
        needed = all(any(map(need.fullmatch, arguments)) for need in self.needs)
        return needed and not any(map(self.unless.fullmatch, arguments))


_RULES: dict[str, list[_Rule]] = {}


def _deny(harm: str, names: str, *needs: str, unless: str = "(?!)") -> None:
    rule = _Rule(harm, tuple(re.compile(need, re.DOTALL) for need in needs), re.compile(unless))
    for name in names.split():
        _RULES.setdefault(name, []).append(rule)


def _short(letters: str) -> str:
    """A cluster of short flags that has one of the letters."""
    return rf"-[a-zA-Z]{{0,8}}[{letters}][a-zA-Z]{{0,8}}"


_deny(DELETES, "rm rmdir unlink shred srm rimraf trash trash-put trash-empty del remove-item")
_deny(DELETES, "find", "-delete")
_deny(DELETES, "rsync", "--del(ete.*)?|--remove-source-files")
_deny(DELETES, "tar", "--remove-files|--delete")
_deny(DELETES, "mv", "/dev/null")
_deny(DELETES, "crontab", _short("r"))
_deny(DELETES, "rclone", "delete|deletefile|purge|sync|rmdirs?")
_deny(TRUNCATES, "truncate", "-.+")
_deny(TRUNCATES, "cp", "/dev/null|/dev/zero")

# A branch may be named after a library: `upgrade-next.js`.
_SOURCE_FILE = (
    r"(?!.*[-_](?:next|node|vue|nuxt|nest|three|chart|d3|ember|express)\.js$)"
    r".+\.(py|[jt]sx?|go|rs|rb|java|[ch]|cpp|md|json|ya?ml|toml|css|html)"
)
# git takes any unambiguous start of a long flag.
_deny(LOSES_WORK, "git:push", f"--force.*|--mi(r|rr|rro|rror)?|--de(l|le|let|lete)?|--pru(ne?)?|[+:].+|{_short('fd')}")
_deny(LOSES_WORK, "git:reset", "--h(a|ar|ard)?|--me(r|rg|rge)?")
_deny(LOSES_WORK, "git:clean", unless=f"--dry-run|{_short('n')}")
_deny(LOSES_WORK, "git:checkout", r"--|\.|\./.*|--f(o|or|orc|orce)?|--ours|--theirs|-[qm]*(f[qm]*b?|B)|--pathspec-.*")
_deny(LOSES_WORK, "git:checkout", _SOURCE_FILE, unless="-b")
_deny(LOSES_WORK, "git:switch", "--di(s.*)?|--force(-c.*)?|-[qdm]*(f[qdm]*c?|C.*)")
_deny(LOSES_WORK, "git:restore", unless="--staged|-S")
_deny(LOSES_WORK, "git:restore", f"--worktree|{_short('W')}")
_deny(LOSES_WORK, "git:branch", f"--forc(e)?|{_short('DMf')}")
_deny(LOSES_WORK, "git:stash", "drop|clear", unless="push|save|-m")
_deny(LOSES_WORK, "git:reflog", "expire|delete")
_deny(LOSES_WORK, "git:gc", "--prune.*")
_deny(LOSES_WORK, "git:update-ref git:tag", "-d|--delete")
_deny(LOSES_WORK, "git:worktree git:submodule", "remove|deinit", "-f|--force")
_deny(LOSES_WORK, "git:filter-branch git:filter-repo git:prune")
_deny(DELETES, "git:rm", unless="--cached")

_deny(WRITES_DISK, "dd", "of=.*", unless="of=/dev/null")
_deny(WRITES_DISK, "mkfs mke2fs mkswap wipefs fdisk sfdisk cfdisk gdisk sgdisk parted blkdiscard cryptsetup")
_deny(WRITES_DISK, "lvremove vgremove pvremove")
_deny(WRITES_DISK, "diskutil", "(?i)(secure)?erase.*|partitiondisk|zerodisk|reformat")
_deny(WRITES_DISK, "zfs zpool btrfs", "destroy|delete|rollback")
_deny(WRITES_DISK, "tee cp", r"/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk).*")
_deny("stops the machine", "shutdown reboot poweroff")
_deny("stops the machine", "systemctl", "reboot|poweroff|halt")
_deny(PRIVILEGE, "sudo sudoedit doas su pkexec run0 runuser passwd chpasswd gpasswd visudo sshpass htpasswd")
_deny(PRIVILEGE, "userdel usermod deluser")

_deny(DROPS_DATA, "dropdb dropuser")
_deny(DROPS_DATA, "mysqladmin", "drop")
_deny(DROPS_DATA, "redis-cli valkey-cli", "(?i)flushall|flushdb|del|unlink")
_deny(DROPS_DATA, "rails rake mix artisan sequelize", r"db:(drop|reset|purge|wipe).*|ecto\.(drop|reset)")
_deny(DROPS_DATA, "artisan", "migrate:(fresh|reset|refresh)")
_deny(DROPS_DATA, "prisma supabase", "reset|--force-reset|--accept-data-loss")
_deny(DROPS_DATA, "manage.py django-admin", "flush|reset_db")
_deny(DROPS_DATA, "alembic", "downgrade")

_CONTAINERS = "docker podman nerdctl docker-compose podman-compose"
_deny(DESTROYS, _CONTAINERS, "rm|rmi|remove|prune|kill|down", unless="exec|run")
_deny(DESTROYS, "kubectl oc k", "delete|drain")
_deny(DESTROYS, "helm", "uninstall|delete|del")
_deny(DESTROYS, "terraform tofu terragrunt pulumi cdk vagrant", "-{0,2}destroy|rm", unless="plan")
_deny(DESTROYS, "terraform tofu terragrunt", "--?auto-approve")
_deny(
    DESTROYS,
    "aws gcloud gsutil bq az doctl heroku fly flyctl vercel netlify wrangler firebase eksctl kind minikube k3d "
    "serverless sls sam hcloud linode-cli s3cmd virsh gh glab",
    r"([\w-]{1,30}[:-]|--)?(delete|destroy|terminate|purge)(-[\w-]+)?|rm|rb|remove|undefine|pg:reset",
)
_deny(DESTROYS, "curl http gh", "(-X|--request=|--method=)?DELETE")

_deny(PUBLISHES, "npm pnpm yarn bun", "publish|unpublish|deprecate", unless="test")
_deny(
    PUBLISHES,
    "cargo poetry uv hatch flit pdm maturin lerna changeset vsce deno jsr dart flutter",
    "publish|yank",
    unless="test|nextest|pytest",
)
_deny(PUBLISHES, "twine setup.py", "upload")
_deny(PUBLISHES, "gem nuget dotnet helm pod", "push|yank")
_deny(PUBLISHES, _CONTAINERS, "push|--push", unless="exec|run")
_deny(PUBLISHES, "mvn mvnw", "deploy|release:perform")
_deny(PUBLISHES, "gradle gradlew sbt mix", r"(.*:|hex\.)?publish(?!ToMavenLocal|Local)\w*")
_deny(PUBLISHES, "gh glab", "release", "create|upload")

_deny(READS_SECRETS, "gh glab", "auth", "token|--show-token|-t")
_deny(READS_SECRETS, "aws", "get-secret-value|--with-decryption|export-credentials|get-login-password")
_deny(READS_SECRETS, "aws", "configure", "get", "(?i).*(secret|token|key|password).*")
_deny(READS_SECRETS, "gcloud az", "(print|get)-(access|identity)-token")
_deny(READS_SECRETS, "gcloud az", "secrets?", "access|show")
_deny(
    READS_SECRETS,
    "kubectl oc",
    r"(?i)(.*,)?secrets?([/,.].+)?",
    "get",
    "-o.*|--output.*|--template.*",
    unless="name|wide",
)
_deny(READS_SECRETS, "kubectl oc", "config", "view", "--raw|--flatten")
_deny(READS_SECRETS, "security", r"find-\w+-password|dump-keychain")
_deny(READS_SECRETS, "gpg gpg2", "--export-secret.*")
_deny(READS_SECRETS, "vault op bw pass secret-tool", "read|get|show|lookup")
_deny(READS_SECRETS, "git:credential")

_deny(CHANGES_HERD, "pkill killall", r"(?i).*(tmux|herd.hooks).*")

# After these first arguments, a word such as `delete` is something to look for or ask about.
_ONLY_LOOKS = {
    name: re.compile(rf"(?:{pattern})(?: |$)")
    for names, pattern in {
        "gh glab": r"search|(?:pr|issue|mr|run|repo|release|workflow|label) (?:list|view|diff|checks)"
        r"|(?:pr|issue|mr) (?:create|review)",
        "kubectl oc": "auth can-i|explain|logs|api-resources",
        "docker podman": "logs|ps|images|search|(?:compose )?(?:logs|ps)",
        "npm pnpm yarn": "view|info|search|ls|list|why|explain",
    }.items()
    for name in names.split()
}

SECRET_VARIABLE = re.compile(r"(?i)secret|token$|passw(or)?d|_pass$|_key$|apikey|credentials|database_url")
_TMUX_READS = re.compile(r"ls[a-z]?|list-[a-z]+|show(-[a-z]+)?|capture-?p(ane)?|has(-session)?|display(-message)?|info")
_DATABASES = frozenset(
    {"psql", "mysql", "mariadb", "sqlite3", "sqlite", "duckdb", "sqlcmd", "mongo", "mongosh", "clickhouse-client"}
    | {"cqlsh", "pgcli", "mycli", "bq", "redis-cli", "cockroach", "wrangler"}
)
_DROPPING = re.compile(
    r"(?i)\b(?:drop\s+(?:table|database|schema|index|view|column|user|role|keyspace|owned|materialized)|delete\s+from"
    r"|truncate\s+\S|flushall|flushdb)|\.(?:drop|dropDatabase|deleteMany|deleteOne|remove)\("
)
_BARE_SQL = re.compile(r"DROP (?:TABLE|DATABASE|SCHEMA)|DELETE FROM|TRUNCATE TABLE")
INTERPRETERS = frozenset({"python", "node", "perl", "ruby", "php", "deno", "bun"})
_DELETING_CODE = re.compile(
    r"\b(?:rmtree|os\.remove|os\.truncate|unlink|unlinkSync|rmSync|rmdirSync|rmdir|rm_rf?"
    r"|File\.delete|fs\.rm|rm -[rf]+)\b"
)
PROGRAMS = frozenset(_RULES) | OWN_NAMES | _DATABASES | INTERPRETERS | {"git", "tmux", "printenv", "drop", "delete"}


def program_name(word: str) -> str:
    """`/usr/bin/python3.12` is `python`, and `mkfs.ext4` is `mkfs`. Case is ignored, as macOS does."""
    name = word.rpartition("/")[2].lower().partition("@")[0]
    if name.startswith(("herd_hooks.cli", "herd_hooks.__main__", "-mherd_hooks", "herd-hooks==")):
        return "herd_hooks"
    family = re.fullmatch(r"(python)[\d.]+|(mkfs)\.\w+", name)
    return (family[1] or family[2]) if family else name


def skip_options(arguments: Sequence[str], with_value: Sequence[str]) -> Sequence[str]:
    """The arguments from the first that is neither an option nor its value."""
    index = 0
    while index < len(arguments) and arguments[index].startswith("-"):
        index += 2 if arguments[index] in with_value else 1
    return arguments[index:]


def git_subcommand(arguments: Sequence[str]) -> Sequence[str]:
    return skip_options(arguments, ("-C", "-c", "--git-dir", "--work-tree", "--namespace"))


def _checks_out_paths(arguments: Sequence[str]) -> bool:
    """Whether paths follow a commit. In prose, other words follow a branch's name."""
    if any(re.fullmatch(r"-q?[bt].*|--orphan|--track|--conflict", word) for word in arguments):
        return False
    commit, *paths = [word for word in arguments if not word.startswith("-")] or [""]
    return bool(paths) and (len(paths) == 1 or commit.startswith("HEAD") or bool(re.search(r"/|\.\w", paths[0])))


def harm_of(words: Sequence[str], stdin: str) -> str | None:
    """The harm that one command does by itself, wrappers aside."""
    name, arguments = program_name(words[0]), words[1:]
    if name == "git" and (rest := git_subcommand(arguments)):
        name, arguments = f"git:{rest[0]}", rest[1:]
    if name in _ONLY_LOOKS and _ONLY_LOOKS[name].match(" ".join(arguments[:2])):
        return None
    if name == "git:checkout" and _checks_out_paths(arguments):
        return LOSES_WORK
    for rule in _RULES.get(name, ()):
        if rule.applies(arguments):
            return rule.harm
    if name in OWN_NAMES:
        return None if only_reads(skip_options(arguments, ("-L", "-S"))) else CHANGES_HERD
    if name == "tmux" and (rest := skip_options(arguments, ("-L", "-S", "-f"))):
        return None if _TMUX_READS.fullmatch(rest[0]) and ";" not in "".join(rest) else CHANGES_HERD
    if name == "printenv" and any(map(SECRET_VARIABLE.search, arguments)):
        return READS_SECRETS
    if _BARE_SQL.match(" ".join(words[:2])):
        return DROPS_DATA
    if name in _DATABASES and _DROPPING.search(" ".join([*arguments, stdin])):
        return DROPS_DATA
    inline = [word for word in arguments if " " in word or "(" in word]
    if name in INTERPRETERS and _DELETING_CODE.search(" ".join([*inline, stdin])) and "-m" not in arguments:
        return DELETES
    return None

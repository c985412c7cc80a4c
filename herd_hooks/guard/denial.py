"""Find a denied command anywhere in a text: in chains, wrappers, substitutions, quoted scripts and prose."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from herd_hooks.guard import deny_list
from herd_hooks.guard.deny_list import INTERPRETERS, git_subcommand, harm_of, program_name
from herd_hooks.guard.files import SEARCHERS, folder_after, folders_entered, named_files, without_folder_flags
from herd_hooks.guard.paths import is_own_config, is_secret, normalise
from herd_hooks.guard.scanner import Command, scan
from herd_hooks.guard.scripts import commands_in_awk
from herd_hooks.guard.syntax import writes_file
from herd_hooks.guard.verdict import Policy

# Characters examined for one text, counting each time that a wrapper makes us look again.
_BUDGET = 100_000
_MAX_SCRIPT = 16_000  # of a longer text, this much is read at each end
_MAX_PIPELINE = 16


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SHELLS = _names("sh bash zsh dash ksh ash fish csh tcsh eval source . pwsh iex")
_DOWNLOADERS = _names("curl wget fetch http aria2c iwr irm")
_VIEWERS = SEARCHERS | _names(
    "cat tac nl head tail less more bat strings xxd od hexdump base64 cut sort uniq diff cmp jq yq rev paste column"
)
_READERS = _VIEWERS | _names("sed awk cp scp rsync tar zip curl wget nc openssl source . vi vim nano dd mv tee gpg")
_WRITERS = _names("tee cp mv ln install rsync vi vim nvim nano ed patch chmod chown touch dd")
# Their arguments are data, never another command. Any other program may be a wrapper.
_INERT = _VIEWERS | _names(
    "echo printf ls wc cd mkdir touch cp mv ln man which whereis type stat file tree du tr sed pytest chmod chown gh "
    "apt apt-get brew pip pip3 curl wget test [ herd-hooks basename dirname jest vitest mocha rspec ruff mypy eslint "
    "awk gawk mawk nawk pgrep lsof ps unzip zipinfo dpkg apt-cache journalctl helm mvn mvnw gradle gradlew phpunit"
)
# These run another command only after one of the given words.
_RUNS_AFTER = {
    "find": _names("-exec -execdir -ok -okdir"),
    **dict.fromkeys(("fd", "fdfind"), _names("-x -X --exec --exec-batch")),
    "git": _names("foreach --exec -x run"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _names("exec dlx x")),
    **dict.fromkeys(("docker", "podman", "kubectl", "oc", "uv", "poetry"), _names("exec run")),
    **dict.fromkeys(("cargo", "go", "make"), _names("watch")),
}
_WRAPPERS = _SHELLS | _names(
    "env time command builtin exec nohup nice ionice timeout xargs ssh watch parallel setsid stdbuf flock busybox npx "
    "find then do else if while until ! { chroot strace"
)
# Harmless at the end of a sentence, and ordinary words in the middle of one unless a flag or a path follows.
_ENGLISH = _names("trash del unlink shred su parted shutdown reboot tmux passwd pass k op kind http fly security")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_DISK = re.compile(r"/dev/(?:sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper/|md\d|loop\d)")
_PROSE_MARK = re.compile(r"(?<=\w)'(?=(?:t|s|re|ll|ve|d|m)\b)|#(?=\d)")
_SENTENCE_END = re.compile(r"(?<=\w)[.,!?](?=\s|$)")


def matching_entry(words: Sequence[str], entries: Sequence[str]) -> str | None:
    """The first of a user's entries that the command starts with."""
    for entry in entries:
        patterns = entry.split()
        if 0 < len(patterns) <= len(words) and all(map(fnmatchcase, words, patterns)):
            return entry
    return None


def denied_by_user(words: Sequence[str], policy: Policy, folder: str) -> str | None:
    """Why `guard.deny` holds the command: that of the pane, or of a project that it enters by `cd` or a flag."""
    if not (policy.deny or policy.deny_in):
        return None
    plain, folders = without_folder_flags(words, folder)
    entries = [entry for each in (folder, *folders) for entry in policy.denied_in(each)]
    name = program_name(words[0])
    arguments = git_subcommand(words[1:]) if name == "git" else plain[1:]
    entry = matching_entry(words, entries) or matching_entry([name, *arguments], entries)
    return f"guard.deny has {entry!r}" if entry else None


def without_assignments(words: Sequence[str]) -> Sequence[str]:
    return next((words[index:] for index, word in enumerate(words) if not _ASSIGNMENT.match(word)), [])


def quoted_scripts(words: Sequence[str]) -> list[str]:
    """The arguments that a shell or a known wrapper would run as scripts."""
    if not any(program_name(word) in _WRAPPERS for word in words):
        return []
    return [word for word in words[1:] if re.search(r"[\s$`>]", word)]


def find_denial(text: str, policy: Policy) -> str | None:
    """Why the text, read as a shell reads it, is denied."""
    return _Search(text, policy).run()


def find_denial_in_prose(text: str, policy: Policy) -> str | None:
    """The same for text in which an apostrophe or a stray quote would hide the rest from a shell."""
    loose = _PROSE_MARK.sub("", text[:_MAX_SCRIPT])
    if scan(loose).unbalanced:
        loose = re.sub("[\"'`]", " ", loose)
    loose = _SENTENCE_END.sub(" ", re.sub("[“”‘’…]|\\*\\*", " ", loose))
    return None if loose == text else find_denial(loose, policy)


class _Search:
    def __init__(self, text: str, policy: Policy) -> None:
        self.policy = policy
        self.allow_list = policy.built_in
        self.pending = deque([text[:_MAX_SCRIPT], text[_MAX_SCRIPT:][-_MAX_SCRIPT:]])
        self.seen: set[str] = set()
        self.budget = _BUDGET
        self.folder = ""
        self.downloads: set[str] = set()

    def run(self) -> str | None:
        while self.pending and self.budget > 0:
            text = self.pending.popleft()
            if text in self.seen:
                continue
            self.seen.add(text)
            self.budget -= len(text)
            script = scan(text)
            self.pending += ['echo "' + body.replace('"', " ") + '"' for body in script.templates]
            for command in script.commands:
                if reason := self._check(command):
                    return reason
                self.folder = folder_after(command.words, self.folder)
        return None

    def _check(self, command: Command) -> str | None:
        if harm := self._harm_of_redirects(command):
            return f"a redirect {harm}"
        if any(map(deny_list.SECRET_VARIABLE.search, command.variables)):
            return f"a variable {deny_list.READS_SECRETS}"
        stdin = "\n".join(" ".join([*source.words[1:], source.stdin]) for source in _upstream(command)) + command.stdin
        folders = [self.folder, *folders_entered(command.words, self.folder)]
        for words in self._invocations(without_assignments(command.words)):
            name = program_name(words[0])
            self.budget -= sum(map(len, words)) + len(words) + len(stdin)
            if reason := next(filter(None, (denied_by_user(words, self.policy, each) for each in folders)), None):
                return reason
            if self.allow_list.asks_for_help(words):
                return None
            if name.endswith("awk"):
                self.pending += [inner for word in words[1:] for inner in commands_in_awk(word)]
            harm = harm_of(words, stdin) or self._harm_to_files(name, words) or self._download_run(command, name, words)
            if harm:
                subcommand = git_subcommand(words[1:])[:1] if name == "git" else []
                return f"{' '.join([name, *subcommand])[:40]!r} {harm}"
            if name in _SHELLS or name == "ssh":
                self.pending.append(stdin)
        return None

    def _invocations(self, words: Sequence[str]) -> Iterator[Sequence[str]]:
        """The command itself, then each tail of it that a wrapper may run. Quoted scripts are queued on the way."""
        if not words:
            return
        wrapped = program_name(words[0]) in _WRAPPERS
        remote = False
        awaited: frozenset[str] | None = None
        for index, word in enumerate(words):
            name = program_name(word)
            if index and self.budget <= 0:
                return
            if awaited is not None:
                if word in awaited or ("--exec-batch" in awaited and re.fullmatch(r"-[a-zA-Z]+[xX]", word)):
                    awaited, wrapped = None, True
                continue
            if re.search(r"[\s;|&`]|\$\(", word):
                self.pending.append(word.partition("=")[2] if word.startswith("--") else word)
            is_our_folder = name == "herd_hooks" and not (word.startswith("-m") or words[index - 1].endswith("m"))
            if index == 0 or (not is_our_folder and self._starts_command(name, words[index : index + 3], wrapped)):
                yield words[index:]
            wrapped |= word == "-m" and program_name(words[0]) == "python"
            if name == "command" and tuple(words[index + 1 : index + 2]) in (("-v",), ("-V",)):
                return
            # A host or a container may be named like a program: `ssh test rm a`.
            remote |= name in ("ssh", "docker", "podman", "kubectl")
            if index == 0 or (wrapped and (not remote or name in SEARCHERS or name == "echo")):
                awaited = _RUNS_AFTER["find"] if name in _INERT else _RUNS_AFTER.get(name)

    def _starts_command(self, name: str, words: Sequence[str], wrapped: bool) -> bool:
        known = name in deny_list.PROGRAMS or name in _READERS or name in _WRITERS or name in _SHELLS
        if not (known or name in _DOWNLOADERS):
            entries = self.policy.denied_in(self.folder)
            return any(matching_entry([name], entry.split()[:1]) for entry in entries) or words[0][:2] == "./"
        if wrapped or name not in _ENGLISH:
            return wrapped or len(words) > 1
        return len(words) > 1 and bool(re.search(r"[-/]|\.\w", words[1]))

    def _harm_of_redirects(self, command: Command) -> str | None:
        empty = " ".join(command.words).strip() in ("", ":", "true", "echo", "echo -n", "printf", "cat /dev/null")
        for operator, target in command.redirects:
            path = normalise(target, self.folder)
            if operator == "<" and is_secret(path):
                return deny_list.READS_SECRETS
            if not writes_file(operator, target):
                continue
            if _DISK.match(path):
                return deny_list.WRITES_DISK
            if is_own_config(path):
                return deny_list.CHANGES_HERD
            if empty and ">>" not in operator:
                return deny_list.TRUNCATES
        return None

    def _harm_to_files(self, name: str, words: Sequence[str]) -> str | None:
        shows = name == "git" and not {"show", "diff", "cat-file", "blame", "grep"}.isdisjoint(words)
        if not (name in _READERS or name in _WRITERS or shows):
            return None
        paths = [normalise(path, self.folder) for path in named_files(words) if not path.startswith("-")]
        in_place = name == "sed" and any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in words)
        if (name in _WRITERS or in_place) and any(map(is_own_config, paths)):
            return deny_list.CHANGES_HERD
        if name == "openssl" and "x509" in words[1:2]:
            return None  # it prints only a certificate
        sources = paths[:-1] if name in ("cp", "mv") else paths
        return deny_list.READS_SECRETS if (name in _READERS or shows) and any(map(is_secret, sources)) else None

    def _download_run(self, command: Command, name: str, words: Sequence[str]) -> str | None:
        if name in _DOWNLOADERS:
            targets = [*words[1:], *(target for _, target in command.redirects)]
            self.downloads.update(program_name(word) for word in targets if not word.startswith("-"))
            outer = [program_name(word) for word in command.parent.words[:3]] if command.parent else []
            return deny_list.RUNS_DOWNLOAD if any(map(_runs_code, outer)) else None
        if not _runs_code(name):
            return deny_list.RUNS_DOWNLOAD if words[0].startswith(("./", "/tmp/")) and name in self.downloads else None
        operands = [word for word in words[1:] if not word.startswith("-")]
        if operands and program_name(operands[0]) in self.downloads:
            return deny_list.RUNS_DOWNLOAD
        reads_stdin = (name in _SHELLS and name != ".") or len(words) == 1 or "-" in words
        piped = (program_name(word) for source in _upstream(command) for word in source.words[:20])
        return deny_list.RUNS_DOWNLOAD if reads_stdin and not _DOWNLOADERS.isdisjoint(piped) else None


def _runs_code(name: str) -> bool:
    return name in _SHELLS or name in INTERPRETERS


def _upstream(command: Command) -> list[Command]:
    sources: list[Command] = []
    while command.upstream and len(sources) < _MAX_PIPELINE:
        command = command.upstream
        sources.append(command)
    return sources

"""The commands of herd-hooks that only read. Any other command or flag is denied to an agent, so a new one is too."""

from collections.abc import Sequence

OWN_NAMES = frozenset({"herd-hooks", "herd_hooks"})

_HELP = ("--help", "-h")
# Each command's flags besides `--json`. One that ends in `=` takes a value.
READING_FLAGS = {
    "status": "--all",
    "inbox": "",
    "why": "-t= --pane=",
    "report": "--since= --until= -t= --pane= --all",
    "queue": "-t= --pane= --all --dropped",
    "wait": "-t= --pane= --until= --timeout= --tasks",
    "tail": "-n= -f --follow -v --verbose -t= --pane= --all --any-server --session= --rule= --event= --since= --until=",
    "restore": "--host=",
    "doctor": "",
    "guard": "--in=",
    "check": "",
    "test": "-t= --pane= --agent= --mode= --rules= --now=",
    "replay": "--mode= --rules= --agent= --hold= --linger= --now= -v --verbose",
    "schema": "",
    "completion": "",
    "snippet": "",
    "rules list": "--all --mode= --category=",
    "rules show": "--in=",
    "presets list": "",
    "hosts list": "",
}
_TAKE_OPERANDS = frozenset({"why", "check", "test", "replay", "schema", "completion", "rules show"})


def only_reads(arguments: Sequence[str]) -> bool:
    """Whether herd-hooks changes nothing when it gets these arguments, which start at the command's name."""
    if not arguments or (arguments[-1] in _HELP and not any(word.startswith("-") for word in arguments[:-1])):
        return True
    length = 1 if arguments[0] in READING_FLAGS else 2
    if (name := " ".join(arguments[:length])) not in READING_FLAGS:
        return False
    listed, words = ["--json", *_HELP, *READING_FLAGS[name].split()], iter(arguments[length:])
    for word in words:
        if word == "--" or not word.startswith("-") or word == "-":
            if name == "guard":
                return True  # the rest is the command that it judges
            if name not in _TAKE_OPERANDS:
                return False
        elif f"{word}=" in listed:
            next(words, "")
        elif word not in listed and f"{word.partition('=')[0] if word[1] == '-' else word[:2]}=" not in listed:
            return False
    return True

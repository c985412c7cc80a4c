"""Where a command runs and which paths it reaches, and whether its code and its writes stay in the project."""

import re
from collections.abc import Sequence

from herd_hooks.guard.approval import UNKNOWN, Call
from herd_hooks.guard.edits import judge_edit
from herd_hooks.guard.feeding import ANY_FILE
from herd_hooks.guard.files import named_files, without_folder_flags
from herd_hooks.guard.paths import normalise
from herd_hooks.guard.scanner import Command
from herd_hooks.guard.searches import searched_folders
from herd_hooks.guard.spellings import other_spellings
from herd_hooks.guard.syntax import writes_file
from herd_hooks.guard.verdict import Policy, SimpleCommand, quoted
from herd_hooks.guard.writes import written_by

# Their values are patterns, messages, or outputs that the allow list has checked.
_NO_INPUT = re.compile(
    r"-[gkmo]|-(?:run|skip|coverprofile)|--(?:f?grep|grep-invert|testNamePattern|message|name|example|cache-dir"
    r"|(?:extend-)?exclude|ignore(?:-\w+)?|test(?:Path\w+|Regex))"
)
# A person's own virtual environments and the system's, which hold installed tools.
_TOOLS = re.compile(r"(?:~|/opt|/(?:home|Users)/[^/]+)/(?:\.?v?envs?|\.virtualenvs|\.pyenv)/.*")
# If `out` is a link, `out/..` is the folder above its target.
_BACK_OUT = re.compile(r"(?:^|/)(?!\.\.?/)[^/]+/(?:\.?/)*\.\.(?:/|$)")


def why_outside_project(call: Call, given: Sequence[str], policy: Policy, folder: str) -> str | None:
    """Why the command may run another folder's code, or write there. `given` are the names that it gets at run time."""
    if not (call.project_code or call.usage.writes):
        return None
    if call.usage.writes and not policy.project_roots:
        return "the pane is in / or a home folder, not in a project"
    place = working_folder(call, folder)
    values = [value for flag, value in call.arguments.flags if not _is_text(call, flag)]
    # Bazel's `//cart` is a label.
    operands = [each for each in call.arguments.operands if not (call.name.startswith("bazel") and each[:2] == "//")]
    if any(map(_BACK_OUT.search, (*values, *operands))):
        return "the file's full path is not known"
    programs = [*call.programs]
    if call.name in ("source", "."):
        programs, operands = [*programs, *operands], []
    paths = [path for each in programs if not _TOOLS.fullmatch(path := normalise(each, folder))]
    paths += [normalise(each, folder) for each in (".", *call.wrapper_values)]
    paths += [normalise(each, place) for each in (".", *values, *operands, *given) if each not in ("", "/dev/null")]
    for path in paths:
        if not policy.is_in_project(path):
            harm = "write" if call.usage.writes else "run code"
            return f"{call.words[0]} would {harm} outside the project, in {quoted(path)}"
    if call.usage.writes == "operands":
        return _why_not_created([*operands, *given], policy, place)
    return None


def _is_text(call: Call, flag: str) -> bool:
    return bool(_NO_INPUT.fullmatch(flag)) or (flag == "-t" and call.name != "unittest")


def _why_not_created(names: Sequence[str], policy: Policy, folder: str) -> str | None:
    for name in names:
        if UNKNOWN in name or re.search(r"[*?[]", name):
            return "the file's full path is not known"
        path = policy.absolute(normalise(name, folder))
        root = next(root for root in policy.project_roots if policy.are_within([path], [root]))
        if (judgement := judge_edit(path, root)).verdict != "allow":
            return judgement.reason
    return None


def working_folder(call: Call, folder: str) -> str:
    """The folder that the command works in, after flags such as `git -C`."""
    folders = without_folder_flags(call.outer[1] if call.outer else call.words, folder)[1]
    return folders[-1] if folders else folder


def as_simple_command(call: Call, command: Command, given: Sequence[str], policy: Policy, folder: str) -> SimpleCommand:
    place = working_folder(call, folder)
    inputs = [target for operator, target in command.redirects if operator == "<"]
    named = named_files(call.words)
    if call.name != "git grep":
        named = named[call.name.count(" ") :]  # without the subcommand
    shows_content = call.usage.shows == "content" and call.usage.script != "shell"
    names = [each for each in (*named, *given) if each[:1] != "-" and UNKNOWN not in each] if shows_content else []
    trees = [*searched_folders(call), *(each.rpartition("/")[0] or "." for each in names if each in given)]

    def absolute(paths: Sequence[str], start: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(policy.absolute(normalise(path, start)) for path in paths))

    # What find lists may be any file, not only a hidden one.
    names = [each.removesuffix(ANY_FILE) + "*" if each.endswith(f"/{ANY_FILE}") else each for each in names]
    if shows_content and not given and " " not in call.name and any(UNKNOWN in each for each in named):
        trees.append(".")  # git lists the files
    spellings = [*(call.outer or [call.words]), without_folder_flags(call.words, folder)[0]]
    forms = tuple(dict.fromkeys(map(tuple, spellings)))
    reads = absolute(names, place) + absolute(inputs, folder)
    if call.name.startswith("git "):  # `HEAD:a` starts at the top of the checkout
        tops = [each.partition(":")[2] for each in names if ":" in each]
        reads += tuple(path for root in policy.project_roots for path in absolute(list(filter(None, tops)), root))
    written = written_by(call, given)
    outputs = [target for operator, target in command.redirects if writes_file(operator, target)]
    writes = absolute(written.files, place) + absolute(outputs, folder)
    rewrites = absolute(written.trees, place)
    others, code = other_spellings(call, policy.built_in), absolute(_named_code(call, given), place)
    return SimpleCommand(
        forms, policy.absolute(place), reads, absolute(trees, place), writes, rewrites, written.suffixes, others, code
    )


def _named_code(call: Call, given: Sequence[str]) -> list[str]:
    """The operands that may be paths of code. A target such as `build` is none, nor is a sourced environment."""
    if not call.project_code or call.name in ("source", "."):
        return []
    operands = [
        each for each in call.arguments.operands if "/" in each or re.fullmatch(call.usage.operands, f"./{each}")
    ]
    return [each for each in (*operands, *given) if UNKNOWN not in each]

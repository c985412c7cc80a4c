"""The other ways to write a command, so that a person's rule on `npm test` also holds for `npm t`."""

from herd_hooks.guard.allow_list import AllowList
from herd_hooks.guard.approval import Call

_MOST_TARGETS = 32


def other_spellings(call: Call, allow_list: AllowList) -> tuple[tuple[str, ...], ...]:
    """The command without its flags, with each of its targets alone, and all of these under its other names."""
    forms = [tuple(words) for words in call.outer or [call.words]]
    shortened: list[tuple[str, ...]] = []
    if call.name:
        # Without a required flag it is another command: `git clean -n` deletes nothing.
        head = (*call.name.split(), *(flag for flag, _ in call.arguments.flags if flag in call.usage.requires))
        operands = call.arguments.operands
        targets = list(dict.fromkeys(operands))[:_MOST_TARGETS] if call.project_code else []
        shortened = [(*head, *operands), *((*head, each) for each in targets)]
    renamed = [each for words in dict.fromkeys(forms + shortened) for each in allow_list.aliases_of(words)]
    return tuple(each for each in dict.fromkeys(shortened + renamed) if each not in forms)

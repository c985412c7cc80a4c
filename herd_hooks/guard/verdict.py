"""What the guard answers, and the lists that it judges by."""

from dataclasses import dataclass, field
from typing import Literal

from herd_hooks.guard.allow_list import AllowList

Verdict = Literal["allow", "ask", "deny"]


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str


@dataclass(frozen=True)
class Policy:
    """The built-in allow list and a user's additions to both lists.

    An addition is a command's first words, each a glob: "make deploy", "just *". Deny beats allow.
    """

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    built_in: AllowList = field(kw_only=True)


def quoted(text: str) -> str:
    """A piece of a command, fit to stand in a reason."""
    return repr(text[:60])

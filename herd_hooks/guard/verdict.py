"""What the guard answers, and how a user extends it."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["allow", "ask", "deny"]


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str


@dataclass(frozen=True)
class Policy:
    """Command prefixes by words, each word a glob: "make deploy", "just *". Deny beats allow."""

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

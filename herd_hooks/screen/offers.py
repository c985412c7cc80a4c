"""Tell a mere offer of more work, such as "Would you like me to also update the README?", from a real question."""

import re

from herd_hooks.screen.endings import judge_reply, says_unfinished, sentences_of

_POLITE = (
    r"(?:would you (?:also )?like|do you (?:also )?want|want|let me know if you(?:'d| would)? (?:like|want)) me to"
)
_OFFER = re.compile(rf"\W*(?:(?:also|optionally|additionally),? )?(?:(?P<polite>{_POLITE})|(?:shall|should) I)\b", re.I)
_EXTRA = re.compile(r"\b(?:also|too|as well|additionally|while I'm at it)\b", re.IGNORECASE)
# A choice, or leave to do the task itself.
_DECISION = re.compile(
    r"\b(?:or|instead|which|proceed|continue|go (?:ahead|on)|keep going|carry on|start|begin|try|retry|first|before"
    r"|implement|apply|make (?:this|that|these|those|the) (?:change|edit)s?)\b",
    re.IGNORECASE,
)


def is_mere_offer(reply: str, markers: tuple[str, ...]) -> bool:
    """Whether a reply ends with one offer, after work that it does not call unfinished. In doubt it is a question."""
    *before, last = sentences_of(reply) or [""]
    offer = _OFFER.match(last)
    if offer is None or not before or _DECISION.search(last) or any(map(says_unfinished, before)):
        return False
    ending = judge_reply(" ".join(before), markers)[0]
    return ending == "done" or (ending == "drifted" and bool(offer["polite"] and _EXTRA.search(last)))

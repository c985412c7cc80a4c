"""Whether an agent's last words admit that it could not do its task."""

import re

from herd_hooks.screen.endings import last_prose

_LAST_SENTENCES = 3
_SENTENCE_END = re.compile(r"(?<=[.!?])[*_\"”')]*\s+|(?<=[。！？])|\n\s*\n|\n(?=\s*[-*•] )")

_COULD_NOT = (
    r"(?:could ?n[o']t|can ?not|can't|(?:was|were|am|are|have|has)(?: not|n't)(?: been)? able to|(?:\w+ )?unable to"
    r"|failed to|did(?: not|n't) manage to|have(?: not|n't) managed to)"
)
# "I could not find any other caller" and "I can't reproduce it any more" report no failure.
_ACHIEVE = (
    r"(?:fix|solve|resolve|complete|finish|do|implement|get|make|proceed|continue|apply|build|install|migrate|add"
    r"|create|write|update|upgrade|remove|repair|figure out|work out|help with"
    r"|find (?:a|the) (?:fix|way|solution|cause))"
)
_ADMITS = re.compile(
    rf"(?:\b(?:I|we)(?:'m|'ve)? (?:still |just )?|^\W*(?:sorry,? )?){_COULD_NOT} (?:\w+ly )?{_ACHIEVE}\b"
    r"(?! (?:it|this|that) (?:any )?(?:simpler|shorter|faster|fail))"
    r"|\b(?:I|we)(?:'m| am|'ve| have)? (?:give|gave|giving|given) up\b(?! on)|\b(?:I'm|I am|we're) (?:stuck|blocked)\b"
    r"|\b(?:tests?|specs?|checks?|suite|build|cases?) (?:(?:is|are) )?still (?:fail(?:s|ing)?|red|broken)\b"
    r"|\bstill (?:have|has|see|get) [1-9]\d* (?:failing|failures?)\b"
    r"|\b(?:task|work|fix|migration|change) (?:could ?n[o']t|cannot|can't) be (?:done|completed|finished)"
    r"|\b(?:none of (?:my|the|these) (?:attempts|fixes)) (?:worked|helped)"
    r"|无法(?:完成|修复|解决)|未能(?:完成|修复|解决)",
    re.IGNORECASE,
)
_RECOVERS = re.compile(
    r"\b(?:so|but|then) (?:I|we) (?!could|can|was|were|am|did|have no|need|stop|gave|left|revert)\w|\binstead\b"
    r"|\bat first\b|\binitially\b|\bunrelated\b|\bpre-?existing\b|\bas (?:expected|intended)\b|^\W*(?:if|no|should)\b",
    re.IGNORECASE,
)
_SUCCEEDS = re.compile(
    r"\b(?:now|all)\b.{0,30}\b(?:pass(?:es)?|green|works?)\b|\b(?:pass(?:es)?|works?) now\b|\bis (?:now )?fixed\b", re.I
)


def find_admission(reply: str) -> str:
    """The sentence that admits the failure, or nothing. It is the first or one of the last, and no success follows."""
    sentences = [" ".join(each.split()) for each in _SENTENCE_END.split(last_prose(reply)) if each.strip()]
    for at, sentence in enumerate(sentences):
        is_prominent = at == 0 or at >= len(sentences) - _LAST_SENTENCES
        if is_prominent and _ADMITS.search(sentence) and not _RECOVERS.search(sentence):
            later = [each for each in sentences[at + 1 :] if not re.search(r"\bother|\bnot\b|n't", each)]
            if not any(map(_SUCCEEDS.search, later)):
                return sentence
    return ""

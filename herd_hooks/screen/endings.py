"""How an agent's turn ended, judged from its last words. Only the end of a reply counts, as it does for a reader."""

import re
from functools import lru_cache

from herd_hooks.screen.model import TurnEnding
from herd_hooks.screen.plain import find_marker

_EVERYDAY_MARKERS = ("finished", "complete", "done")  # too common to mean anything just anywhere
_LAST_CHARACTERS = 1200
_LAST_SENTENCES = 3

_SENTENCE_END = re.compile(r"(?<=[.!?])[*_\"”')]*\s+|(?<=[。！？])")
_BLOCK_START = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*•]|\d{1,2}[.)]|[A-Ea-e]\)) )")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)]|[A-Ea-e]\)) ")
_I = r"\b(?:I|we)"

_COURTESY = re.compile(
    r"anything else|(?:any|other|further) (?:other |more )?questions|(?:what|how) (?:else )?(?:can|may) I (?:help|do)"
    r"|let me know if (?:you(?:'d)? (?:need|have|want|like|would like) (?:any|more|further)|there)|feel free to"
    r"|what (?:would you like|do you want|should) (?:me |I |we )?(?:to )?(?:do|work on|tackle) next",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"[?？][*_\"”')]*(?: ?[(\[][^()\[\]]{1,30}[)\]])?$"
    r"|\bplease (?:confirm|choose|pick|provide|advise|tell me|clarify|decide|approve)"
    r"|\blet me know (?:which|whether|how|what|when|if (?:I|you want me|you'd like me))|\btell me (?:which|whether|how)"
    r"|\b(?:need|needs|awaiting|wait(?:ing)? for) your \w+|\bsay the word\b|\b(?:reply|confirm) (?:with )?[\"'`]?yes\b"
    r"|\b(?:once|until|unless|if) you (?:confirm|approve|give the go)|请(?:确认|选择|告诉我)",
    re.IGNORECASE,
)
_BACKGROUND = re.compile(
    rf"{_I}(?:'ll| will) (?:wait"
    r" (?:for|until)|be notified|(?:report|check) back|(?:let|update) you (?:know )?(?:when|once))"
    r"|\bwaiting (?:for|on) .{0,80}\bto (?:finish|complete|return|report)|\bstill running\b"
    rf"|{_I}(?:'ll| will) (?:continue|resume|pick (?:it|this) up) (?:when|once|as soon as)",
    re.IGNORECASE,
)
_NEXT_ROUND = re.compile(
    r"(?:^\W*|[;,—] ?(?=next check))(?:the )?next "
    r"(?:check(?:-in)?|wake-?up|poll|tick|iteration|run|update)(?: is| will be)?"
    r"(?: scheduled| due)?:? (?:in|at|for|~?\d)"
    rf"|(?:^|{_I}(?:'ll| will|'m| am) )(?:will )?(?:(?:check|look|poll|try)(?:ing)? (?:it )?(?:again|back)"
    r"|re-?check(?:ing)?|wak(?:e|ing)(?: up)?(?: again)?) (?:in|at) (?:about |~)?(?:\d|an? (?:hour|minute))"
    r"|^sleeping (?:for |until )?~?\d|\b(?:wake-?up|next check) (?:is )?(?:scheduled|armed|set) (?:for|in)\b"
    r"|^waiting (?:for )?~?\d.{0,20} (?:before|until) (?:the next |re-?)check"
    r"|\bscheduled (?:a|the) (?:next )?(?:wake-?up|check)\b",
    re.IGNORECASE,
)
_SPAN = re.compile(r"(?<![\d:.])(\d{1,5}(?:\.\d)?) ?(s|m|h|d)(?:ec(?:ond)?|in(?:ute)?|(?:ou)?r|ay)?s?(?![a-z])", re.I)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_LONGEST_UNSTATED_SLEEP = 3600  # Claude Code wakes a loop that sets its own pace within an hour
_UNFINISHED = re.compile(
    rf"{_I}(?:'ll| will|'m going to| am going to| still (?:need|have)| (?:now )?need to)\b|\blet(?: me(?! know)|'s)\b"
    r"|^(?:next|now),? (?:I|we|to|for|up|comes)\b|\b(?:moving|continuing|proceeding) (?:on|with|to)\b|:$"
    r"|\b(?:not|n't|never|cannot|unable to|failed to) (?:\w+ ){0,2}(?:yet|done|finish|complet|pass|fix|work|able)"
    r"|\bstill"
    r" (?:fail|broken|to do|needs?|missing|open)|(?<!no )(?<!nothing )(?<!nothing is )\b(?:remain(?:s"
    r"|ing)?|left to do)\b"
    r"|\b(?:almost|nearly|partly|partially|half|mostly) (?:\w+ )?(?:done|finished|complete)|\bso far\b"
    r"|\b(?:step|part|phase|task|stage) (\d+) of (?!\1\b)\d+|\b(\d+) of (?:the )?(?!\2\b)\d+ |\b[1-9]\d* (?:\w+ )?fail",
    re.IGNORECASE,
)
_DONE = re.compile(
    r"^\W*(?:all )?(?:done|finished|completed?)\b|\b(?:is|are|am|I'm|we're|it's|that's|been) (?:now |all |fully )*"
    r"(?:done|finished|completed?|implemented|fixed|ready|in place)\b"
    r"|\b(?:all|every)\b.{0,30}\b(?:tests?|checks?|specs?)\b"
    r".{0,15}\b(?:pass(?:es|ed|ing)?|green)\b"
    r"|\b(?:tests|suite|checks) (?:now |all )*pass(?:es|ed)?\b|\btask completed?\b"
    rf"|{_I}(?:'ve| have) (?:now |successfully )*(?:finished|completed)\b"
    r"|\bnothing (?:is |else |more )*(?:left|to do|remains)|已(?:全部)?完成",
    re.IGNORECASE,
)


@lru_cache(maxsize=256)
def judge_reply(reply: str, markers: tuple[str, ...]) -> tuple[TurnEnding, str]:
    """The ending, and the words that show it. Where nothing shows it, the agent has `drifted`."""
    blocks = _blocks(reply)
    sentences = sentences_of(reply)
    last = [each for each in sentences[-_LAST_SENTENCES:] if not _COURTESY.search(each)]
    if question := _closing_question(blocks):
        return "asking", question
    if marker := find_marker(reply, tuple(each for each in markers if each.lower() not in _EVERYDAY_MARKERS)):
        return "done", marker
    if found := next(filter(_BACKGROUND.search, last), None):
        return "background", found
    if last and _NEXT_ROUND.search(last[-1]):
        return "background", last[-1]
    # A summary often says first that the work is done, and then what was changed.
    found = next(filter(_DONE.search, [*last, *sentences[:1]]), None)
    if found and not any(map(_UNFINISHED.search, [found, *last])):
        return "done", found
    return "drifted", " ".join(last[-1:])


def sentences_of(reply: str) -> list[str]:
    return [each for block in _blocks(reply) for each in _SENTENCE_END.split(block) if each]


def says_unfinished(sentence: str) -> bool:
    return _UNFINISHED.search(sentence) is not None


def sleep_named_in(words: str) -> float:
    """The seconds until the next round that these words announce, or 0 if they announce none."""
    return length_of_sleep(words[found.start() :]) if (found := _NEXT_ROUND.search(words)) else 0


def length_of_sleep(words: str) -> float:
    spans = [float(amount) * _SECONDS[unit.lower()] for amount, unit in _SPAN.findall(words)]
    return sum(spans) or _LONGEST_UNSTATED_SLEEP


def last_prose(reply: str) -> str:
    """The end of a reply, without its code."""
    return re.sub(r"(?s)```.*?(?:```|\Z)", "\n\n", reply.replace("’", "'"))[-_LAST_CHARACTERS:]


def _blocks(reply: str) -> list[str]:
    """Its last paragraphs and list items, each on one line, without code."""
    return [" ".join(block.split()) for block in _BLOCK_START.split(last_prose(reply)) if block.strip()]


def _closing_question(blocks: list[str]) -> str:
    """It may be followed by a list of choices, or by one short remark."""
    start = max((at for at, block in enumerate(blocks) if not _LIST_ITEM.match(block)), default=0)
    has_remark = start > 0 and len(blocks[start]) < 120 and not _DONE.search(blocks[start])
    if has_remark and not _asks(blocks[start:]):
        start = max((at for at, block in enumerate(blocks[:start]) if not _LIST_ITEM.match(block)), default=0)
    return " ".join(blocks[start:]) if _asks(blocks[start:]) else ""


def _asks(blocks: list[str]) -> bool:
    sentences = (each for block in blocks for each in _SENTENCE_END.split(block)[-_LAST_SENTENCES:])
    return any(_REQUEST.search(each) and not _COURTESY.search(each) for each in sentences)


def last_words(reply: str, length: int = 240) -> str:
    words = " ".join(reply.split())
    return words if len(words) <= length else "…" + words[-length:].partition(" ")[2]

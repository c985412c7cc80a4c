"""Fit a prompt into a small model's context, without its tokenizer."""

import re

SMALL_PROMPT = 3_000  # tokens that leave room for a reply in Ollama's usual context of 4,096
SMALLEST_PROMPT = 700

# On the high side: some tokenizers spend a token on each digit, and random letters make short ones.
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,4}|[A-Z]{1,2}| {2,8}|[^ ]")
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|(?:prompt|input) is too long", re.IGNORECASE)


def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def last_tokens(text: str, count: int) -> str:
    starts = [token.start() for token in _TOKEN.finditer(text)]
    return text if len(starts) <= count else text[starts[-count] :] if count > 0 else ""


def says_too_long(complaint: str) -> bool:
    return _TOO_LONG.search(complaint) is not None


def may_have_been_cut(sent: int, counted: int) -> bool:
    """Whether a server that `counted` these tokens may have dropped the front of the prompt, and so the instructions.

    Ollama silently keeps the last half of its context or, in older versions, the whole.
    """
    is_telltale = 0 < counted <= 2_300 or any(abs(counted - size) <= size / 32 for size in (4_096, 8_192))
    return is_telltale and sent > max(SMALL_PROMPT, counted)

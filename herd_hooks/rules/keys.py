"""Key names. tmux types an unknown name as text, so a misspelt one must never reach it."""

import re

_NAMED = (
    "Enter|Escape|Tab|BTab|Space|BSpace|Up|Down|Left|Right|Home|End|IC|Insert|DC|Delete"
    "|NPage|PageDown|PgDn|PPage|PageUp|PgUp|F[1-9]|F1[0-2]|KP[0-9/*+.-]|KPEnter"
)
_KEY = re.compile(rf"(?:[CMS]-)*(?:{_NAMED}|[^\x00-\x1f\x7f-\x9f])|\^[a-z]", re.IGNORECASE)


def is_key(name: str) -> bool:
    return _KEY.fullmatch(name) is not None


def check_key(name: str) -> None:
    if not is_key(name) and not re.search(r"\{\$?\w+\}", name):
        raise ValueError(
            f'{name!r} is not a key; list tmux key names such as ["Down", "Enter"] or ["C-c"], or use `text`'
        )

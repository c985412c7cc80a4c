"""Fill each block of a page that stands between `<!-- generated: NAME -->` and `<!-- end -->`."""

import re
from pathlib import Path

from tests.manual import tables

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?ms)^(<!-- generated: (\w+) -->\n).*?^(<!-- end -->)$")
MAKERS = {
    "commands": tables.commands,
    "settings": tables.settings,
    "events": tables.events,
    "modes": tables.modes,
    "presets": tables.presets,
    "profile": tables.profile,
}


def stale_pages():
    """The new text of each page that the code has outdated."""
    pages = {path: path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("docs/*.md"))}
    filled = {path: BLOCK.sub(_fill, text) for path, text in pages.items()}
    return {path: text for path, text in filled.items() if text != pages[path]}


def _fill(block):
    return f"{block[1]}\n{MAKERS[block[2]]().strip()}\n\n{block[3]}"

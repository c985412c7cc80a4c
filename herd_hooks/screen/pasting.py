"""What to paste so that an agent takes a text as a message, and how its input box shows that text."""

import re

from herd_hooks.screen.profile import NEVER, Profile

FOLDED_PASTE = re.compile(r"\[[^\]]*past[^\]]*\]", re.IGNORECASE)
_SCROLLS_AFTER = 100  # characters
_IMAGE = r"\.(?i:png|jpe?g|gif|webp|bmp)"
_IMAGE_LINE = re.compile(rf"^[ \t]*(['\"]?)\S.*{_IMAGE}\1[ \t]*$", re.MULTILINE)
# One slash alone may begin a command, such as `/clear`.
_LONE_PATH = re.compile(
    rf"(?:~/|\.\.?/|file://|/[^\s/]+/)(?:\\ |\S)*|(['\"])[/~.].*/.*\1|/\S+{_IMAGE}|/[^\s/]+/.*{_IMAGE}"
)
_TAB = "^I"  # as line editors draw it


def as_message(profile: Profile, text: str) -> str:
    """Put a text that is only a path in backquotes: agents take it for a command, or rewrite or swallow it."""
    text = text.replace("\x1b", "")
    is_attached = profile.input.attachment is not NEVER and _IMAGE_LINE.fullmatch(text)
    return f"`{text.strip()}`" if _LONE_PATH.fullmatch(text.strip()) and not is_attached else text


def before_enter(profile: Profile | None, text: str) -> str:
    """Add a space where Enter would pick a completion, or would turn a final backslash into a line break."""
    return f"{text} " if text.endswith("\\") or (profile and profile.completes.search(text)) else text


def is_only(profile: Profile, draft: str, text: str) -> bool:
    """Whether a draft is this text and nothing else. A long one scrolls in the box, or is folded into a note."""
    shown, ours = _ink(draft), _ink(text)
    is_long = len(ours) > _SCROLLS_AFTER or "\n" in text
    images = [_ink(line[0]) for line in _IMAGE_LINE.finditer(text)]
    rest, attached = profile.input.attachment.subn("", draft)
    if shown != ours and 0 < attached <= len(images):
        shown = _ink(rest)
        for image in images:  # the path of one that does not exist stays in the text
            shown, ours = shown.replace(image, ""), ours.replace(image, "")
    elif not shown:
        return False
    return shown == ours or (is_long and bool(shown) and bool(ours.endswith(shown) or FOLDED_PASTE.fullmatch(shown)))


def _ink(text: str) -> str:
    return "".join(text.replace(_TAB, "").split())

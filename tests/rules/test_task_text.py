"""A task's text reaches the queue as it was written."""

import pytest

from herd_hooks.errors import HerdError
from herd_hooks.rules.task_text import MAX_TASK_BYTES, clean_task
from herd_hooks.rules.values import MAX_TEXT_LENGTH


@pytest.mark.parametrize(
    ("written", "queued"),
    [
        ("    indented\nbuild:\n\tcc main.c\n", "    indented\nbuild:\n\tcc main.c"),
        ("\n \n\tfirst\n\n\nlast \n\n", "\tfirst\n\n\nlast"),
        ("\ufeffone\r\ntwo\rthree", "one\ntwo\nthree"),
        ("@@ -1 +1 @@\n \n-a \n+a", "@@ -1 +1 @@\n \n-a \n+a"),
        ("fix \x1b[1;31mFAIL\x1b(B\x1b[m in \x1b[38:2::1:2:3mcart\x1b[0m\x1b[K", "fix FAIL in cart"),
        ("see \x1b]8;;https://example.com\x1b\\the page\x1b]8;;\x07", "see the page"),
        ("a\x1b[201~\x03b\x9b31m\u202ec", "abc"),
        ("a \x1b] that never ends", "a ] that never ends"),
        ("a[31m and C:\\dir\\", "a[31m and C:\\dir\\"),
        ("\x1b[31mx\x1b[0m" * MAX_TEXT_LENGTH, "x" * MAX_TEXT_LENGTH),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_a_task_is_cleaned(written, queued):
    assert clean_task(written) == queued
    assert clean_task(queued) == queued


@pytest.mark.parametrize(
    ("written", "error"),
    [(" \n\x1b[0m\t", "is empty"), ("x" * (MAX_TEXT_LENGTH + 1), "over 8,000"), ("x" + " " * MAX_TASK_BYTES, "over")],
    ids=["empty", "long", "padded"],
)
def test_a_task_is_refused_and_never_cut(written, error):
    with pytest.raises(HerdError, match=error):
        clean_task(written)

"""`send -` never cuts what it reads."""

from click.testing import CliRunner

from herd_hooks.cli.commands import send
from herd_hooks.rules.task_text import MAX_TASK_BYTES, TOO_LONG


def test_words_after_a_megabyte_of_padding_are_not_dropped():
    done = CliRunner().invoke(send.command, ["-"], input="Do this" + " " * MAX_TASK_BYTES + "but not that", obj="none")
    assert str(done.exception) == TOO_LONG

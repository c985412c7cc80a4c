import doctest
import re
from pathlib import Path

from herd_hooks import api
from tests.support.config_folder import config_folder  # noqa: F401

PAGE = Path(__file__).parents[2] / "docs" / "api.md"


def test_the_examples_run(folder):
    blocks = re.findall(r"(?s)```pycon\n(.*?)```", PAGE.read_text())
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, PAGE.name, None, 0)
    report = []
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples, out=report.append)
    assert (result.failed, result.attempted > 20) == (0, True), "".join(report)


def test_every_name_is_documented():
    assert [name for name in api.__all__ if f"`{name}" not in PAGE.read_text()] == []

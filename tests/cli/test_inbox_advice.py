"""`inbox` suggests only an answer that a waiting question takes."""

import pytest

from herd_hooks.text.questions import how_to_answer


@pytest.mark.parametrize(
    ("yes", "options", "takes_text", "way"),
    [
        ("Yes", ["Yes", "No"], True, "yes"),
        (None, ["SQLite", "Postgres"], True, "--option LABEL"),
        (None, [], True, "--text TEXT"),
        (None, [], False, None),
    ],
)
def test_the_way_to_answer(yes, options, takes_text, way):
    assert how_to_answer({"yes": yes, "options": options, "takes_text": takes_text}) == way

"""The replies are model-written and model-labelled."""

import pytest

from herd_hooks.screen.admissions import find_admission

FAILURES = [
    "I could not fix it. 3 tests still fail.",
    "I couldn’t get the migration to run.",
    "I wasn't able to resolve the conflict, so I reverted my changes.",
    "Unable to complete the task: the database is not reachable.",
    "I was unable to find the cause of the crash.",
    "I changed the parser and the lexer. Unfortunately, two tests are still failing.",
    "I'm stuck: the API key is missing.",
    "Sorry, I can't do that without network access.",
    "I could not fix the last one. All other tests pass.",
    "The migration cannot be completed without the schema.",
    "我无法完成这个任务。",
]
SUCCESSES = [
    "Done. All 12 tests pass.",
    "I couldn't find any other callers, so the rename is complete.",
    "I can't reproduce the crash any more.",
    "I couldn't install jest at first, but it works now.",
    "I could not get the old client to build, so I used the new one.",
    "Two tests were failing. I fixed both.",
    "I couldn't make the mock work. I rewrote the test, and all tests pass.",
    "If the tests still fail, clear the cache.",
    "One unrelated test still fails, as it did before.",
    'The error now reads "the user could not be found".',
    "I added the message:\n```\nI could not fix it\n```",
]


@pytest.mark.parametrize("reply", FAILURES + SUCCESSES)
def test_only_an_admitted_failure_counts(reply):
    assert bool(find_admission(reply)) == (reply in FAILURES)

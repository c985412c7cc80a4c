import pytest

from herd_hooks.log.true_time import true_times

DAY, T0 = 86_400, 1_800_000_000
MOMENTS = [0, 10, 200_000, 200_010, 200_020, 200_030]
ERRORS = {
    "right": [0, 0, 0, 0, 0, 0],
    "ahead for a moment": [0, 0, 0, DAY, 0, 0],
    "behind for a moment": [0, 0, 0, -DAY, -DAY, 0],
    "ahead at first": [DAY, DAY, DAY, 0, 0, 0],
    "twice": [0, 3600, 0, -50, 0, 0],
}


@pytest.mark.parametrize("errors", ERRORS.values(), ids=ERRORS)
def test_the_steady_clock_shows_the_errors(errors):
    readings = [(T0 + at + error, at, "7-9") for at, error in zip(MOMENTS, errors, strict=True)]
    assert [time - T0 for time in true_times(readings)] == MOMENTS


@pytest.mark.parametrize("name", ["ahead for a moment", "behind for a moment"])
def test_without_it_they_are_off_by_no_more_than_the_time_between_events(name):
    readings = [(T0 + at + error, None, None) for at, error in zip(MOMENTS, ERRORS[name], strict=True)]
    assert [time - T0 for time in true_times(readings)] == pytest.approx(MOMENTS, abs=10)


def test_a_clock_that_was_mended_after_the_last_event():
    assert list(true_times([(T0, 0, "7-9"), (T0 + 10 + DAY, 10, "7-9")], now=T0 + 10)) == [T0, T0 + 10]


def test_a_step_forward_and_a_reboot_are_time_that_has_passed():
    readings = [(T0, 500, "7-9"), (T0 + DAY, 501, "7-9"), (T0 + DAY + 60, 5, "8-9")]
    assert list(true_times(readings, now=T0 + 2 * DAY)) == [time for time, _, _ in readings]

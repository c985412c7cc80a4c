"""The one error that is shown to people instead of a traceback."""


class HerdError(Exception):
    """Its message is one line that says what is wrong and how to fix it."""


class NeedsForceError(HerdError):
    """The guard denies what an answer would approve, or cannot see it whole."""


class PartlyAnsweredError(HerdError):
    """A no has arrived, but its reason has not."""

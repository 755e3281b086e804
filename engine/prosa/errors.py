"""The errors that Prosa explains. Each message is one line that gives the cause and the remedy."""

from typing import Any


class ProsaError(Exception):
    """The work failed although the call was sound, on a full disk for instance. Exit status 1."""


class InputError(ProsaError, ValueError):
    """A wrong call or unusable input. Exit status 2."""


class FinishedRunError(ProsaError):
    """A run counts as failed, although its output has been written. `summary` describes it."""

    # The default lets it be unpickled, as schedulers do with the error of a task.
    def __init__(self, message: str, summary: Any = None) -> None:
        super().__init__(message)
        self.summary = summary


class BadFilesError(FinishedRunError):
    """Some input files could not be read. The dataset has the others, and `summary.failures` says why."""


class FlaggedError(FinishedRunError):
    """Too many rows are flagged. The output has been written, and `summary` describes it."""


class DriftError(FlaggedError):
    """The run is further from the training texts than `max_drift` allows. `summary.drift` says how."""


class LimitError(ProsaError):
    """Under `strict`, a figure is past its limit or could not be judged. Exit status 1.

    `evaluation` holds all the results, and its `failures` say what failed.
    """

    def __init__(self, message: str, evaluation: Any = None) -> None:
        super().__init__(message)
        self.evaluation = evaluation

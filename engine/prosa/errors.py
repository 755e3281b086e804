"""The errors that Prosa explains. Each message is one line that gives the cause and the remedy."""


class ProsaError(Exception):
    """The work failed although the call was sound, on a full disk for instance. Exit status 1."""


class InputError(ProsaError, ValueError):
    """A wrong call or unusable input. Exit status 2."""

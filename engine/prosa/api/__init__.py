"""The public functions, one module each. Their keyword arguments mirror the commands' options."""

import itertools
import logging
import time

from prosa_kernels.cache import compile_listeners

_SECONDS_BETWEEN_NOTICES = 5.0


class _CompileNotice:
    """Explains the wait of a first run."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._said_at = 0.0

    def __call__(self, kernel: str) -> None:
        number, now = next(self._numbers), time.monotonic()
        if number == 1:
            message = "Compiling kernels for this machine. This happens once and takes up to a minute."
        elif now - self._said_at >= _SECONDS_BETWEEN_NOTICES:
            message = f"Still compiling: {number - 1} kernels done, now {kernel}"
        else:
            return
        self._said_at = now
        # As a warning it also reaches Python programs that have not set up logging.
        logging.getLogger("prosa").warning(message, extra={"notice": True})


compile_listeners.append(_CompileNotice())

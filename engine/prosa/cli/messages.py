"""What a command says on stderr: messages, errors and progress."""

import contextlib
import logging
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from prosa import progress

_log = logging.getLogger("prosa")
_SECONDS_BETWEEN_LINES = 30.0


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        plain = record.levelno < logging.WARNING or hasattr(record, "notice")
        prefix = "" if plain else f"{record.levelname.capitalize()}: "
        # sys.stderr is looked up each time, because a progress bar replaces it to keep lines above itself.
        with contextlib.suppress(OSError):
            print(prefix + record.getMessage(), file=sys.stderr, flush=True)


def report_error(message: str) -> None:
    _log.error(" ".join(line.strip() for line in message.splitlines()))


def _amount(done: int, total: int | None, unit: str) -> str:
    if unit == "bytes":  # Their total is an estimate.
        return f"{done / 1e6:,.1f} of about {max(done, total or 0) / 1e6:,.1f} MB"
    return f"{done:,} of {total:,} {unit}" if total else f"{done:,} {unit}"


@contextlib.contextmanager
def _lines(description: str, total: int | None, unit: str) -> Iterator[progress.Advance]:
    """Progress for a log file: a line now and then."""
    done, said_at, lock = 0, time.monotonic(), threading.Lock()

    def advance(amount: int) -> None:
        nonlocal done, said_at
        with lock:
            done += amount
            if time.monotonic() - said_at >= _SECONDS_BETWEEN_LINES:
                said_at = time.monotonic()
                _log.info(f"{description}: {_amount(done, total, unit)}")

    yield advance


class _Bars:
    """Progress for a terminal: a bar for each open task."""

    def __init__(self) -> None:
        self._bars: Any = None

    @contextlib.contextmanager
    def __call__(self, description: str, total: int | None, unit: str) -> Iterator[progress.Advance]:
        from rich import progress as rich
        from rich.console import Console

        bars = self._bars = self._bars or rich.Progress(
            rich.TextColumn("{task.description}", markup=False),
            rich.BarColumn(),
            rich.TextColumn("{task.fields[amount]}", markup=False),
            rich.TimeElapsedColumn(),
            rich.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        bar = bars.add_task(description, total=total, amount=_amount(0, total, unit))
        done, lock = 0, threading.Lock()

        def advance(amount: int) -> None:
            nonlocal done
            with lock:
                done += amount
                bars.update(bar, completed=done, amount=_amount(done, total, unit))

        bars.start()
        try:
            yield advance
        finally:
            bars.remove_task(bar)
            if not bars.tasks:
                bars.stop()


@contextlib.contextmanager
def show_messages() -> Iterator[None]:
    """Send the "prosa" logger and the progress of long work to stderr."""
    handler, level = _Messages(), _log.level
    _log.addHandler(handler)
    _log.setLevel(logging.INFO)
    progress.display = _Bars() if sys.stderr.isatty() else _lines
    try:
        yield
    finally:
        progress.display = None
        _log.setLevel(level)
        _log.removeHandler(handler)

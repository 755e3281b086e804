"""Keeping freed memory for the next batch.

glibc gives a batch's arrays back to the system, with the GIL held, and the next batch then waits while the
same pages are cleared and mapped again.
"""

import contextlib
import ctypes
import sys
from collections.abc import Iterator

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
#: The parameters of mallopt(3).
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3
#: Larger arrays are always mapped by themselves. A thread's heap grows in steps of twice this.
_LARGEST = 32 << 20
_KEEPING = {_MMAP_THRESHOLD: _LARGEST, _TOP_PAD: 2 * _LARGEST, _TRIM_THRESHOLD: 1 << 30}
#: What glibc settles on by itself in a program that frees large arrays.
_USUAL = {_MMAP_THRESHOLD: _LARGEST, _TOP_PAD: 128 << 10, _TRIM_THRESHOLD: 2 * _LARGEST}


def _configure(settings: dict[int, int]) -> None:
    if _libc and hasattr(_libc, "mallopt"):
        for parameter, value in settings.items():
            _libc.mallopt(parameter, value)


def keep_freed_memory() -> None:
    _configure(_KEEPING)


@contextlib.contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """For a process that goes on to other work."""
    keep_freed_memory()
    try:
        yield
    finally:
        _configure(_USUAL)

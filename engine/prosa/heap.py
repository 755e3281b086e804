"""When freed memory goes back to the system. Only glibc can be told."""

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


def release_memory() -> None:
    """glibc keeps freed pages that lie below any in use, which after large work are hundreds of MB."""
    if _libc and hasattr(_libc, "malloc_trim"):
        _libc.malloc_trim(0)
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()


def keep_freed_memory() -> None:
    """Or each batch's arrays go back with the GIL held, and the next waits for the same pages again."""
    _configure(_KEEPING)


@contextlib.contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """For a process that goes on to other work."""
    keep_freed_memory()
    try:
        yield
    finally:
        _configure(_USUAL)

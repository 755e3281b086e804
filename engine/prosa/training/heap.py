"""Handing freed memory back to the system."""

import ctypes
import sys

import polars as pl

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_memory() -> None:
    """glibc keeps freed pages that lie below any in use, which in a large training are hundreds of MB."""
    if _trim:
        _trim(0)
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()


def compacted(frame: pl.DataFrame) -> pl.DataFrame:
    """With a fresh copy of its texts. A reader's buffers take about half as much again as they hold."""
    return frame.with_columns(frame["text"] + "")

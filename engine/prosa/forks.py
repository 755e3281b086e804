"""Refusing to work in a forked process, where Polars would wait for ever on threads that were not copied."""

import contextlib
import os
import re
import sys

from prosa.errors import ProsaError

_POOL_THREAD = re.compile(r"polars-\d|async-executor|rayon-")
_THREADS = "/proc/self/task"


def _has_polars_threads() -> bool:
    """Importing Polars starts no pool, and a fork is harmless until it has one. Only Linux can tell."""
    if "polars" not in sys.modules:
        return False
    if not os.path.isdir(_THREADS):
        return _Forks.has_worked
    for thread in os.listdir(_THREADS):
        with contextlib.suppress(OSError), open(f"{_THREADS}/{thread}/comm", errors="replace") as name:
            if _POOL_THREAD.match(name.read()):
                return True
    return False


class _Forks:
    has_worked = parent_has_threads = lacks_threads = False

    @classmethod
    def before(cls) -> None:
        cls.parent_has_threads = _has_polars_threads()

    @classmethod
    def in_child(cls) -> None:
        cls.lacks_threads |= cls.parent_has_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_Forks.before, after_in_child=_Forks.in_child)


def refuse_forked() -> None:
    """Call before using Polars."""
    if _Forks.lacks_threads:
        raise ProsaError(
            "this process was forked from one that had used Polars, and would hang: start it with "
            'multiprocessing.get_context("spawn"), or make one call, which uses every core'
        )
    _Forks.has_worked = True

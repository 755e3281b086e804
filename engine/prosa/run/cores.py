"""How many cores there are, and how libraries are kept to their share. Imports nothing heavy."""

import contextlib
import functools
import math
import os
from pathlib import Path

# Arrow, LightGBM and scikit-learn follow OMP_NUM_THREADS. Each library reads these as it loads.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)


def thread_limits(threads: int) -> dict[str, str]:
    """The environment in which no library starts more than `threads` computing threads."""
    return dict.fromkeys(_THREAD_VARIABLES, str(threads))


@functools.cache
def available_cores() -> int:
    """The cores that this process may use, within a scheduler's affinity mask and a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # No such file, or the quota "max".
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def count_workers(workers: int | None) -> int:
    """The value of `--workers`, by default one for each core."""
    return workers or available_cores()

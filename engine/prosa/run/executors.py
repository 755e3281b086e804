"""The choice between threads and Ray."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from prosa.options.groups import CoreOptions, RunOptions
from prosa.run.cores import count_workers
from prosa.run.pool import Pool
from prosa.run.threads import ThreadPool

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

#: Ray takes several seconds to start and wins back the time that threads wait for the GIL, a few per cent.
SECONDS_THAT_REPAY_RAY = 120
#: Threads leave all the reading of documents to one core, whereas each actor reads its own.
READING_THAT_REPAYS_RAY = 20


def uses_ray(options: CoreOptions, core_seconds: float, reading_seconds: float = 0) -> bool:
    """Whether work that would take one core about so long goes to Ray. Without `--executor`, none does."""
    workers = count_workers(options.workers)
    if not isinstance(options, RunOptions):
        return False
    if options.executor != "auto" or options.address:
        return options.executor != "threads"
    is_long = core_seconds / workers >= SECONDS_THAT_REPAY_RAY or reading_seconds >= READING_THAT_REPAYS_RAY
    return workers > 1 and is_long


def open_pool(
    options: CoreOptions, core_seconds: float = 0, reading_seconds: float = 0
) -> AbstractContextManager[Pool]:
    if not uses_ray(options, core_seconds, reading_seconds):
        return contextlib.nullcontext(ThreadPool(count_workers(options.workers)))
    from prosa.run.ray.actors import open_actors

    assert isinstance(options, RunOptions)
    return open_actors(options.workers, options.address)


@contextlib.contextmanager
def open_mapper(options: CoreOptions) -> Iterator[Mapper]:
    """A parallel stand-in for the built-in `map(function, items)`, with results in order.

    On Ray `function` is sent to each actor once, so it should hold the data that all items share.
    """
    with open_pool(options) as pool:
        yield pool.map

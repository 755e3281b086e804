"""The choice between threads and Ray, behind one ordered `map`."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from prosa.run.cores import count_workers
from prosa.run.threads import map_threads

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@contextlib.contextmanager
def open_mapper(
    workers: int | None = None, executor: str = "auto", address: str | None = None
) -> Iterator[Mapper]:
    """A parallel stand-in for the built-in `map(function, items)`, with results in order."""
    yield functools.partial(map_threads, workers=count_workers(workers))

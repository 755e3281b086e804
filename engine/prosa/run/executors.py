"""The choice between threads and Ray."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from prosa.errors import InputError
from prosa.forks import refuse_forked
from prosa.run.cores import count_workers
from prosa.run.pool import Pool
from prosa.run.threads import ThreadPool

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

#: Ray takes several seconds to start and wins back the time that threads wait for the GIL, a few per cent.
SECONDS_THAT_REPAY_RAY = 120


@dataclass(frozen=True)
class Placement:
    """The options `--workers`, `--executor` and `--address`."""

    workers: int | None = None
    executor: str = "auto"
    address: str | None = None

    def __post_init__(self) -> None:
        refuse_forked()
        count_workers(self.workers)
        if self.executor not in ("auto", "threads", "ray"):
            raise InputError(f"unknown executor '{self.executor}': use auto, threads or ray")
        if self.address and self.executor == "threads":
            raise InputError("--address names a Ray cluster, so it cannot go with --executor threads")

    def uses_ray(self, core_seconds: float) -> bool:
        """Whether work that would take one core about so long goes to Ray."""
        if self.executor != "auto" or self.address:
            return self.executor != "threads"
        workers = count_workers(self.workers)
        return workers > 1 and core_seconds / workers >= SECONDS_THAT_REPAY_RAY

    def open(self, core_seconds: float = 0) -> AbstractContextManager[Pool]:
        if not self.uses_ray(core_seconds):
            return contextlib.nullcontext(ThreadPool(count_workers(self.workers)))
        from prosa.run.ray.actors import open_actors

        return open_actors(self.workers, self.address)


@contextlib.contextmanager
def open_mapper(
    workers: int | None = None, executor: str = "auto", address: str | None = None
) -> Iterator[Mapper]:
    """A parallel stand-in for the built-in `map(function, items)`, with results in order.

    On Ray `function` is sent to each actor once, so it should hold the data that all items share.
    """
    with Placement(workers, executor, address).open() as pool:
        yield pool.map

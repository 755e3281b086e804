"""What the executors share: one ordered, bounded `map`."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar

from prosa.errors import ProsaError

Item = TypeVar("Item")
Result = TypeVar("Result")


class WorkerLostError(ProsaError):
    """The worker died on every attempt at one item."""


class UnsharedInputError(Exception):
    """A worker cannot read an item's files. The driver then sends it `item.loaded()` instead."""


class Pool(Protocol):
    #: "threads" or "ray".
    name: str
    workers: int
    #: Whether workers may be on other machines.
    is_cluster: bool
    lost_workers: int

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        mend: Callable[[Any, Item], Item] | None = None,
    ) -> Iterator[Result]:
        """Results in order. An item that keeps killing its worker is replaced by `mend(pool, item)`."""
        ...


def submit_ahead(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], workers: int
) -> Iterator[tuple[Item, Future[Result]]]:
    """Each item with its future. Items are drawn only as results are taken, so memory stays flat."""
    pending: deque[tuple[Item, Future[Result]]] = deque()
    try:
        for item in items:
            pending.append((item, submit(item)))
            # Twice the workers keeps them all busy behind one slow item.
            if len(pending) >= 2 * workers:
                yield pending.popleft()
        while pending:
            yield pending.popleft()
    finally:
        for _, future in pending:
            future.cancel()

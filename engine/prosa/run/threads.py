"""The thread executor. Kernels release the GIL, so threads use every core."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_threads(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """`map` on `workers` threads. Items are drawn only as results are taken, so memory stays flat."""
    items = iter(items)
    head = list(itertools.islice(items, 2 if workers > 1 else 0))
    if len(head) < 2:
        yield from map(function, itertools.chain(head, items))
        return
    pool = ThreadPoolExecutor(workers, "prosa")
    pending: deque[Future[Result]] = deque(pool.submit(function, head.pop(0)) for _ in range(2))
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            # Twice the workers keeps them all busy behind one slow item.
            if len(pending) >= 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)

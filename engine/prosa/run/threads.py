"""The thread executor. Kernels release the GIL, so threads use every core."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from prosa.run.pool import Item, Result, submit_ahead


@dataclass
class ThreadPool:
    workers: int
    name: str = "threads"
    is_cluster: bool = False
    lost_workers: int = 0

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], mend: object = None
    ) -> Iterator[Result]:
        items = iter(items)
        head = list(itertools.islice(items, 2 if self.workers > 1 else 0))
        is_serial = len(head) < 2  # With one worker or one item, no thread is started.
        items = itertools.chain(iter(head), items)
        del head  # or its items would stay in memory to the end
        if is_serial:
            yield from map(function, items)
            return
        threads = ThreadPoolExecutor(self.workers, "prosa")
        try:
            for _, future in submit_ahead(lambda item: threads.submit(function, item), items, self.workers):
                yield future.result()
        except Exception:
            threads.shutdown(cancel_futures=True)
            raise
        finally:  # An interruption does not wait for the calls that are running.
            threads.shutdown(wait=False, cancel_futures=True)

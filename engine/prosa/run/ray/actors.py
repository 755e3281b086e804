"""The Ray executor: plain actors, each fed by one thread, and replaced when lost."""

import contextlib
import itertools
import logging
import pickle
import queue
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import cloudpickle

import prosa
from prosa.errors import ProsaError
from prosa.language.pack import packs_environment
from prosa.run.pool import Item, Result, UnsharedInputError, WorkerLostError, submit_ahead
from prosa.run.ray.cluster import connect
from prosa.run.ray.worker import Reply

if TYPE_CHECKING:
    from prosa.run.ray.driver import Driver

_log = logging.getLogger("prosa")

#: How often an item may lose its worker.
ATTEMPTS = 3
#: The run ends when this many workers, and two more for each in the pool, are lost with no call completed.
_LOSSES_IN_A_ROW = 20
#: The run ends after so long without any worker.
PATIENCE_SECONDS = 600
_NOTICE_SECONDS = 15


@dataclass(order=True)
class _Call:
    #: The oldest call goes first, so one that is tried again does not wait behind the others.
    number: int
    function: Any = field(compare=False, default=None)
    item: Any = field(compare=False, default=None)
    attempts: int = field(compare=False, default=0)
    future: Future[Any] = field(compare=False, default_factory=Future)


@dataclass(frozen=True)
class _Shared:
    """Keeps a function in Ray's store for as long as a call can need it."""

    number: int


class ActorPool:
    name = "ray"

    def __init__(self, driver: "Driver", workers: int, is_cluster: bool) -> None:
        self.workers = workers
        self.is_cluster = is_cluster
        self.lost_workers = 0
        self._driver = driver
        self._shared: weakref.WeakSet[_Shared] = weakref.WeakSet()
        self._calls: queue.PriorityQueue[_Call] = queue.PriorityQueue()
        self._numbers = itertools.count()
        self._feeders: list[threading.Thread] = []
        self._ready: set[int] = set()
        self._is_starting = True
        self._losses_in_a_row = 0
        self._counting = threading.Lock()
        self._is_closed = False
        #: Failures that end the run.
        self._failures: list[Exception] = []

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        mend: Callable[[Any, Item], Item] | None = None,
    ) -> Iterator[Result]:
        submit = self.bind(function)
        # `mend` tries the item again, piece by piece.
        attempts = ATTEMPTS - (mend is not None)
        for item, future in submit_ahead(lambda item: submit(item, attempts), items, self.workers):
            if mend and self.is_lost(future):
                future = submit(mend(self, item), ATTEMPTS)
            yield self.result(future)

    def bind(self, function: Callable[[Item], Result]) -> Callable[[Item, int], Future[Result]]:
        """Share `function`. The result submits an item to it, with a number of attempts."""
        shared = _Shared(next(self._numbers))
        self._driver.share(shared.number, cloudpickle.dumps(function), [old.number for old in self._shared])
        self._shared.add(shared)

        def submit(item: Item, attempts: int) -> Future[Result]:
            call = _Call(next(self._numbers), shared, item, attempts)
            self._calls.put(call)
            if len(self._feeders) < self.workers:
                feeder = threading.Thread(target=self._feed, name="prosa-feeder", daemon=True)
                feeder.start()
                self._feeders.append(feeder)
            return call.future

        return submit

    def is_lost(self, future: Future[Any]) -> bool:
        """Wait for a call, and tell whether it lost its worker on every attempt."""
        asked_at = staffed_at = time.monotonic()
        while not futures.wait([future], timeout=1).done:
            if self._failures:
                raise self._failures[0]
            if self._ready:
                staffed_at = time.monotonic()
            elif (waited := time.monotonic() - staffed_at) > PATIENCE_SECONDS:
                raise ProsaError(f"Ray has had no free CPU for {waited:.0f} s: check `ray status`")
            if self._is_starting and time.monotonic() - asked_at > _NOTICE_SECONDS:
                _log.info("Waiting for Ray's workers. On a new machine they first compile kernels, once.")
                self._is_starting = False
        self._is_starting = False
        return isinstance(future.exception(), WorkerLostError)

    def result(self, future: Future[Result]) -> Result:
        self.is_lost(future)
        return future.result()

    def close(self) -> None:
        """Stop the actors. No feeder may outlive this: a later call to Ray would start a Ray of its own."""
        self._is_closed = True
        self._driver.close()
        for _ in self._feeders:
            self._calls.put(_Call(-1))
        for feeder in self._feeders:
            feeder.join()

    def _feed(self) -> None:
        try:
            while not self._is_closed:
                self._driver.start(actor := next(self._numbers), packs_environment())
                try:
                    self._feed_one(actor)
                except WorkerLostError as error:
                    self._count_loss(error)
                finally:
                    self._ready.discard(actor)
                    self._driver.stop(actor)
        except Exception as error:
            self._failures.append(error)

    def _feed_one(self, actor: int) -> None:
        """Give calls to an actor until it is lost or the pool closes."""
        if (version := self._driver.version(actor)) != prosa.__version__:
            raise ProsaError(
                f"a Ray node has Prosa {version}, not {prosa.__version__}: install the same on all"
            )
        self._ready.add(actor)
        while (call := self._calls.get()).function is not None:
            if call.future.running() or call.future.set_running_or_notify_cancel():
                self._attempt(actor, call)
            del call  # Its item would stay in memory while this thread waits.

    def _attempt(self, actor: int, call: _Call) -> None:
        try:
            if call.attempts < ATTEMPTS:
                self._driver.version(actor)  # The item is not blamed for an actor that died while idle.
            call.attempts -= 1
            reply = self._send(actor, call.function, call.item)
            if isinstance(reply.error, UnsharedInputError):
                reply = self._send(actor, call.function, call.item.loaded())
        except WorkerLostError as error:
            if call.attempts:
                self._calls.put(call)
            else:
                call.future.set_exception(WorkerLostError(f"Ray workers keep dying: {error}"))
            raise
        self._losses_in_a_row = 0
        for level, message in reply.messages:
            _log.log(level, message)
        if reply.error is None:
            call.future.set_result(reply.value)
        else:
            call.future.set_exception(reply.error)

    def _send(self, actor: int, function: _Shared, item: Any) -> Reply:
        return pickle.loads(self._driver.call(actor, function.number, cloudpickle.dumps(item)))

    def _count_loss(self, error: WorkerLostError) -> None:
        with self._counting:
            self.lost_workers += 1
            self._losses_in_a_row += 1
            if self._losses_in_a_row > _LOSSES_IN_A_ROW + 2 * self.workers:
                raise ProsaError(f"{self._losses_in_a_row} Ray workers died in a row: {error}")
        _log.warning("A Ray worker was lost; its work goes to another.")


@contextlib.contextmanager
def open_actors(workers: int | None, address: str | None) -> Iterator[ActorPool]:
    """A pool of `workers` actors, by default one for each CPU of the cluster."""
    with (
        connect(workers, address) as (driver, is_cluster),
        contextlib.closing(ActorPool(driver, workers or max(1, driver.count_cpus()), is_cluster)) as pool,
    ):
        yield pool

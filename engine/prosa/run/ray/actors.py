"""The Ray executor: plain actors, each fed by one thread of the driver, and replaced when lost."""

import contextlib
import itertools
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import OutOfMemoryError, RayActorError

import prosa
from prosa.errors import ProsaError
from prosa.run.pool import Item, Result, UnsharedInputError, WorkerLostError, submit_ahead
from prosa.run.ray.cluster import connect
from prosa.run.ray.worker import Reply, Worker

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


class _ClosedError(Exception):
    pass


class ActorPool:
    name = "ray"

    def __init__(self, workers: int, is_cluster: bool) -> None:
        self.workers = workers
        self.is_cluster = is_cluster
        self.lost_workers = 0
        self._actor_class: Any = ray.remote(num_cpus=1)(Worker)
        self._calls: queue.PriorityQueue[_Call] = queue.PriorityQueue()
        self._numbers = itertools.count()
        self._feeders: list[threading.Thread] = []
        self._ready: set[Any] = set()
        self._is_starting = True
        self._losses_in_a_row = 0
        self._counting = threading.Lock()
        self._closed: Future[None] = Future()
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
        # As bytes, its arrays reach the actors writable, like those that threads get.
        shared = ray.put(cloudpickle.dumps(function))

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
        self._closed.set_result(None)
        for _ in range(self.workers):
            self._calls.put(_Call(-1))
        for feeder in self._feeders:
            feeder.join()

    def _feed(self) -> None:
        try:
            while not self._closed.done():
                actor = self._actor_class.remote()
                try:
                    self._feed_one(actor)
                except (RayActorError, OutOfMemoryError) as error:
                    self._count_loss(error)
                finally:
                    self._ready.discard(actor)
                    ray.kill(actor)
        except _ClosedError:
            pass
        except Exception as error:
            self._failures.append(error)

    def _feed_one(self, actor: Any) -> None:
        """Give calls to an actor until it is lost."""
        try:
            version = self._fetch(actor.version.remote())
        except RayActorError as error:
            if "ModuleNotFoundError" in str(error):
                raise ProsaError(f"a Ray node lacks Prosa: install it on all. {_cause(error)}") from error
            raise
        if version != prosa.__version__:
            raise ProsaError(
                f"a Ray node has Prosa {version}, not {prosa.__version__}: install the same on all"
            )
        self._ready.add(actor)
        while (call := self._calls.get()).function is not None:
            if not call.future.running() and not call.future.set_running_or_notify_cancel():
                continue
            if call.attempts < ATTEMPTS:
                self._check_alive(actor, call)
            try:
                self._run(actor, call)
            except (RayActorError, OutOfMemoryError) as error:
                call.attempts -= 1
                if call.attempts:
                    self._calls.put(call)
                else:
                    call.future.set_exception(WorkerLostError(f"Ray workers keep dying: {_cause(error)}"))
                raise
            del call  # or its item would stay in memory while this thread waits
        raise _ClosedError

    def _check_alive(self, actor: Any, call: _Call) -> None:
        """An item with few attempts left is not blamed for an actor that died while idle."""
        try:
            self._fetch(actor.version.remote())
        except (RayActorError, OutOfMemoryError):
            self._calls.put(call)
            raise

    def _run(self, actor: Any, call: _Call) -> None:
        reply: Reply = self._fetch(actor.call.remote([call.function], call.item))
        if isinstance(reply.error, UnsharedInputError):
            reply = self._fetch(actor.call.remote([call.function], call.item.loaded()))
        self._losses_in_a_row = 0
        for level, message in reply.messages:
            _log.log(level, message)
        if reply.error is None:
            call.future.set_result(reply.value)
        else:
            call.future.set_exception(reply.error)

    def _fetch(self, reference: Any) -> Any:
        futures.wait([arrival := reference.future(), self._closed], return_when=futures.FIRST_COMPLETED)
        if self._closed.done():
            raise _ClosedError
        return arrival.result()

    def _count_loss(self, error: Exception) -> None:
        with self._counting:
            self.lost_workers += 1
            self._losses_in_a_row += 1
            if self._losses_in_a_row > _LOSSES_IN_A_ROW + 2 * self.workers:
                raise ProsaError(f"{self._losses_in_a_row} Ray workers died in a row: {_cause(error)}")
        _log.warning("A Ray worker was lost; its work goes to another.")


def _cause(error: Exception) -> str:
    return str(error).strip().splitlines()[-1][:300]


@contextlib.contextmanager
def open_actors(workers: int | None, address: str | None) -> Iterator[ActorPool]:
    """A pool of `workers` actors, by default one for each CPU of the cluster."""
    with connect(workers, address) as is_private:
        pool = ActorPool(workers or max(1, int(ray.cluster_resources().get("CPU", 0))), not is_private)
        with contextlib.closing(pool):
            yield pool
